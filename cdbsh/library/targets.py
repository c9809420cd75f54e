"""What `attach` can be given: an image folder, a transcript, the start of a session's id, or `last`."""

from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage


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


def is_session_name(target: str) -> bool:
    return not target or (target.replace("-", "").replace("_", "").isalnum() and not Path(target).exists())


def image_folder(path: Path) -> Path:
    if path.is_file():
        raise CdbshError(f"{path} is a file, and an image is a folder; `cdbsh ingest` makes one from a transcript")
    if not any(file.name.startswith(("table", "swap.", "source.")) for file in path.iterdir()):
        raise CdbshError(f"{path} is not an image; name a transcript, or add its sessions with `cdbsh sync {path}`")
    return path
