"""Tokens whose shape says who issued them. A finding is named after the vendor."""

import re
from collections.abc import Iterator

from cdbsh.core.verdict import Finding
from cdbsh.gates.credentials.names import is_public
from cdbsh.gates.credentials.reading import LONGEST_VALUE
from cdbsh.gates.credentials.values import looks_issued
from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.patterns import WORD_START, Pattern, Shape
from cdbsh.gates.rule import Rule

_STARTS = [start for _, start, _, _ in VENDORS.values()]
_WHICH_START = Pattern("|".join(f"({start})" for start in _STARTS))
_SHAPES = [(name, Pattern(f"(?:{start}){rest}")) for name, (_, start, rest, _) in VENDORS.items()]
_BLOB = Pattern(r"[\w+/-]{48}$")


class _Prefixed(Rule):
    def find(self, text: bytes) -> Iterator[Finding]:
        reached = 0
        for candidate in self.marker.matches(text):
            start = candidate.start(1)
            if start < reached or (which := _WHICH_START.match(text, start)) is None:
                continue
            name, shape = _SHAPES[which.lastindex - 1]
            if token := shape.match(text, start, start + LONGEST_VALUE):
                reached = token.end()
                if looks_issued(token[0]) and not is_public(token[0], text, start) and not _is_in_a_blob(text, start):
                    yield Finding("credential", name, *token.span())


class _Marked(Rule):
    def __init__(self, name: str) -> None:
        _, before, mark, after, example = MARKED[name]
        without_its_random_parts = re.sub("<.*?>", "7", example)
        super().__init__(name, Shape(mark), fires=[f"pasted «{example}», twice"], passes=[without_its_random_parts])
        self._shape = Pattern(rf"(?:\W|_|bot|\\[nrt])({before}{mark}{after})")

    def find(self, text: bytes) -> Iterator[Finding]:
        for token in self._shape.matches(text):
            if looks_issued(token[1]) and not _is_in_a_blob(text, token.start(1)):
                yield Finding("credential", self.name, *token.span(1))


def _is_in_a_blob(text: bytes, start: int) -> bool:
    """A picture or a signature in base64 holds any short prefix by chance."""
    run = _BLOB.before(text, start)
    return bool(run and looks_issued(run[0]))


RULES = (
    _Prefixed(
        "vendor-token",
        Pattern(rf"{WORD_START}({'|'.join(sorted(_STARTS))})[\w/+-]"),
        fires=[f"pasted «{example}», twice" for *_, example in VENDORS.values()],
        passes=[
            "ghp_" + "x" * 36,
            "npm_config_registry2 and sk-learn-1",
            "<60b64>/EZAK<60b64>",
            "SUPABASE_KEY=<anon-jwt>",
            'const firebaseConfig = {apiKey: "AIza<35>"}',
        ],
    ),
    *map(_Marked, MARKED),
)
