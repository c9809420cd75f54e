"""Keeping an answer to one screen, while its JSON stays complete."""

from collections.abc import Iterator, Sequence

from cdbsh.render.blocks import Block, Styled, dim, hint
from cdbsh.text.wording import first_few

ROWS = 18  # with a heading, a last line or two and the prompt, they fill 24 lines
PAGES_CITED = 3
PAGES_NAMED = 8


def more_rows(total: int, shown: int, command: str) -> Iterator[Block]:
    """Says how to see the rest, if there is any."""
    if total > shown:
        yield [dim(f"{total - shown:,} more"), hint(f": `{command} -n {total}` shows all.")]


def cite_some(pages: Sequence[int], most: int) -> Styled:
    rest = f" +{len(pages) - most}" if len(pages) > most else ""
    return Styled(" ".join(map(str, pages[:most])) + rest, "page")


def clip_left(path: str, width: int) -> str:
    """The end of a path says the most."""
    return path if len(path) <= width else "…" + path[1 - width :]


def figure(number: int | None) -> str:
    return "?" if number is None else f"{number:,}"


def name_pages(pages: Sequence[int]) -> str:
    return f"{'page' if len(pages) == 1 else 'pages'} {first_few(list(map(str, pages)), PAGES_NAMED)}"
