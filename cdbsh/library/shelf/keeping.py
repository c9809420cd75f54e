"""Bringing an image up to date with its transcript, in such a way that what is kept only grows."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError, GateError, NotASessionError
from cdbsh.core.protocols import Gate
from cdbsh.image.format import archive
from cdbsh.image.format import table as tables
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Loaded, Table
from cdbsh.image.ingest.rebuilding import rebuild
from cdbsh.image.ingest.writer import ImageWriter, Written, writing
from cdbsh.image.raw import RawImage
from cdbsh.library import shelf
from cdbsh.library.shelf.comparing import change_of, counterpart, holds_all
from cdbsh.library.shelf.identity import MARK_BYTES, Identity
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files


class Shelved(NamedTuple):
    folder: Path
    loaded: Loaded
    swap: Swap
    standing: str
    is_new: bool

    def opened(self, gate: Gate) -> RawImage:
        """With no need to verify or read back what was just written."""
        return RawImage(self.folder, self.loaded.table, self.loaded.checksum, self.swap, gate)


Vet = Callable[[Transcript, Table], None]  # it may refuse a new image, by raising


def keep(
    transcript: Transcript, folder: Path, gate: Gate, store: str, *, others: Path | None, vet: Vet | None = None
) -> Shelved:
    """In `folder`. If that holds another session, then in a folder of its own on the shelf `others`, if any."""
    with writing(folder, gate, store) as writer:
        is_sound = mend(writer)
        old = writer.current
        earlier = old.table if old and old.ours and is_sound else None
        written = writer.write(transcript, earlier=earlier, may_grow=True)
        if old is None and vet:
            vet(transcript, written.table)
        if revised := _revised(writer, old, transcript, written, earlier) if old else written:
            loaded = writer.commit(revised)
            return Shelved(folder, loaded, revised.swap, shelf.standing(folder), is_new=old is None)
    if others is None:
        raise CdbshError(f"{transcript.origin} now holds another session")
    # Some agents write every run to one path. Its folder is the same each time that this run is met.
    identity = Identity.of(written.table)
    beside = shelf.id_of(f"{folder.name} {identity.agent_id} {identity.began} {identity.story[: 2 * MARK_BYTES].hex()}")
    return keep(transcript.afresh(), others / beside, gate, store, others=others, vet=vet)


def mend(writer: ImageWriter) -> bool:
    """Rebuild from the kept source an image that is damaged, or of format 1. Whether it is sound in the end."""
    if not shelf.standing(writer.folder):
        return False
    table = writer.current.table if writer.current else None
    if table and not tables.is_sound(writer.folder, table.source):
        return False
    is_sound = table is not None and tables.is_sound(writer.folder, table.swap)
    if table and table.reader and is_sound:
        return True
    try:
        rebuild(writer)
    except GateError:
        raise
    except CdbshError:
        return is_sound
    return True


def _revised(
    writer: ImageWriter, old: Loaded, transcript: Transcript, new: Written, earlier: Table | None
) -> Written | None:
    """What the folder is to hold. None if the transcript is now another session's."""
    table, versions = old.table, list(old.table.earlier)
    if not new.grown.issuperset(original.name for original in table.originals):
        before, now = Identity.of(table), Identity.of(new.table)
        if not before.is_same_session(now):
            return None
        is_whole = False
        if tables.is_sound(writer.folder, table.source):
            new, is_whole = _with_what_was_cut(writer, table, transcript, new, earlier)
        kept = _as_written(writer.folder, table)
        if not is_whole and not (kept and holds_all(new, kept)):
            if kept and earlier and earlier.gate == new.table.gate and holds_all(kept, new):
                new = _from_place_of(kept, new.table)
            else:
                versions.append(old.checksum[: shelf.ID_LENGTH])
                names = ["table", "journal", table.swap.name, table.source.name]
                shelf.keep_copy(writer.folder, names, writer.folder.with_name(versions[-1]))
                new = writer.write(transcript.afresh())  # so that it holds nothing of the other version
    return new._replace(table=new.table._replace(earlier=versions))


def _with_what_was_cut(
    writer: ImageWriter, old: Table, transcript: Transcript, new: Written, earlier: Table | None
) -> tuple[Written, bool]:
    """For a file that is gone or only shorter, the kept one stands in. Also whether nothing kept is then missing."""
    doubted = [original for original in old.originals if original.name not in new.grown]
    with files.scratch_folder() as kept_folder, files.scratch_folder() as scratch:
        stand_ins, replaced, is_whole = {}, {}, True
        for original, kept in zip(doubted, archive.extract(writer.folder, old, kept_folder, doubted), strict=True):
            live = counterpart(original.name, original is old.originals[0], transcript.sources)
            change = change_of(kept, live)
            is_whole &= change != "rewritten"
            if change == "cut":
                stand_ins[original.name] = kept
                replaced[live.name if live else ""] = original.name
        if not stand_ins:
            return new, is_whole
        for name, source in transcript.sources.items():
            if name not in replaced:
                files.make_folder((scratch / name).parent)
                files.write(scratch / name, source.blocks(), durable=False)
        for name, kept in stand_ins.items():
            kept.replace(files.make_folder((scratch / name).parent) / kept.name)
        # The old main file may be one that took this transcript in, as when Codex goes on in another file.
        main = old.originals[0].name if old.originals[0].name in stand_ins else transcript.main.name
        if main not in stand_ins and transcript.main.name in replaced:
            main = replaced[transcript.main.name]
        whole = Transcript(scratch / main, origin=transcript.origin, stored=transcript.stored)
        with suppress(NotASessionError):
            filled = writer.write(whole, earlier=earlier, also=list(stand_ins))
            return _from_place_of(filled, new.table), is_whole
    return new, False


def _from_place_of(written: Written, live: Table) -> Written:
    """So that the transcript counts as read, although it is not what the image holds."""
    table = written.table._replace(
        origin=live.origin,
        stamps=live.stamps,
        stored_id=live.stored_id,
        stored_stamp=live.stored_stamp,
        title_apart=live.title_apart,
    )
    return written._replace(table=table)


def _as_written(folder: Path, table: Table) -> Written | None:
    try:
        return Written(table, Swap(table.store, tables.regular(folder / table.swap.name)))
    except CdbshError:
        return None
