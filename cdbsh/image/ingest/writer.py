"""Writing an image: data first, then the table, whose replacement is the one step that makes it current."""

import re
from contextlib import closing, suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError, LimitError, NotASessionError
from cdbsh.core.protocols import Gate, Reader
from cdbsh.image.format import table as tables
from cdbsh.image.format.archive import archive
from cdbsh.image.format.swap import DEFAULT_STORE, Swap, SwapWriter
from cdbsh.image.format.table import Part, Table
from cdbsh.image.ingest.builder import TableBuilder
from cdbsh.image.ingest.screening import Screening
from cdbsh.readers.detect import reader_for
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files

_OUR_FILE = re.compile(r"lock|(table|journal)(\.\d+\.tmp)?|(swap|source)\.(tmp|[0-9a-f]{16})")


def ingest(path: Path, folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Table:
    """Write the image of a transcript. An image that is there keeps its journal, and stays whole if this fails."""
    try:
        transcript = Transcript(path)
        agent, reader = reader_for(transcript.main)
        _refuse_strangers(folder)
        is_new = not folder.exists()
        with files.locked(files.make_folder(folder)):
            return _write_or_undo(transcript, agent, reader, folder, gate, store, is_new)
    except RecursionError:
        raise LimitError(f"{path}: a record is nested too deeply; the limit is some hundreds of levels") from None
    except OverflowError:
        raise LimitError(f"{path}: a count of tokens or lines does not fit in 64 bits") from None
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from None
    except NotASessionError as error:
        raise NotASessionError(f"{path}: {error.cause}", error.advice) from None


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


def _write_or_undo(
    transcript: Transcript, agent: str, reader: Reader, folder: Path, gate: Gate, store: str, is_new: bool
) -> Table:
    before = {file.name for file in folder.iterdir()}
    try:
        table = _write(transcript, agent, reader, folder, gate, store, replacing="table" in before)
    except BaseException as error:
        with suppress(CdbshError, OSError):  # an interrupt may come after the new table is in place
            current = tables.load(folder / "table").table
            before |= {"table", "journal", current.swap.name, current.source.name}
        _sweep(folder, keep=set() if is_new and "table" not in before else before)
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        if isinstance(error, OSError):
            error.filename = error.filename or str(folder)
        raise
    _sweep(folder, keep={"lock", "table", "journal", table.swap.name, table.source.name})
    return table


def _write(
    transcript: Transcript, agent: str, reader: Reader, folder: Path, gate: Gate, store: str, replacing: bool
) -> Table:
    screening = Screening(gate)
    files.create(folder / "swap.tmp").close()  # so that it is private, whichever store fills it
    with closing(SwapWriter(store, folder / "swap.tmp")) as swap:
        builder = TableBuilder(swap, screening.see)
        builder.add_all(reader.read(transcript))
    rows = builder.finish()
    if not rows.pages:
        raise NotASessionError(f"this {agent} file holds no messages")
    originals = archive(transcript.sources.values(), folder / "source.tmp")
    about = builder.about
    table = Table(
        id=about.id,
        agent=about.agent or agent,
        cwd=about.cwd,
        title=about.title,
        caveat=about.caveat,
        branch=about.branch,
        project=about.project,
        parent=about.parent,
        forked_from=about.forked_from,
        origin=str(transcript.path),
        stamps=list(transcript.stamps()),
        skipped=dict(builder.skipped),
        store=store,
        swap=_settle(folder / "swap.tmp", replacing),
        source=_settle(folder / "source.tmp", replacing),
        originals=originals,
        pages=rows.pages,
        turns=rows.turns,
        compactions=rows.compactions,
        threads=rows.threads,
        gate="",
        seals={},
    )
    table = screening.sealed(table, Swap(store, folder / table.swap.name))
    if not (folder / "journal").exists():
        files.create(folder / "journal").close()
    tables.save(table, folder / "table", durable=replacing)
    return table


def _settle(draft: Path, durable: bool) -> Part:
    """Name a file by its checksum, so that it never overwrites one that the old table still needs."""
    if durable:  # a first image that a power cut tears fails its checksums, and costs only another ingest
        files.flush_to_disk(draft)
    part = tables.describe_part(draft)
    return part._replace(name=draft.replace(draft.with_suffix(f".{part.checksum}")).name)


def _sweep(folder: Path, keep: set[str]) -> None:
    for file in folder.iterdir():
        if file.name not in keep and _OUR_FILE.fullmatch(file.name):
            with suppress(OSError):  # Windows keeps a file that a shell still holds
                file.unlink()
