"""A table's own words: labels, tool names, titles and ids. They are shown without a page-in, so they are screened."""

from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter

from cdbsh.core.pages import UNKNOWN_FOLDER, Page
from cdbsh.core.verdict import WITHHELD, Finding
from cdbsh.gates.concealing import concealed
from cdbsh.image.format.table import Table
from cdbsh.text.encoding import decode, encode

HANDFUL = 64  # of words that get one look together. If it finds anything, each gets its own


def words_of(table: Table) -> dict[str, None]:
    words = dict.fromkeys([table.id, table.agent, table.cwd, table.title, table.caveat, *table.skipped])
    words |= dict.fromkeys([table.branch, table.project, table.parent, table.forked_from])
    words |= dict.fromkeys([*(turn.model for turn in table.turns), *(row.trigger for row in table.compactions)])
    for field in ("tool", "thread", "call_id", "label", "description"):
        words |= dict.fromkeys(map(attrgetter(field), table.pages))
    words |= dict.fromkeys(filter(None, map(attrgetter("folder"), table.pages)))
    return words | dict.fromkeys(chain.from_iterable(map(attrgetter("paths"), table.pages)))


def as_one_text(words: Iterable[str]) -> bytes:
    """For one quick look, which nearly always finds nothing."""
    return encode("\n\n".join(words))


def _doubted(words: list[str], screen: Callable[[bytes], list[Finding]]) -> list[str]:
    handfuls = (words[first : first + HANDFUL] for first in range(0, len(words), HANDFUL))
    return [word for handful in handfuls if screen(as_one_text(handful)) for word in handful]


def with_clean_words(table: Table, words: Iterable[str], screen: Callable[[bytes], list[Finding]]) -> Table:
    """A text has its credentials masked, or is dropped. An id becomes a stand-in that still tells it from others."""
    masked: dict[str, str] = {}
    for word in _doubted(list(words), screen):
        if findings := screen(encode(word)):
            masked[word] = decode(concealed(encode(word), findings) or b"")
    if not masked:
        return table
    stand_ins = {word: f"{WITHHELD}{count or ''}" for count, word in enumerate(masked)}

    def text(word: str) -> str:
        return masked.get(word, word)

    def name(word: str) -> str:
        return stand_ins.get(word, word)

    def clean_page(page: Page) -> Page:
        return page._replace(
            label=text(page.label),
            description=text(page.description),
            folder=page.folder and (text(page.folder) or UNKNOWN_FOLDER),
            tool=name(page.tool),
            call_id=name(page.call_id),
            thread=name(page.thread),
            paths=tuple(filter(None, map(text, page.paths))),
        )

    return table._replace(
        id=name(table.id),
        agent=name(table.agent),
        cwd=text(table.cwd),
        title=text(table.title),
        caveat=text(table.caveat),
        branch=text(table.branch),
        project=text(table.project),
        parent=name(table.parent),
        forked_from=name(table.forked_from),
        skipped={name(kind): count for kind, count in table.skipped.items()},
        pages=[clean_page(page) for page in table.pages],
        turns=[turn._replace(thread=name(turn.thread), model=name(turn.model)) for turn in table.turns],
        compactions=[row._replace(thread=name(row.thread), trigger=name(row.trigger)) for row in table.compactions],
        threads=[thread._replace(id=name(thread.id)) for thread in table.threads],
    )
