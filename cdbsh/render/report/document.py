"""What a report says, in either format. Every string is plain text, escaped when it is written."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import Literal, NamedTuple

from cdbsh.core.pages import Kind
from cdbsh.render.blocks import Line, Style, Styled

Unnamer = Callable[[str], str]  # takes people's names out of a text
Lane = Literal["Prompts", "Tests", "Findings", "Compactions"]


class Tile(NamedTuple):
    """One figure of the verdict."""

    name: str
    value: Styled
    detail: str


class Callout(NamedTuple):
    """A finding. It is listed at the top, and stands again beside its page."""

    page: int
    kind: Styled
    sentence: str  # with names between backticks
    evidence: str
    pages: Sequence[int]


class Milestone(NamedTuple):
    page: int
    lane: Lane
    style: Style
    text: str


class Course(NamedTuple):
    """The whole session, page by page."""

    pages: int
    windows: Sequence[tuple[int, int]]  # a page, and the tokens in the main thread's context from there on
    milestones: Sequence[Milestone]
    times: Sequence[str]  # at even steps, from the first page to the last

    @property
    def peak(self) -> int:
        return max((tokens for _, tokens in self.windows), default=0)

    @property
    def legend(self) -> str:
        size = f"The context held at most {self.peak:,} tokens." if self.peak else "No context size was recorded."
        return f"{size} Each page, such as a message or a call, takes the same width."


class Chapter(NamedTuple):
    """A prompt, and what came of it."""

    page: int
    time: str
    prompt: str
    outcome: Line
    cost: str


class ChangedFile(NamedTuple):
    path: str
    page: int  # its first edit
    added: int  # lines
    removed: int
    diff: str
    remark: str  # what is in doubt


class FileChanges(NamedTuple):
    files: Sequence[ChangedFile] = ()
    caveats: Sequence[str] = ()
    exact: bool = False


class Quotation(NamedTuple):
    """A page's text, or the two ends of a long one."""

    page: int
    text: str
    form: Literal["prose", "text", "diff", "command", "withheld"]


class Remark(NamedTuple):
    """Something that was said."""

    kind: Kind
    speaker: str
    time: str
    flags: Sequence[Styled]
    body: Quotation

    @property
    def quotations(self) -> Sequence[Quotation]:
        return [self.body]


class Move(NamedTuple):
    """A call with its result, or a thought or a note."""

    what: Styled
    label: str
    flags: Sequence[Styled]
    quotations: Sequence[Quotation]
    subagent: int | None  # the first page of the one that it started


class FoldedRun(NamedTuple):
    summary: Line
    moves: Sequence[Move]

    @property
    def quotations(self) -> Sequence[Quotation]:
        return [quotation for move in self.moves for quotation in move.quotations]


Episode = Remark | Move | FoldedRun


class SideConversation(NamedTuple):
    task: str
    episodes: Sequence[Episode]


class Withholding(NamedTuple):
    """A finding of the gate."""

    page: int
    what: str
    source: str
    advice: str


class Document(NamedTuple):
    title: str
    facts: Mapping[str, str]
    verdict: Sequence[Tile]
    caveats: Sequence[str]
    findings: Sequence[Callout]
    course: Course
    chapters: Sequence[Chapter]
    changes: FileChanges
    conversation: Sequence[Episode]
    subagents: Sequence[SideConversation]
    withholdings: Sequence[Withholding]
    shown: Set[int]  # the pages that a link can lead to
    footer: str

    def cited(self) -> set[int]:
        return {page for finding in self.findings for page in finding.pages}

    def findings_by_page(self) -> dict[int, list[Callout]]:
        found: dict[int, list[Callout]] = {}
        for finding in self.findings:
            found.setdefault(finding.page, []).append(finding)
        return found


def pages_in(episodes: Sequence[Episode]) -> list[int]:
    return [quotation.page for episode in episodes for quotation in episode.quotations]


def extent(episode: Episode) -> str:
    """Its pages, as `#5` or `#5–12`."""
    pages = pages_in([episode])
    return f"#{min(pages)}–{max(pages)}" if len(pages) > 1 else f"#{pages[0]}"
