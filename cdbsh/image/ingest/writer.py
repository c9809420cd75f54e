"""Writing an image: data first, then the table, whose replacement is the one step that makes it current."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import DamageError, LimitError, NotASessionError
from cdbsh.core.protocols import Gate, Reader
from cdbsh.image.format import table as tables
from cdbsh.image.format.archive import Archiver
from cdbsh.image.format.swap import DEFAULT_STORE, Swap, SwapWriter
from cdbsh.image.format.table import Loaded, Original, Part, Table
from cdbsh.image.ingest.bookmark import Pause, read_on
from cdbsh.image.ingest.builder import TableBuilder
from cdbsh.image.ingest.draft import TableDraft, Timeline
from cdbsh.image.ingest.folder import refuse_strangers, sweep
from cdbsh.image.ingest.screening import Screening
from cdbsh.image.ingest.titles import title_apart, title_mark
from cdbsh.image.ingest.tombstones import follow_tombstones
from cdbsh.readers.detect import reader_for
from cdbsh.sources.reading import ReadsOn
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files

BOOKMARK_BYTES = 2 << 20  # a smaller file is read again in less time than the program takes to start
_OVERFLOW = "a count of tokens or lines does not fit in 64 bits"


class Written(NamedTuple):
    """An image whose swap and source are in its folder, and whose table is not yet."""

    table: Table
    swap: Swap
    grown: frozenset[str] = frozenset()  # the source files that start with all that the earlier table kept of them
    pause: Pause | None = None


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

    def write(
        self, transcript: Transcript, *, earlier: Table | None = None, also: Sequence[str] = (), may_grow: bool = False
    ) -> Written:
        """What `earlier`, a sound table of this folder by this user, holds is not stored or screened again.

        The files `also` are kept whether or not the reader asks for them. If the session `may_grow`, a bookmark
        is left for the next write, and the one that is there is used.
        """
        name = transcript.origin or "the input"
        try:
            return self._write(transcript, earlier, also, may_grow)
        except RecursionError:
            raise LimitError(f"{name}: a record is nested too deeply; the limit is some hundreds of levels") from None
        except OverflowError:
            raise LimitError(f"{name}: {_OVERFLOW}") from None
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
        (self.folder / "bookmark").unlink(missing_ok=True)
        try:
            checksum = tables.save(written.table, self.folder / "table", durable=not self.is_empty)
        except OverflowError:
            raise LimitError(f"{written.table.origin}: {_OVERFLOW}") from None
        self.current, self.is_empty = Loaded(written.table, checksum, ours=True), False
        if written.pause:
            written.pause.save(self.folder, self.current)
        return self.current

    def _write(self, transcript: Transcript, earlier: Table | None, also: Sequence[str], may_grow: bool) -> Written:
        reader_name, reader = reader_for(transcript.main)
        screening = Screening(self.gate, earlier)
        earlier_swap = self.folder / earlier.swap.name if earlier and earlier.store == self.store else None
        files.create(self.folder / "swap.tmp").close()  # so that it is private, whichever store fills it
        with (
            closing(SwapWriter(self.store, self.folder / "swap.tmp", earlier_swap)) as blobs,
            files.create(self.folder / "source.tmp") as output,
        ):
            archiver = Archiver(output, self.folder, earlier)
            archiver.add(transcript.main)  # first, since that tells whether it only grew
            has_grown = bool(earlier and earlier.reader == reader_name and earlier.originals[0].name in archiver.grown)
            builder = TableBuilder(blobs, screening.see)
            goes_on = has_grown and blobs.holds_earlier
            pause = self._read(reader, transcript, builder, may_grow=may_grow, goes_on=goes_on)
            if not builder.draft.pages:
                raise NotASessionError(f"this {reader_name} file holds no messages")
            for name in also:
                transcript.side(name)
            for source in list(transcript.sources.values())[1:]:
                archiver.add(source)
            originals = archiver.finish(transcript.origin, transcript.stored.id)
        table = self._table(transcript, reader_name, builder.draft, originals)
        swap = Swap(self.store, self.folder / table.swap.name, blobs.in_hand)
        return Written(screening.sealed(table, swap), swap, frozenset(archiver.grown), pause)

    def _read(
        self, reader: Reader, transcript: Transcript, builder: TableBuilder, *, may_grow: bool, goes_on: bool
    ) -> Pause | None:
        main = transcript.main
        if may_grow and main.stamp.size >= BOOKMARK_BYTES and isinstance(reader, ReadsOn) and not main.is_packed:
            return read_on(reader, transcript, builder, self.folder, self.current if goes_on else None)
        builder.add_all(reader.read(transcript))
        return None

    def _table(self, transcript: Transcript, reader_name: str, draft: TableDraft, originals: list[Original]) -> Table:
        """As yet with no seals."""
        timeline, about = Timeline(draft), draft.about
        title = title_apart(reader_name, transcript.origin, about.id)
        return Table(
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
            skipped=draft.skipped,
            store=self.store,
            swap=self._settle("swap.tmp"),
            source=self._settle("source.tmp"),
            originals=originals,
            pages=timeline.pages(),
            turns=timeline.turns(),
            compactions=timeline.compactions(),
            threads=timeline.threads(),
            gate="",
            seals={},
        )

    def _settle(self, name: str) -> Part:
        """Name a file by its checksum, so that it never overwrites one that the old table still needs."""
        draft = self.folder / name
        if not self.is_empty:  # a first image that a power cut tears fails its checksums, and costs only another ingest
            files.flush_to_disk(draft)
        part = tables.describe_part(draft)
        return part._replace(name=draft.replace(draft.with_suffix(f".{part.checksum}")).name)


@contextmanager
def writing(folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Iterator[ImageWriter]:
    """Holds the image's lock. However it ends, the files that no table needs are deleted."""
    refuse_strangers(folder)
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
                sweep(folder, keep={"lock", "table", "journal", "bookmark", table.swap.name, table.source.name})
            elif is_new and "table" not in before:
                sweep(folder, keep=set())
                with suppress(OSError):
                    folder.rmdir()
            else:
                sweep(folder, keep=before)


def _loaded(folder: Path) -> Loaded | None:
    try:
        return tables.load(folder / "table")
    except tables.VersionError:
        raise
    except DamageError:
        return None
