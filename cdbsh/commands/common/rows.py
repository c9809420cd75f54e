"""A page as results cite it: metadata only, so it is safe for a sealed page too."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from cdbsh.core.pages import MAIN, Kind, Page
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Styled, dim
from cdbsh.text.wording import clock, size_text

TOOL_WIDTH = 13
_FLAGS = (
    *(Styled("sealed", "sealed"), Styled("masked", "sealed"), Styled("error", "error")),
    *(dim("image"), dim("rewound"), dim("unseen")),
)


class Row(NamedTuple):
    page: int
    kind: Kind
    tool: str
    call_id: str
    thread: str
    time: float | None
    label: str
    partner: int | None
    bytes: int
    digest: str
    pictures: int
    error: bool
    heavy: bool
    unseen: bool
    rewound: bool
    sealed: bool  # its exact bytes are not given out
    masked: bool  # but it is shown, with its credentials replaced
    reason: str | None
    seal: str

    @property
    def withheld(self) -> bool:
        return self.sealed and not self.masked

    @property
    def what(self) -> Styled:
        """The tool, or else the kind."""
        if self.kind in ("call", "result"):
            name = short_tool(self.tool) or self.kind
            return Styled(name if len(name) <= TOOL_WIDTH else f"{name[: TOOL_WIDTH - 1]}…", "tool")
        return Styled(self.kind, "heading" if self.kind in ("prompt", "summary") else "dim")

    @property
    def description(self) -> Styled:
        if self.withheld and not self.label:
            return Styled(f"[{self.seal}]", "sealed")
        if self.kind == "note" and self.tool:
            return dim(f"{self.tool}: {self.label}")
        return Styled(self.label, "dim" if self.kind == "thinking" else "") if self.label else dim("-")

    @property
    def flags(self) -> list[Styled]:
        states = (self.withheld, self.masked, self.error, self.pictures, self.rewound, self.unseen)
        return list(compress(_FLAGS, states))

    @property
    def header(self) -> list[str | Styled]:
        """The line over a page's text."""
        role = f" {self.kind}" if self.kind in ("call", "result") else ""
        other = "" if self.partner is None else f"{'result' if self.kind == 'call' else 'call'} {self.partner}"
        facts = (other, "" if self.thread == MAIN else f"thread {self.thread}", clock(self.time), size_text(self.bytes))
        flags = [part for flag in self.flags for part in (" ", flag)]
        what = self.what._replace(text=self.tool) if role and self.tool else self.what
        return [Styled(f"#{self.page} ", "page"), what, role, dim(f"  {', '.join(filter(None, facts))}"), *flags]


def row(image: Image, page: Page) -> Row:
    page, seals = image.pages[page.number], image.sealed.get(page.number)
    return Row(
        page=page.number,
        kind=page.kind,
        tool=page.tool,
        call_id=page.call_id,
        thread=page.thread,
        time=page.time,
        label=as_it_ran(image, image.call_of(page), image.label(page)),
        partner=page.partner,
        bytes=page.size,
        digest=image.shown_digest(page),
        pictures=len(page.pictures),
        error=page.error,
        heavy=page.heavy,
        unseen=page.unseen,
        rewound=page.rewound,
        sealed=bool(seals),
        masked=bool(seals) and page.number not in image.withheld,
        reason=seals[0].reason if seals else None,
        seal=image.why_sealed(page) if seals else "",
    )


def rows_of(image: Image, cited: Iterable[int]) -> list[Row]:
    """Each page once, in the order in which it is first cited."""
    return [row(image, image.pages[number]) for number in dict.fromkeys(cited)]


def as_it_ran(image: Image, call: Page, text: str) -> str:
    """A call's words, with short paths unless it ran in another folder, where those would name other files."""
    return relative(image, text) if call.folder in (None, "", ".", image.cwd) else text


def relative(image: Image, text: str) -> str:
    """Paths and commands as they read from the session's folder, to which no `cd` is needed."""
    cwd = image.cwd
    if len(cwd) <= 3:
        return text
    if text.startswith("cd "):
        folder, _, rest = text.removeprefix("cd ").partition(" && ")
        folder = folder.strip("'\"").rstrip("/")
        if rest and (folder == cwd or (folder.startswith("~/") and cwd.endswith(folder[1:]))):
            text = rest
    return text.replace(cwd + ("/" if cwd[0] == "/" else "\\"), "")


def short_tool(tool: str) -> str:
    return tool.rpartition("__")[2] if tool.startswith("mcp__") else tool
