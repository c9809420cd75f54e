"""All that the catalog keeps of an image, made in whichever process has the image open."""

from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import xxhash

from cdbsh.core.errors import DamageError
from cdbsh.core.pages import Turn
from cdbsh.image.format import table as tables
from cdbsh.image.raw import RawImage
from cdbsh.library.catalog.shards import Addition
from cdbsh.library.listing import Listed
from cdbsh.library.shelf.identity import Identity
from cdbsh.text.encoding import encode


class TurnRow(NamedTuple):
    key: int  # the same for a response wherever it was copied
    model: str
    # The rest are a turn's own fields.
    time: float | None
    input: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int
    usd: float | None
    aside: bool


_figures_of = attrgetter(*TurnRow._fields[2:])


class Description(NamedTuple):
    listed: Listed
    turns: list[TurnRow]
    stamps: list[tuple[str, int, int]]
    stored_stamp: str = ""
    indexed: Addition = Addition()


def described(image: RawImage, standing: str, known: str) -> Description:
    table, shown, identity = image.table, image.shown, Identity.of(image.table)
    times = [page.time for page in image.pages if page.time]
    modified = max(table.stamps[0][2], 0) if table.stamps else 0
    listed = Listed(
        id=image.folder.name,
        standing=standing,
        source=table.origin,
        stored_id=table.stored_id,
        agent=table.agent,
        agent_id=identity.agent_id if shown.id == table.id else "",
        reader=table.reader,
        title=image.title,
        title_apart=table.title_apart,
        project=shown.project or shown.cwd,
        branch=shown.branch,
        parent=table.parent,
        forked_from=table.forked_from,
        started=min(times, default=modified / 1e9 or None),
        ended=max(times, default=modified / 1e9 or None),
        modified=modified,
        size=table.source_bytes,
        pages=len(image.pages),
        errors=sum(page.error for page in image.pages),
        sealed=len(image.sealed),
        gate=table.gate,
        concealment=image.concealment,
        known=known,
        decided=bool(image.links),
        place=identity.place,
        began=identity.began,
        story=identity.story,
    )
    turns = [_turn_row(turn, place, image, identity) for place, turn in enumerate(shown.turns)]
    return Description(listed, turns, list(table.stamps), table.stored_stamp)


def unopened(folder: Path, standing: str) -> Description:
    """A damaged image. If its table is sound, that still says which session it is and where it came from."""
    listed, stamps = Listed(id=folder.name, standing=standing), []
    with suppress(DamageError):
        loaded = tables.load(folder / "table")
        if loaded.ours:
            table, stamps = loaded.table, list(loaded.table.stamps)
            listed = listed._replace(source=table.origin, stored_id=table.stored_id, **Identity.of(table)._asdict())
    return Description(listed, turns=[], stamps=stamps, indexed=Addition(replaces=True))


def storable(text: str) -> str:
    """SQLite takes no lone surrogate."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _turn_row(turn: Turn, place: int, image: RawImage, identity: Identity) -> TurnRow:
    if turn.response_id:
        key = turn.response_id
    elif turn.time is not None:
        key = f"{turn.time} {turn.model} {turn.window} {turn.output} {turn.aside} {image.pages[turn.page].digest!r}"
    else:
        key = f"{identity.keys[:1] or image.folder.name} {place}"
    number = xxhash.xxh3_64_intdigest(encode(key)) >> 1  # SQLite's integers are signed
    return TurnRow(number, storable(turn.model), *_figures_of(turn))
