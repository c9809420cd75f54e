"""Writing an image: data first, then the table, whose replacement is the one step that makes it current."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError, DamageError, LimitError, NotASessionError
from cdbsh.core.protocols import Gate, KeepsTitlesApart
from cdbsh.image.format import table as tables
from cdbsh.image.format.archive import Archiver
from cdbsh.image.format.swap import DEFAULT_STORE, Swap, SwapWriter
from cdbsh.image.format.table import Loaded, Part, Table
from cdbsh.image.ingest.builder import TableBuilder
from cdbsh.image.ingest.screening import Screening
from cdbsh.image.ingest.tombstones import follow_tombstones
from cdbsh.readers.detect import reader_for, reader_named
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files
from cdbsh.text.encoding import encode

_OUR_FILE = re.compile(r"lock|(table|journal)(\.\d+\.tmp)?|(swap|source)\.(tmp|[0-9a-f]{16})")


class Written(NamedTuple):
    """An image whose swap and source are in its folder, and whose table is not yet."""

    table: Table
    swap: Swap
    grown: frozenset[str] = frozenset()  # the source files that start with all that the earlier table kept of them


def ingest(path: Path, folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Table:
    """Write the image of a transcript. An image that is there keeps its journal, and stays whole if this fails."""
    return ingest_transcript(Transcript(path), folder, gate, store)


def ingest_transcript(transcript: Transcript, folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Table:
    with writing(folder, gate, store) as writer:
        written = writer.write(transcript)
        writer.commit(written)
    return written.table


class ImageWriter:
    def __init__(self, folder: Path, gate: Gate, store: str) -> None:
        self.folder, self.gate, self.store = folder, gate, store
        self.current = _loaded(folder)
        self.is_empty = not (folder / "table").exists()

    def write(self, transcript: Transcript, *, earlier: Table | None = None, also: Sequence[str] = ()) -> Written:
        """What `earlier`, a sound table of this folder by this user, holds is not stored or screened again.

        The files `also` are kept whether or not the reader asks for them.
        """
        name = transcript.origin or "the input"
        try:
            return self._write(transcript, earlier, also)
        except RecursionError:
            raise LimitError(f"{name}: a record is nested too deeply; the limit is some hundreds of levels") from None
        except OverflowError:
            raise LimitError(f"{name}: a count of tokens or lines does not fit in 64 bits") from None
        except LimitError as error:
            raise LimitError(f"{name}: {error}") from None
        except NotASessionError as error:
            raise NotASessionError(f"{name}: {error.cause}", error.advice) from None

    def commit(self, written: Written) -> Loaded:
        journal = self.folder / "journal"
        if self.current and journal.exists():
            follow_tombstones(self.folder, self.current.table, written.table, written.swap)
        elif self.is_empty and not journal.exists():  # a journal that went missing is damage, and stays so
            files.create(journal).close()
        try:
            checksum = tables.save(written.table, self.folder / "table", durable=not self.is_empty)
        except OverflowError:
            raise LimitError(f"{written.table.origin}: a count of tokens or lines does not fit in 64 bits") from None
        self.current, self.is_empty = Loaded(written.table, checksum, ours=True), False
        return self.current

    def _write(self, transcript: Transcript, earlier: Table | None, also: Sequence[str]) -> Written:
        reader_name, reader = reader_for(transcript.main)
        screening = Screening(self.gate, earlier)
        earlier_swap = self.folder / earlier.swap.name if earlier and earlier.store == self.store else None
        files.create(self.folder / "swap.tmp").close()  # so that it is private, whichever store fills it
        with closing(SwapWriter(self.store, self.folder / "swap.tmp", earlier_swap)) as blobs:
            builder = TableBuilder(blobs, screening.see)
            builder.add_all(reader.read(transcript))
        rows, about = builder.finish(), builder.about
        if not rows.pages:
            raise NotASessionError(f"this {reader_name} file holds no messages")
        for name in also:
            transcript.side(name)
        archiver = self._archive(transcript, earlier)
        title = title_apart(reader_name, transcript.origin, about.id)
        table = Table(
            id=about.id,
            agent=about.agent or reader_name,
            cwd=about.cwd,
            title=title or about.title,
            caveat=about.caveat,
            branch=about.branch,
            project=about.project,
            parent=about.parent,
            forked_from=about.forked_from,
            reader=reader_name,
            origin=transcript.origin,
            stamps=list(transcript.stamps()),
            stored_id=transcript.stored.id,
            stored_stamp=transcript.stored.stamp,
            title_apart=title_mark(title),
            skipped=dict(builder.skipped),
            store=self.store,
            swap=self._settle("swap.tmp"),
            source=self._settle("source.tmp"),
            originals=archiver.originals,
            pages=rows.pages,
            turns=rows.turns,
            compactions=rows.compactions,
            threads=rows.threads,
            gate="",
            seals={},
        )
        swap = Swap(self.store, self.folder / table.swap.name, blobs.in_hand)
        return Written(screening.sealed(table, swap), swap, frozenset(archiver.grown))

    def _archive(self, transcript: Transcript, earlier: Table | None) -> Archiver:
        with files.create(self.folder / "source.tmp") as output:
            archiver = Archiver(output, self.folder, earlier)
            for source in transcript.sources.values():
                archiver.add(source)
            archiver.finish(transcript.origin, transcript.stored.id)
        return archiver

    def _settle(self, name: str) -> Part:
        """Name a file by its checksum, so that it never overwrites one that the old table still needs."""
        draft = self.folder / name
        if not self.is_empty:  # a first image that a power cut tears fails its checksums, and costs only another ingest
            files.flush_to_disk(draft)
        part = tables.describe_part(draft)
        return part._replace(name=draft.replace(draft.with_suffix(f".{part.checksum}")).name)


def title_apart(reader_name: str, origin: str, session_id: str) -> str:
    reader = reader_named(reader_name)
    return reader.title_of(Path(origin), session_id) if origin and isinstance(reader, KeepsTitlesApart) else ""


def title_mark(title: str) -> str:
    return files.checksum([encode(title)]) if title else ""


@contextmanager
def writing(folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Iterator[ImageWriter]:
    """Holds the image's lock. However it ends, the files that no table needs are deleted."""
    _refuse_strangers(folder)
    is_new = not folder.exists()
    with files.locked(files.make_folder(folder)):
        writer, before = ImageWriter(folder, gate, store), {file.name for file in folder.iterdir()}
        try:
            yield writer
        except BaseException as error:
            writer.current = _loaded(folder)  # an interrupt may come after the new table is in place
            if isinstance(error, OSError):
                error.filename = error.filename or str(folder)
            raise
        finally:
            if writer.current:
                table = writer.current.table
                _sweep(folder, keep={"lock", "table", "journal", table.swap.name, table.source.name})
            elif is_new and "table" not in before:
                _sweep(folder, keep=set())
                with suppress(OSError):
                    folder.rmdir()
            else:
                _sweep(folder, keep=before)


def _loaded(folder: Path) -> Loaded | None:
    try:
        return tables.load(folder / "table")
    except tables.VersionError:
        raise
    except DamageError:
        return None


def _refuse_strangers(folder: Path) -> None:
    """Only an image, an empty folder, or what a killed ingest left may be written over."""
    if not folder.exists():
        return
    if folder.is_dir():
        table = folder / "table"
        if table.is_file() and next(files.blocks(table, len(tables.MAGIC)), b"") == tables.MAGIC:
            return
        names = {file.name for file in folder.iterdir()}
        if not names or ("lock" in names and all(map(_OUR_FILE.fullmatch, names))):
            return
    raise CdbshError(f"{folder} exists and is not an image; choose a new or empty folder")


def _sweep(folder: Path, keep: set[str]) -> None:
    for file in folder.iterdir():
        if file.name not in keep and _OUR_FILE.fullmatch(file.name):
            with suppress(OSError):  # Windows keeps a file that a shell still holds
                file.unlink()
