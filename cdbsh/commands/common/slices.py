"""Showing slices under the pages that they cite."""

from collections.abc import Iterator, Sequence

from cdbsh.commands.common.rows import Row
from cdbsh.core.pages import Slice
from cdbsh.render.blocks import Block, Code, Styled, clipped_line, dim
from cdbsh.text.display import strip_ansi


def show_slices(slices: Sequence[Slice], rows: Sequence[Row], marks: Sequence[str] = ()) -> Iterator[Block]:
    """Each citation is what `x` takes. A command or a path is printed once, and cited after that."""
    about = {row.page: row for row in rows}
    labelled_at: dict[str, int] = {}
    for part in slices:
        page, text = about[part.page], strip_ansi(part.text).replace("\r\n", "\n").strip("\n")
        heading: list[str | Styled] = [Styled(f"#{citation(part)}", "page"), " ", page.what]
        if page.rewound:
            heading.append(Styled(" (rewound)", "warning"))
        if page.kind in ("call", "result") and page.label:
            if page.label not in labelled_at and not _shows_label(text, page):
                heading.append(dim(f"  {page.label}"))
            elif labelled_at.get(page.label, part.page) != part.page:
                heading.append(dim(f"  as #{labelled_at[page.label]}"))
                text = _without_label(text, page)
            labelled_at.setdefault(page.label, part.page)
        yield clipped_line(heading)
        if text:
            yield Code(text, marks=marks, wrap=True)


def _shows_label(text: str, page: Row) -> bool:
    """A call's own text has its command or path."""
    return page.kind == "call" and page.label.removesuffix("…") in " ".join(text.split())


def _without_label(text: str, page: Row) -> str:
    if page.kind != "call":
        return text
    return "\n".join(line for line in text.split("\n") if page.label not in (line, line.partition(": ")[2]))


def citation(part: Slice) -> str:
    lines = part.first_line if part.first_line == part.last_line else f"{part.first_line}-{part.last_line}"
    return f"{part.page}:{lines}"
