"""The images that cdbsh keeps for transcripts: `library/` for those that were synced, `attached/` for the rest."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.protocols import Gate
from cdbsh.image import cache
from cdbsh.image.format import table as tables
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.image.format.table import Table
from cdbsh.image.ingest.writer import ingest
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.system.home import home

ID_LENGTH = 12


def library() -> Path:
    return home() / "library"


def id_of(transcript: str | Path) -> str:
    """A session's id comes from its resolved path, so two files with one id of the agent's stay apart."""
    return files.checksum([os.fsencode(transcript)])[:ID_LENGTH]


def attached(session_id: str) -> Path:
    return home() / "attached" / session_id


def is_unchanged(origin: str | Path, stamps: Iterable[tuple[str, int, int]]) -> bool:
    folder = os.path.split(origin)[0]
    return all(Stamp.of(folder, stamp[0]) == tuple(stamp) for stamp in stamps)


def open_transcript(transcript: Path, gate: Gate, store: str | None = None) -> RawImage:
    """The image of a transcript, which is ingested only if it is new or has changed."""
    transcript = transcript.resolve() if transcript.is_file() else transcript.absolute()
    synced = library() / id_of(transcript)
    folder = synced if synced.is_dir() else attached(synced.name)
    try:
        image = open_image(folder, gate)
        if store in (None, image.table.store) and is_unchanged(transcript, image.table.stamps):
            return image
    except DamageError:
        pass
    update(transcript, folder, gate, store or DEFAULT_STORE)
    return open_image(folder, gate)


def update(transcript: Path, folder: Path, gate: Gate, store: str = DEFAULT_STORE) -> Table:
    """Ingest a transcript. If that would lose a page of the old image, the old image is kept under another id."""

    old = _loaded(folder)
    if old is None or _only_grew(transcript, old.table):
        return ingest(transcript, folder, gate, store)
    copy = folder.with_name(old.checksum[:ID_LENGTH])
    _keep_copy(folder, copy)
    try:
        return ingest(transcript, folder, gate, store)
    finally:
        new = _loaded(folder)
        if new and _blobs(old.table) <= _blobs(new.table):
            remove(copy)


def remove(folder: Path) -> None:
    """Delete an image with what was derived from it. It is hidden first, so that no half of it is ever listed."""

    cache.discard(folder)
    hidden = folder.with_name(f".{folder.name}")
    shutil.rmtree(hidden, ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder.rename(hidden))


def _loaded(folder: Path) -> tables.Loaded | None:
    try:
        return tables.load(folder / "table")
    except tables.VersionError:
        raise
    except DamageError:
        return None


def _blobs(table: Table) -> set[bytes]:
    return {blob for page in table.pages for blob in page.blobs}


def _only_grew(transcript: Path, table: Table) -> bool:
    for original in table.originals:
        file = transcript.parent / original.name
        if not file.is_file() or files.checksum(files.blocks(file, original.size)) != original.checksum:
            return False
    return True


def _keep_copy(folder: Path, copy: Path) -> None:

    with files.locked(folder):
        if not copy.exists():
            draft = copy.with_name(f".{copy.name}")
            shutil.copytree(folder, draft, ignore=shutil.ignore_patterns("lock", "*.tmp"), dirs_exist_ok=True)
            for file in draft.iterdir():
                files.flush_to_disk(file)
            draft.rename(copy)
