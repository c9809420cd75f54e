"""Laying a result's blocks out as lines. All text is escaped here, on its way to any screen."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice
from operator import itemgetter

from cdbsh.render.answers import Result
from cdbsh.render.blocks import Block, Chart, Code, Column, Grid, Line, Prose, Raw, Styled, dim, parts_of, text_of
from cdbsh.text.display import printable

GAP = "  "
SAMPLE_ROWS = 1000  # a table's widths come from its first rows, so that a long one starts at once
WIDEST_FIXED_COLUMN = 34
NARROWEST_FLEXIBLE_COLUMN = 16
WIDE_SCREEN = 100  # columns, from which spare ones are shown
PIPED_WIDTH, PIPED_CHART_WIDTH = 140, 80
BARS = " ▁▂▃▄▅▆▇█"

Parts = list[Styled]
Cell = tuple[Line, str, int]  # with its plain text, and how many columns that takes


class Layout:
    """Plain text, for a pipe or a file. A terminal's subclass measures, wraps and paints with rich."""

    def __init__(self, width: int | None = None) -> None:
        self.width = width
        self.color = False

    def measure(self, text: str) -> int:
        return len(text)

    def paint(self, spans: Parts) -> str:
        return "".join([span.text for span in spans])

    def code(self, block: Code, text: str) -> Iterable[str]:
        return text.split("\n")

    def prose(self, text: str) -> Iterable[str]:
        return text.split("\n")

    def wrap(self, spans: Parts, width: int | None) -> Iterable[str]:
        return self.paint(spans).split("\n")

    def lines(self, block: Block) -> Iterable[str]:
        if isinstance(block, Grid):
            return self._grid(_without_spares(block) if self.width and self.width < WIDE_SCREEN else block)
        if isinstance(block, Chart):
            return map(self.paint, _chart(block, self.width or PIPED_CHART_WIDTH))
        if isinstance(block, Prose):
            return self.prose(printable(block.text).strip("\n"))
        if isinstance(block, Raw):
            block = Code(block.data.decode(errors="replace"), block.language)
        if isinstance(block, Code):
            lines = self.code(block, printable(block.text).removesuffix("\n"))
            if block.first_line is None:
                return lines
            return (self.paint([dim(f"{number:>5}  ")]) + line for number, line in enumerate(lines, block.first_line))
        return self.wrap([Styled(printable(text), style) for text, style in parts_of(block)], self.width)

    def _grid(self, grid: Grid) -> Iterator[str]:
        titles = [dim(column.title) for column in grid.columns]
        rows = iter(chain([titles] if any(title.text for title in titles) else [], grid.rows))
        sample = [list(map(self._cell, row)) for row in islice(rows, SAMPLE_ROWS)]
        if not sample:
            return
        widths, wraps = self._widths(grid.columns, sample), grid.columns[-1].fit == "wrapped"
        indent = " " * (sum(widths[:-1]) + len(GAP) * (len(widths) - 1))
        for row in chain(sample, (list(map(self._cell, row)) for row in rows)):
            cells = list(map(self._fit, row[:-1] if wraps else row, widths, grid.columns))
            first, *more = self.wrap(parts_of(row[-1][0]), self.width and widths[-1]) if wraps else [""]
            yield GAP.join([*cells, first]).rstrip()
            yield from (indent + text for text in more)

    def _cell(self, line: Line) -> Cell:
        text = line if isinstance(line, str) else line.text if isinstance(line, Styled) else text_of(line)
        if not text.isprintable():
            line = [Styled(_on_one_line(span.text), span.style) for span in parts_of(line)]
            text = text_of(line)
        return line, text, self.measure(text)

    def _widths(self, columns: Sequence[Column], rows: list[list[Cell]]) -> list[int]:
        widest = (max(map(itemgetter(2), cells)) for cells in zip(*rows, strict=True))
        widths = [max(width, column.least_width) for width, column in zip(widest, columns, strict=True)]
        flexible = next((index for index, column in enumerate(columns) if column.is_flexible), None)
        if flexible is None:
            return widths
        widths = [width if index == flexible else min(width, WIDEST_FIXED_COLUMN) for index, width in enumerate(widths)]
        room = (self.width or PIPED_WIDTH) - sum(widths) + widths[flexible] - len(GAP) * (len(widths) - 1)
        widths[flexible] = min(widths[flexible], max(room, NARROWEST_FLEXIBLE_COLUMN))
        return widths

    def _fit(self, cell: Cell, width: int, column: Column) -> str:
        line, text, size = cell
        if size > width and self.width and column.fit == "clipped at start":
            line, text, size = self._cell([*_mirrored(self._clip(_mirrored(parts_of(line)), width - 1))])
        elif size > width and self.width and column.fit != "right":
            line, text, size = self._cell([*self._clip(parts_of(line), width - 1)])
        if self.color:
            text = self.paint(parts_of(line))
        return " " * (width - size) + text if column.fit == "right" else text + " " * (width - size)

    def _clip(self, cell: Parts, room: int) -> Parts:
        kept = []
        for text, style in cell:
            part = text[: max(room, 0)]
            while (excess := self.measure(part) - room) > 0 and part:
                part = part[: -max(excess // 2, 1)]
            kept.append(Styled(part, style))
            room = room - self.measure(part) if part == text else 0
        return [*kept, dim("…")]


def _without_spares(grid: Grid) -> Grid:
    kept = [not column.is_spare for column in grid.columns]
    return Grid(list(compress(grid.columns, kept)), (list(compress(row, kept)) for row in grid.rows))


def _mirrored(cell: Parts) -> Parts:
    return [Styled(text[::-1], style) for text, style in reversed(cell)]


def _on_one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _chart(chart: Chart, width: int) -> Iterator[Parts]:
    count, top = len(chart.values), max(chart.values, default=0) or 1
    scale = len(f"{top:,}")
    room = max(width - scale - 2, 10)
    columns = room if count > room else count * min(room // max(count, 1), 3)
    spans = [(column * count // columns, (column + 1) * count // columns) for column in range(columns)]
    eighths = [-(-max(chart.values[start : max(end, start + 1)]) * chart.height * 8 // top) for start, end in spans]
    for level in reversed(range(chart.height)):
        label = f"{top:,}" if level == chart.height - 1 else "" if level else "0"
        bars = "".join(BARS[min(max(height - level * 8, 0), 8)] for height in eighths)
        yield [dim(f"{label:>{scale}} │"), Styled(bars.rstrip(), "tool")]
    axis = [dim("─")] * columns
    for index, mark in chart.marks.items():
        axis[min(((index + 1) * columns - 1) // count, columns - 1)] = mark
    yield [dim(f"{'':>{scale}} └"), *axis]
    ends = chart.first + chart.last.rjust(max(columns - len(chart.first), len(chart.last) + 2))
    yield [dim(" " * (scale + 2) + printable(ends))]


def plain(result: Result, width: int | None = None) -> Iterator[bytes]:
    layout = Layout(width)
    for block in result.show():
        if isinstance(block, Raw):
            yield block.data
        else:
            yield from (f"{line}\n".encode() for line in layout.lines(block))
