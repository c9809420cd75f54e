"""Decisions follow a session into each image that is kept of it."""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.image import journal
from cdbsh.image.format import table as tables
from cdbsh.image.format.table import Table
from cdbsh.library import shelf
from cdbsh.library.shelf.identity import MARK_BYTES, Identity


def pass_on(folder: Path, heir: Path, only: Container[bytes] | None = None) -> None:
    """All of an image's decisions, or those on the pages with these marks. Raises if either journal is damaged."""
    decisions = journal.in_force(journal.read(folder / "journal"))
    if only is not None:
        decisions = [one for one in decisions if _mark(one.subject) in only]
    if decisions:
        journal.merge(heir / "journal", decisions)


def _mark(subject: str) -> bytes:
    try:
        return bytes.fromhex(subject)[:MARK_BYTES]
    except ValueError:  # a tool or a host
        return b""


def tables_on(place: Path, ids: Iterable[str]) -> Iterator[tuple[Path, Table]]:
    for image_id in ids:
        with suppress(DamageError, OSError):
            yield place / image_id, tables.load(place / image_id / "table").table


def decided_on(place: Path) -> Iterator[tuple[Path, Identity]]:
    """The images of a shelf on which anything was decided, which are few."""
    ids = [image_id for image_id in shelf.ids_on(place) if shelf.has_decisions(f"{place}/{image_id}")]
    return ((folder, Identity.of(table)) for folder, table in tables_on(place, ids))


def inherit(folder: Path, identity: Identity) -> None:
    """For an image that is only attached: the decisions on every other image of its session, or of its past."""
    for place in (shelf.library(), shelf.attached()):
        for other, known in decided_on(place):
            if other != folder and identity.is_same_session(known):
                pass_on(other, folder)
            elif other != folder and identity.began is not None and identity.opening == known.opening:
                pass_on(other, folder, identity.shared_past(known))
