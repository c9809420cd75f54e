"""What `attach` can be given: an image folder, a transcript, the start of a session's id, or `last`."""

from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Gate
from cdbsh.image.opening import open_image
from cdbsh.image.pager import Image


def open_target(target: str, gate: Gate, store: str | None = None) -> Image:
    path = Path(target)
    if path.is_dir():
        return open_image(image_folder(path), gate)
    from cdbsh.library import shelf

    if path.exists() or not target.replace("-", "").replace("_", "").isalnum():
        return shelf.open_transcript(path, gate, store)
    from cdbsh.library.catalog import Catalog

    return Catalog(gate).open(target)


def image_folder(path: Path) -> Path:
    if not any(file.name.startswith(("table", "swap.", "source.")) for file in path.iterdir()):
        raise CdbshError(f"{path} is not an image; name a transcript, or add its sessions with `cdbsh sync {path}`")
    return path
