"""Files that are derived from an image, kept in the user's own folder. Any of them can be deleted at any time."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cdbsh.core.pages import Page
from cdbsh.system import files
from cdbsh.system.home import home, paged_out, shared_cache


def folder_for(image_folder: Path) -> Path:
    return home() / "cache" / files.checksum([os.fsencode(image_folder.resolve())])


def file_for(image_folder: Path, kind: str, state: str) -> Path:
    """Where the file of this kind goes, for the image as it is in this state."""
    return folder_for(image_folder) / f"{kind}.{state[:32]}"


def keep(file: Path, content: bytes) -> None:
    """A cache that cannot be written costs only time."""
    with suppress(OSError):
        make_room(file)
        files.write(file, content, durable=False)


def make_room(file: Path) -> None:
    """Delete those of its kind from earlier states, which may hold what has been sealed since."""
    for earlier in files.make_folder(file.parent).glob(f"{file.stem}.*"):
        if earlier.name.startswith(file.name):
            continue
        if earlier.is_dir():
            files.remove_tree(earlier)
        else:
            earlier.unlink(missing_ok=True)


def discard(image_folder: Path) -> None:
    files.remove_tree(folder_for(image_folder))


def discard_paged_out(pages: Iterable[Page]) -> None:
    for page in pages:
        paged_out(page.digest.hex()).unlink(missing_ok=True)


def discard_shared() -> None:
    """Delete what rankers cached by content, since it cannot be told which session it came from."""
    files.remove_tree(shared_cache())
