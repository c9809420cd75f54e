"""The images that cdbsh keeps for transcripts: `library/` for those that were synced, `attached/` for the rest."""

import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from cdbsh.gates import known
from cdbsh.image import cache
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.system.home import ATTACHED, LIBRARY, home
from cdbsh.text.encoding import encode

ID_LENGTH = 12


def library() -> Path:
    return home() / LIBRARY


def attached() -> Path:
    return home() / ATTACHED


def id_of(place: str | Path) -> str:
    """An image is named after the place where its session was first met, and keeps that name wherever it goes."""
    try:
        return files.checksum([os.fsencode(place)])[:ID_LENGTH]
    except UnicodeEncodeError:  # a store's own id for a session may hold anything
        return files.checksum([encode(str(place))])[:ID_LENGTH]


def ids_on(shelf: Path) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return [entry.name for entry in os.scandir(shelf) if len(entry.name) == ID_LENGTH and entry.name.isalnum()]
    return []


def standing(folder: str | Path) -> str:
    """Changes whenever the image or its journal does. Empty for a folder that holds no image."""
    table, journal = Stamp.of(folder, "table"), Stamp.of(folder, "journal")
    if table.size < 0 and journal.size < 0:
        return ""
    return f"{table.size} {table.modified} {journal.size} {journal.modified}"


def has_decisions(folder: str | Path) -> bool:
    return Stamp.of(folder, "journal").size > 0


def remove(folder: Path) -> None:
    """Delete an image with what was derived from it. It is hidden first, so that no half of it is ever listed."""
    cache.discard(folder)
    known.forget(folder.name)
    hidden = folder.with_name(f".{folder.name}")
    files.remove_tree(hidden)
    if folder.exists():
        files.remove_tree(folder.rename(hidden), must=True)


def adopt(image_id: str) -> None:
    """Move an image that was only attached into the library, with its journal."""
    folder, target = attached() / image_id, library() / image_id
    if standing(folder) and not standing(target):
        files.remove_tree(target)
        cache.discard(folder)
        with files.locked(folder):
            pass  # a shell may be writing it
        folder.rename(target)


def keep_copy(folder: Path, names: list[str], copy: Path) -> None:
    """Of these files of an image, whose lock the caller holds. The copy appears whole or not at all."""
    if not copy.exists():
        files.remove_tree(folder / "copy")
        draft = files.make_folder(folder / "copy")
        for name in names:
            if (folder / name).is_file():
                files.write(draft / name, files.blocks(folder / name, Stamp.of(folder, name).size))
        draft.rename(copy)


def sweep(known_images: Container[str] = ()) -> None:
    """Delete what killed processes left in the library: hidden halves, and folders that never became images."""
    for entry in [entry for entry in os.scandir(library()) if entry.name not in known_images]:
        is_hidden = entry.name.startswith(".") and len(entry.name) == ID_LENGTH + 1
        is_unfinished = len(entry.name) == ID_LENGTH and not standing(entry.path)
        if entry.is_dir() and (is_hidden or is_unfinished):
            files.remove_tree(Path(entry.path))
