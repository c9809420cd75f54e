"""Making an image again from the source that it kept: one of format 1, or one whose table or swap is damaged."""

from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.protocols import Gate, StoredSession
from cdbsh.core.verdict import Seal
from cdbsh.image.format import archive
from cdbsh.image.format.archive import Manifest
from cdbsh.image.format.table import Table
from cdbsh.image.ingest.screening import screen_again
from cdbsh.image.ingest.tombstones import tombstones_in
from cdbsh.image.ingest.writer import ImageWriter, Written, writing
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files


def rebuild(writer: ImageWriter) -> None:
    """In its own folder. Raises DamageError if the kept source is damaged too."""
    kept = archive.kept_in(writer.folder)
    if isinstance(kept, Manifest) and kept.is_guessed:  # its pages could differ, and so slip their tombstones
        raise DamageError(f"{writer.folder} has lost its table; `cdbsh restore` still gives its files back")
    writer.commit(_from_kept(writer, writer.folder, kept))


def rebuild_apart(folder: Path, old: Table, into: Path, gate: Gate) -> Table | None:
    """In another folder, for an image that must not be written to. None if a decision would then miss its page.

    The table that it gives names a swap in `into`, and the source in `folder`.
    """
    with writing(into, gate) as writer:
        written = _from_kept(writer, folder, old)
        lost = {page.digest.hex() for page in old.pages} - {page.digest.hex() for page in written.table.pages}
        if not lost.isdisjoint(tombstones_in(folder)):
            return None
        table = written.table._replace(source=old.source, originals=old.originals)
        writer.commit(written._replace(table=table))
    return table


def _from_kept(writer: ImageWriter, folder: Path, kept: Table | Manifest) -> Written:
    with files.scratch_folder() as scratch:
        main, *_ = archive.extract(folder, kept, scratch)
        stored = StoredSession(kept.stored_id, kept.stored_stamp if isinstance(kept, Table) else "")
        transcript = Transcript(main, origin=kept.origin, stored=stored)
        written = writer.write(transcript, also=[original.name for original in kept.originals[1:]])
    if isinstance(kept, Manifest):  # as if the transcript were gone, so that it counts as changed if it is there
        return written._replace(table=written.table._replace(stamps=[(main.name, -1, -1)]))
    table = written.table._replace(stamps=kept.stamps, earlier=kept.earlier)
    has_lost_title = bool(kept.title_apart) and not table.title_apart
    if has_lost_title:
        table = table._replace(title=kept.title, title_apart=kept.title_apart)
    if kept.seals or has_lost_title:
        table = screen_again(table._replace(seals=_seals_for(table, kept)), written.swap, writer.gate)
    return written._replace(table=table)


def _seals_for(new: Table, old: Table) -> dict[int, list[Seal]]:
    """The old table's seals, on the new pages with the same bodies: what a gate once sealed stays so until cleared."""
    first = {page.digest: page.number for page in reversed(new.pages)}
    by_body = {old.pages[number].digest: seals for number, seals in old.seals.items()}
    return {
        page.number: [
            seal._replace(origin=first.get(old.pages[seal.origin].digest, page.number)) for seal in by_body[page.digest]
        ]
        for page in new.pages
        if page.digest in by_body
    }
