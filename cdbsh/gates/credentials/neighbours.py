"""On a page that holds one credential, any other value that could be one. All such findings are weak."""

from collections.abc import Iterator

from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.reading import UNLIKE_A_WORD, value_at
from cdbsh.gates.credentials.values import RANDOM_PART, UUID, as_password, is_random
from cdbsh.gates.patterns import Pattern
from cdbsh.text.spans import Span

_VARIABLE = Pattern(rf"[A-Z]{{2}}\d*=(){UNLIKE_A_WORD}")
_RUN = Pattern(r"(?:\\[nrt])?([\w+/-]{16,}=*)")
_SEGMENT = Pattern(r"[\w+-]{16,}=*")
_PATH = Pattern(r"(?:^|/)(?:[a-z]{2,}|[A-Z][a-z]{3,})/")
_KNOWN_ID = Pattern(r"(?:toolu|call|msg|req|resp|fc|rs|sha\d+)[_-]")
_HARMLESS_LABEL = Pattern(r"(?i)(?:commit|sha\d*|hash|digest|integrity|checksum|etag|h1|version)\W{1,5}$")


def neighbours(text: bytes) -> Iterator[Finding]:
    for start, end in (*_variables(text), *_random_runs(text)):
        if not _HARMLESS_LABEL.before(text, start):
            yield Finding("credential", "neighbour", start, end, weak=True)


def _variables(text: bytes) -> Iterator[Span]:
    for variable in _VARIABLE.matches(text):
        value = value_at(text, variable.start(1))
        if as_password(value.text) == "sure":
            yield value.start, value.end


def _random_runs(text: bytes) -> Iterator[Span]:
    for run in _RUN.matches(text):
        if not RANDOM_PART.search(run[1]):
            continue
        # A slash belongs to base64, but parts the segments of a path.
        is_path = _PATH.search(run[1]) and (text[run.start() - 1] in b".:" or run[1].startswith(b"/"))
        spans = [segment.span() for segment in _SEGMENT.matches(text, *run.span(1))] if is_path else [run.span(1)]
        for start, end in spans:
            value = text[start:end]
            if RANDOM_PART.search(value) and is_random(value) and not UUID.search(value) and not _KNOWN_ID.match(value):
                yield start, end
