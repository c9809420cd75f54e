"""A page as results cite it: metadata only, so it is safe for a sealed page too."""

from typing import NamedTuple

from cdbsh.core.pages import MAIN, Kind, Page
from cdbsh.core.text import size_text
from cdbsh.core.view import Span, clock, dim
from cdbsh.image.pager import Image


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
    sealed: bool
    reason: str | None
    seal: str

    @property
    def what(self) -> Span:
        """The tool, or else the kind."""
        if self.kind in ("call", "result"):
            return Span(short_tool(self.tool) or self.kind, "tool")
        return Span(self.kind, "heading" if self.kind in ("prompt", "summary") else "dim")

    @property
    def description(self) -> Span:
        if self.sealed and not self.label:
            return Span(f"[sealed: {self.seal}]", "sealed")
        if self.kind == "note" and self.tool:
            return dim(f"{self.tool}: {self.label}")
        return Span(self.label, "dim" if self.kind == "thinking" else "")

    @property
    def flags(self) -> list[Span]:
        raised = (
            (self.sealed, Span("sealed", "sealed")),
            (self.error, Span("error", "error")),
            (self.heavy, Span("heavy", "warning")),
            (self.pictures, dim("image")),
            (self.rewound, dim("rewound")),
            (self.unseen, dim("unseen")),
        )
        return [flag for is_set, flag in raised if is_set]

    @property
    def header(self) -> list[str | Span]:
        """The line over a page's text."""
        role = f" {self.kind}" if self.kind in ("call", "result") else ""
        other = "" if self.partner is None else f"{'result' if self.kind == 'call' else 'call'} {self.partner}"
        facts = (other, "" if self.thread == MAIN else f"thread {self.thread}", clock(self.time), size_text(self.bytes))
        flags = [part for flag in self.flags for part in (" ", flag)]
        return [Span(f"#{self.page} ", "page"), self.what, role, dim(f"  {', '.join(filter(None, facts))}"), *flags]


def row(image: Image, page: Page) -> Row:
    seals = image.withheld.get(page.number)
    return Row(
        *(page.number, page.kind, page.tool, page.call_id, page.thread, page.time),
        *(relative(image, image.label(page)), page.partner, page.size, page.digest.hex(), len(page.pictures)),
        *(page.error, page.heavy, page.unseen, page.rewound),
        *((True, seals[0].reason, image.why_withheld(page)) if seals else (False, None, "")),
    )


def relative(image: Image, text: str) -> str:
    """Paths as they read from the session's folder."""
    cwd = image.table.cwd
    return text.replace(cwd + ("/" if cwd[0] == "/" else "\\"), "") if len(cwd) > 3 and cwd in text else text


def short_tool(tool: str) -> str:
    return tool.rpartition("__")[2] if tool.startswith("mcp__") else tool
