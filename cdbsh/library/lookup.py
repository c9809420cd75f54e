"""The image of a transcript or of a session in the library, brought up to date first."""

from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.library.sync import keep_up


def open_session(name: str, gate: Chain, store: str | None) -> RawImage:

    if name == "last":
        keep_up(gate, store)
    with Catalog(gate) as catalog:
        listed = catalog.find(name)
    if listed.is_current:
        with suppress(CdbshError, OSError):  # whatever became of the transcript, the image remains
            return shelf.open_transcript(Path(listed.source), gate, store)
    return open_image(listed.folder, gate)
