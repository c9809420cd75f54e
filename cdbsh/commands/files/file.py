"""`file`: a file as it was at any page."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.blame import authors
from cdbsh.analysis.files.diffing import split_lines
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.files.versions import Certainty, FileVersion, refuse_if_sealed
from cdbsh.analysis.steps import step_end
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.verdict import has_mask
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import page_number
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Code, Grid, Line, Raw, Styled, cite, clipped, dim, right
from cdbsh.text.encoding import encode

FileAtPage = Annotated[
    str,
    Param("PATH[@PAGE]", "a file or the end of its path, and a page, first or last-known", completes="path", rest=True),
]


class Rebuilt(NamedTuple):
    path: str
    page: int
    certainty: Certainty
    exact: bool
    exists: bool
    caveat: str
    text: str | None  # None if it is unknown; a line that was never shown is U+FFFE
    last_known_page: int | None
    last_known_text: str | None
    authors: list[int | None] | None  # for `blame`: the edit behind each line

    def show(self, raw: bool = False) -> Iterator[Block]:
        text = self.last_known_text or "" if self.text is None else self.text
        if raw:
            yield Raw(encode(text))
            return
        style = Styled(self.certainty, "good" if self.exact else "warning")
        yield [Styled(self.path, "heading"), " at page ", cite(self.page), ": ", style, f". {self.caveat}".rstrip()]
        if self.last_known_page is not None:
            yield dim(f"This is how it was last known, at page {self.last_known_page}:")
        for first, lines in _known_runs(text):
            if self.authors is None:
                yield Code("".join(lines), self.path, first_line=first + 1)
            else:
                yield Grid((right(), right(), clipped()), self._blamed(first, lines, len(str(len(self.authors)))))

    def _blamed(self, first: int, lines: list[str], digits: int) -> Iterator[list[Line]]:
        for index, line in enumerate(lines, first):
            author = (self.authors or [])[index]
            mark = dim("     -") if author is None else Styled(f"{author:>6}", "page")
            yield [mark, dim(f"{index + 1:>{digits}}"), line.rstrip("\r\n").expandtabs(4)]


def _known_runs(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each stretch of lines that were shown, with the index of its first."""
    run: list[str] = []
    for index, line in enumerate([*split_lines(text), GAP]):
        if not line.startswith(GAP):
            run.append(line)
        elif run:
            yield index - len(run), run
            run = []


@command("file shop/fees.py@32", mcp=True)
def file(
    debugger: Debugger,
    place: FileAtPage,
    *,
    format: Annotated[
        str, Param("FMT", "how to show it", choices={"r": "the exact bytes alone"}, slash=True, local=True)
    ] = "",
) -> Answer[Rebuilt]:
    """Show a file as it was just after a step, by default the current one.

    `@first` is the file as it was first seen or written, and `@last-known` as it was last known whole. It is replayed
    from recorded pre-images, hunks, reads, edits and here-documents, and is called exact, partial or unknown. It is
    unknown after anything that may have changed it: a shell command that is not known to be harmless, a formatter, a
    rewind. Tests, builds and commits count as harmless. A change that left no trace, such as the person's own, shows
    only if the file was looked at again. Some agents record CRLF line ends as LF.
    """
    rebuilt = rebuild(debugger, place, blamed=False)
    if format and has_mask(rebuilt.text or ""):
        raise SealedError(f"{rebuilt.path} holds a credential, so its exact bytes are sealed; `file {place}` masks it")
    if format and not rebuilt.exact:
        raise CdbshError(f"the file is {rebuilt.certainty} at page {rebuilt.page}; `file {place}` shows what is known")
    return answer(rebuilt, raw=bool(format))


def rebuild(debugger: Debugger, place: str, blamed: bool) -> Rebuilt:
    history = debugger.image.analysis(FileHistory)
    name, moment = _split(place)
    known: FileVersion | None
    if isinstance(moment, str):
        chosen = history.find(name)
        version = known = _landmark(history, chosen, moment)
        page = debugger.page(version.page)
    else:
        page = debugger.page(moment)
        if page.action == "edit":
            debugger.image.read(debugger.image.call_of(page))  # a sealed edit does not say which file it changed
        chosen = history.find(name)
        version, known = history.at(chosen, step_end(debugger.image, page))
    refuse_if_sealed(chosen, version)
    text = history.screened(chosen, known.content.text) if known else None
    stale = known if version.certainty == "unknown" else None
    certainty, caveat = version.certainty, _caveat(chosen, version)
    if certainty == "exact" and has_mask(text or ""):
        certainty, caveat = "partial", "A credential in it is masked."
    return Rebuilt(
        path=chosen.path,
        page=page.number,
        certainty=certainty,
        exact=certainty == "exact",
        exists=version.content.exists,
        caveat=caveat,
        text=None if stale else text,
        last_known_page=stale.page if stale else None,
        last_known_text=text if stale else None,
        authors=authors(history, chosen, known) if blamed and known else None,
    )


def _landmark(history: FileHistory, file: TouchedFile, which: str) -> FileVersion:
    """The fullest version up to the first edit, or the last that is known whole, or failing that, in part."""
    found: FileVersion | None = None
    for version in history.versions(file):
        if version.certainty == "unknown" or not version.content.exists:
            continue
        if which == "first" and found and (found.content.whole or version.edit is not None):
            break
        if found is None or version.content.whole or not found.content.whole:
            found = version
        if which == "first" and version.edit is not None:
            break
    if found is None:
        refuse_if_sealed(file, *history.versions(file))
        raise CdbshError(f"the content of {file.name} was never recorded; `diff {file.name}` shows its edits")
    return found


def _split(place: str) -> tuple[str, int | str | None]:
    name, _, page = place.rpartition("@")
    with suppress(ValueError):
        if name:
            return name.strip("'\""), page if page in ("first", "last-known") else page_number(page)
    return place.strip("'\""), None


def _caveat(file: TouchedFile, version: FileVersion) -> str:
    if version.doubt:
        return f"Page {version.doubt.page} {version.doubt.reason}."
    if version.certainty == "unknown":
        return f"Its content had not been recorded; it is first used at page {min(file.reads + file.edits)}."
    if version.certainty == "partial":
        return "Only these lines were shown." if GAP in version.content.text else "How it ends was not recorded."
    return "" if version.content.exists else "It did not exist."
