"""Showing slices under the pages that they cite."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from cdbsh.commands.common.rows import Row
from cdbsh.core.pages import Slice
from cdbsh.render.blocks import Block, Code, Styled, clipped_line, dim
from cdbsh.text.display import strip_ansi


def show_slices(slices: Sequence[Slice], rows: Sequence[Row], marks: Sequence[str] = ()) -> Iterator[Block]:
    """Each citation is what `x` takes."""
    about = {row.page: row for row in rows}
    for number, parts in groupby(slices, lambda part: part.page):
        for index, part in enumerate(parts):
            heading: list[str | Styled] = [Styled(f"#{citation(part)}", "page")]
            if not index:
                page = about[number]
                heading += [" ", page.what, Styled(" (rewound)" if page.rewound else "", "warning")]
                heading += [dim(f"  {page.label}" if page.kind in ("call", "result") else "")]
            yield clipped_line(heading)
            yield Code(strip_ansi(part.text).strip("\n"), marks=marks, wrap=True)


def citation(part: Slice) -> str:
    lines = part.first_line if part.first_line == part.last_line else f"{part.first_line}-{part.last_line}"
    return f"{part.page}:{lines}"
