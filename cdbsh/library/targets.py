"""What `attach` can be given: an image folder, a transcript, a store, a pipe, the start of a session's id, or `last`.

The rest of the library is imported only when it is needed, since that takes as long as a command takes to run.
"""

import os
from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.format import table as tables
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.system.home import LIBRARY, home, is_shelved


def open_target(target: str, gate: Chain, store: str | None = None) -> RawImage:
    if "\0" in target:
        raise CdbshError("a target's name cannot hold a NUL; check what was pasted")
    is_folder = bool(target) and Path(target).is_dir()
    if is_folder and _holds_image(Path(target)):
        return open_image(Path(target), gate)
    from cdbsh.library import lookup
    from cdbsh.library.shelf.places import store_file_of

    if is_folder and not store_file_of(Path(target)):
        raise _not_an_image(Path(target))
    opener = lookup.open_session if is_session_name(target) else lookup.open_transcript
    return opener(target, gate, store)


def folder_of(target: str, gate: Chain) -> Path:
    """That of an image, or of a session in the library, which need not be sound."""
    from cdbsh.library import lookup

    return lookup.folder_named(target, gate) if is_session_name(target) else image_folder(Path(target))


def is_stale(image: RawImage) -> bool:
    """Whether the image was moved or written again since it was opened, or its transcript has changed."""
    if tables.header_of(image.folder / "table").checksum != image.checksum:
        return True
    if not is_shelved(image.folder) or not _may_have_changed(image):
        return False
    from cdbsh.library import lookup

    with suppress(CdbshError, OSError):  # a store that cannot be read now
        return lookup.changed_place(image) is not None
    return False


def reopened(image: RawImage, gate: Chain, store: str | None = None) -> RawImage:
    """The same session as it now stands. Pages are renumbered if a subagent's come in among them."""
    if not is_shelved(image.folder):
        return open_image(image.folder, gate)
    from cdbsh.library import lookup

    for folder in (image.folder, home() / LIBRARY / image.folder.name):  # a sync moves what was only attached
        if folder.is_dir():
            return lookup.open_folder(folder, gate, store)
    raise CdbshError("this session has been forgotten; `attach` another")


def other_versions(image: RawImage) -> list[str]:
    """The ids under which `attach` finds the other versions of a session whose transcript was rewritten."""
    if not is_shelved(image.folder):
        return []
    from cdbsh.library import lookup

    return lookup.other_versions(image)


def _may_have_changed(image: RawImage) -> bool:
    table = image.table
    if not table.stored_id:
        return not files.is_unchanged(table.origin, table.stamps)
    folder, name = os.path.split(table.origin)
    written = max(Stamp.of(folder, file).modified for file in (name, f"{name}-wal"))
    return written > Stamp.of(image.folder, "table").modified


def is_session_name(target: str) -> bool:
    return not target or (target.replace("-", "").replace("_", "").isalnum() and not os.path.lexists(target))


def image_folder(path: Path) -> Path:
    if path.is_file():
        raise CdbshError(f"{path} is a file, and an image is a folder; `cdbsh ingest` makes one from a transcript")
    if not _holds_image(path):
        raise _not_an_image(path)
    return path


def _holds_image(folder: Path) -> bool:
    return any(file.name.startswith(("table", "swap.", "source.")) for file in folder.iterdir())


def _not_an_image(folder: Path) -> CdbshError:
    return CdbshError(f"{folder} is not an image; name a transcript, or add its sessions with `cdbsh sync {folder}`")
