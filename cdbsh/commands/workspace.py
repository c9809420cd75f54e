"""Rebuild files: at any page."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, NamedTuple

from cdbsh.analysis.authorship import authors
from cdbsh.analysis.contents import GAP
from cdbsh.analysis.diffing import split_lines
from cdbsh.analysis.file_history import Certainty, FileHistory, Version, refuse_if_sealed
from cdbsh.analysis.steps import step_end
from cdbsh.analysis.touched import TouchedFile
from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import Limit, page_number
from cdbsh.commands._screenful import ROWS, cite_some, clip_left, more
from cdbsh.commands._session import Session
from cdbsh.core.errors import CdbshError
from cdbsh.core.text import counted, encode
from cdbsh.core.view import Block, Code, Grid, Line, Raw, Span, cite, dim

PATH_WIDTH = 48

FileAtPage = Annotated[
    str,
    Param("PATH[@PAGE]", "a file or the end of its path, and a page", completes="path", rest=True),
]


class Files(NamedTuple):
    files: list[TouchedFile]
    shown: int

    def show(self) -> Iterator[Block]:
        if not self.files:
            yield "No file tool read or changed such a file. `grep` finds what shell commands did."
            return
        yield Grid(("*file", ">reads", ">edits", "pages"), map(self._line, self.files[: self.shown]))
        yield from more(len(self.files), self.shown, "files")
        changed = sum(bool(file.edits) for file in self.files)
        yield dim(f"{counted(changed, 'file')} changed, {len(self.files) - changed:,} only read.")

    def _line(self, file: TouchedFile) -> list[Line]:
        path = Span(clip_left(file.path, PATH_WIDTH), "" if file.edits else "dim")
        return [path, str(len(file.reads) or ""), str(len(file.edits) or ""), cite_some(file.edits or file.reads, 2)]


@command("files importer", mcp=True)
def files(
    session: Session,
    text: Annotated[str, Param("TEXT", "only paths that hold this", completes="path")] = "",
    *,
    limit: Limit = None,
) -> Files:
    """List the files that were read and changed, the most edited first.

    These are the successful calls of the agent's file tools. What a shell command read or wrote is not among them.
    """
    found = [file for file in session.learned(FileHistory).files.values() if text.replace("\\", "/") in file.path]
    return Files(sorted(found, key=lambda file: (-len(file.edits), -len(file.reads))), limit or ROWS)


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
    raw: bool = False

    def show(self) -> Iterator[Block]:
        text = self.last_known_text or "" if self.text is None else self.text
        if self.raw:
            yield Raw(encode(text))
            return
        style = Span(self.certainty, "good" if self.exact else "warning")
        yield [Span(self.path, "heading"), " at page ", cite(self.page), ": ", style, f". {self.caveat}".rstrip()]
        if self.last_known_page is not None:
            yield dim(f"This is how it was last known, at page {self.last_known_page}:")
        for first, lines in _known_runs(text):
            if self.authors is None:
                yield Code("".join(lines), self.path, first + 1)
            else:
                yield Grid((">", ">", "*"), self._blamed(first, lines, len(str(len(self.authors)))))

    def _blamed(self, first: int, lines: list[str], digits: int) -> Iterator[list[Line]]:
        for index, line in enumerate(lines, first):
            author = (self.authors or [])[index]
            mark = dim("     -") if author is None else Span(f"{author:>6}", "page")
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
    session: Session,
    place: FileAtPage,
    *,
    format: Annotated[str, Param("FMT", "r: the exact bytes alone", completes=("r",), slash=True, local=True)] = "",
) -> Rebuilt:
    """Show a file as it was just after a step, by default the current one.

    It is replayed from recorded pre-images, reads, writes and edits, and is called exact, partial or unknown. It is
    unknown after anything that may have changed it: a shell command that is not known to be harmless, a formatter, a
    rewind. Tests, builds and commits count as harmless. A change that left no trace, such as the person's own, shows
    only if the file was looked at again. Some agents record CRLF line ends as LF.
    """
    rebuilt = _rebuild(session, place, blamed=False)
    if format and not rebuilt.exact:
        raise CdbshError(f"the file is {rebuilt.certainty} at page {rebuilt.page}; `file {place}` shows what is known")
    return rebuilt._replace(raw=bool(format))


@command("blame shop/fees.py", mcp=True)
def blame(session: Session, place: FileAtPage) -> Rebuilt:
    """Show a file with the page of the edit behind each line.

    A dash marks a line that no recorded edit wrote. `why PAGE` explains an edit. The file is rebuilt as by `file`.
    """
    return _rebuild(session, place, blamed=True)


def _rebuild(session: Session, place: str, blamed: bool) -> Rebuilt:
    history = session.learned(FileHistory)
    name, number = _split(place)
    page = session.page(number)
    if page.action == "edit":
        session.image.read(session.image.call_of(page))  # a sealed edit does not say which file it changed
    chosen = history.find(name)
    version, known = history.at(chosen, step_end(session.image, page))
    refuse_if_sealed(chosen, version)
    text = history.screened(chosen, known.content.text) if known else None
    stale = known if version.certainty == "unknown" else None
    return Rebuilt(
        path=chosen.path,
        page=page.number,
        certainty=version.certainty,
        exact=version.certainty == "exact",
        exists=version.content.exists,
        caveat=_caveat(chosen, version),
        text=None if stale else text,
        last_known_page=stale.page if stale else None,
        last_known_text=text if stale else None,
        authors=authors(history, chosen, known) if blamed and known else None,
    )


def _split(place: str) -> tuple[str, int | None]:
    name, _, page = place.rpartition("@")
    with suppress(ValueError):
        if name:
            return name.strip("'\""), page_number(page)
    return place.strip("'\""), None


def _caveat(file: TouchedFile, version: Version) -> str:
    if version.doubt:
        return f"Page {version.doubt.page} {version.doubt.reason}."
    if version.certainty == "unknown":
        return f"Its content had not been recorded; it is first used at page {min(file.reads + file.edits)}."
    if version.certainty == "partial":
        return "Only these lines were shown." if GAP in version.content.text else "How it ends was not recorded."
    return "" if version.content.exists else "It did not exist."
