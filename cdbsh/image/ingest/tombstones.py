"""Keeping text buried when it is written again as other pages: by a later reader, or in a rewritten transcript."""

from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.pages import Page
from cdbsh.image import journal
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.image.journal import Decision

TELLING_BYTES = 24  # a shorter line may well stand in two pages by chance


def tombstones_in(folder: Path) -> dict[str, Decision]:
    """Those that stand, by the digest that they bury."""
    standing: dict[str, Decision] = {}
    for decision in journal.in_force(journal.read(folder / "journal")):
        if decision.action == "tombstone":
            standing[decision.subject] = decision
        elif decision.action in journal.LOOSENING:
            standing.pop(decision.subject, None)
    return standing


def follow_tombstones(folder: Path, old: Table, new: Table, new_swap: Swap) -> None:
    """Bury each new page that may hold the text of a buried page that is gone. The caller holds the image's lock."""
    tombstones = tombstones_in(folder)
    if not tombstones:
        return
    before, after = ({page.digest for page in table.pages} for table in (old, new))
    gone = [page for page in old.pages if page.digest not in after and page.digest.hex() in tombstones]
    fresh = [page for page in new.pages if page.digest not in before and page.digest.hex() not in tombstones]
    heirs: dict[str, Decision] = {}
    for buried in gone:
        text = _text_of(buried, folder, old)
        for page in fresh:
            if _in_same_place(buried, page) or _overlaps(text, new_swap.get(page.digest)):
                heirs[page.digest.hex()] = tombstones[buried.digest.hex()]._replace(subject=page.digest.hex())
    journal.extend(folder / "journal", list(heirs.values()))


def _text_of(page: Page, folder: Path, table: Table) -> bytes:
    """Empty if the swap is damaged there: its place is then all that there is to go by."""
    try:
        return Swap(table.store, folder / table.swap.name).get(page.digest).strip()
    except (DamageError, OSError):
        return b""


def _in_same_place(old: Page, new: Page) -> bool:
    if old.call_id:
        return (old.call_id, old.kind == "call") == (new.call_id, new.kind == "call")
    return old.time is not None and (old.time, old.thread, old.kind) == (new.time, new.thread, new.kind)


def _overlaps(buried: bytes, body: bytes) -> bool:
    return bool(buried) and (buried in body or _has_line_of(buried, body) or _has_line_of(body, buried))


def _has_line_of(text: bytes, other: bytes) -> bool:
    return any(len(line) >= TELLING_BYTES and line in other for line in map(bytes.strip, text.splitlines()))
