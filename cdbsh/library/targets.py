"""What `attach` can be given: an image folder, a transcript, the start of a session's id, or `last`."""

from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.sync import keep_up


def open_target(target: str, gate: Chain, store: str | None = None) -> RawImage:
    if "\0" in target:
        raise CdbshError("a target's name cannot hold a NUL; check what was pasted")
    path = Path(target)
    if target and path.is_dir():
        return open_image(image_folder(path), gate)

    if not is_session_name(target):
        return shelf.open_transcript(path, gate, store)

    if target == "last":
        keep_up(gate, store)
    with Catalog(gate) as catalog:
        listed = catalog.find(target)
    if listed.is_current:
        with suppress(CdbshError, OSError):  # whatever became of the transcript, the image remains
            return shelf.open_transcript(Path(listed.source), gate, store)
    return open_image(listed.folder, gate)


def is_session_name(target: str) -> bool:
    return not target or (target.replace("-", "").replace("_", "").isalnum() and not Path(target).exists())


def image_folder(path: Path) -> Path:
    if path.is_file():
        raise CdbshError(f"{path} is a file, and an image is a folder; `cdbsh ingest` makes one from a transcript")
    if not any(file.name.startswith(("table", "swap.", "source.")) for file in path.iterdir()):
        raise CdbshError(f"{path} is not an image; name a transcript, or add its sessions with `cdbsh sync {path}`")
    return path
