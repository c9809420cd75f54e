"""What `attach` can be given: an image folder, a transcript, the start of a session's id, or `last`."""

from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.format import table as tables
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.system import files
from cdbsh.system.home import home


def open_target(target: str, gate: Chain, store: str | None = None) -> RawImage:
    if "\0" in target:
        raise CdbshError("a target's name cannot hold a NUL; check what was pasted")
    path = Path(target)
    if target and path.is_dir():
        return open_image(image_folder(path), gate)

    # The library, with the readers and the writer behind it, takes as long to import as a command takes to run.
    from cdbsh.library import lookup, shelf

    return (
        lookup.open_session(target, gate, store)
        if is_session_name(target)
        else shelf.open_transcript(path, gate, store)
    )


def is_stale(image: RawImage) -> bool:
    """Whether the image was moved or written again since it was opened, or its transcript has changed."""
    if tables.checksum_of(image.folder / "table") != image.checksum:
        return True
    return _follows_transcript(image) and not files.is_unchanged(image.table.origin, image.table.stamps)


def reopened(image: RawImage, gate: Chain, store: str | None = None) -> RawImage:
    """The same session as it now stands. Pages are renumbered if a subagent's come in among them."""
    return open_target(image.table.origin if _follows_transcript(image) else str(image.folder), gate, store)


def _follows_transcript(image: RawImage) -> bool:
    return image.folder.parent.parent == home() and Path(image.table.origin).is_file()


def is_session_name(target: str) -> bool:
    return not target or (target.replace("-", "").replace("_", "").isalnum() and not Path(target).exists())


def image_folder(path: Path) -> Path:
    if path.is_file():
        raise CdbshError(f"{path} is a file, and an image is a folder; `cdbsh ingest` makes one from a transcript")
    if not any(file.name.startswith(("table", "swap.", "source.")) for file in path.iterdir()):
        raise CdbshError(f"{path} is not an image; name a transcript, or add its sessions with `cdbsh sync {path}`")
    return path
