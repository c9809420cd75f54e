"""Which files of a folder a writer may replace or delete."""

import re
from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.image.format import table as tables
from cdbsh.system import files

_OUR_FILE = re.compile(r"lock|(table|journal|bookmark)(\.\d+\.tmp)?|(swap|source)\.(tmp|[0-9a-f]{16})")


def refuse_strangers(folder: Path) -> None:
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


def sweep(folder: Path, keep: set[str]) -> None:
    for file in folder.iterdir():
        if file.name not in keep and _OUR_FILE.fullmatch(file.name):
            with suppress(OSError):  # Windows keeps a file that a shell still holds
                file.unlink()
