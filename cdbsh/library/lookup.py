"""The image of a transcript or of a session in the library, brought up to date first."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import CdbshError, DamageError, GateError
from cdbsh.gates.chain import Chain
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.image.format.table import Table
from cdbsh.image.opening import open_image
from cdbsh.image.raw import RawImage
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog, glance
from cdbsh.library.shelf import places
from cdbsh.library.shelf.decisions import inherit
from cdbsh.library.shelf.identity import Identity
from cdbsh.library.shelf.places import Location
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files


def folder_named(name: str, gate: Chain) -> Path:
    if name in shelf.ids_on(shelf.attached()) and not shelf.standing(shelf.library() / name):
        return shelf.attached() / name  # an earlier version of a transcript that was never synced
    with Catalog(gate) as catalog:
        return catalog.find(name).folder


def open_session(name: str, gate: Chain, store: str | None) -> RawImage:
    if name == "last":
        from cdbsh.library.sync import keep_up  # the readers are slow to import

        keep_up(gate, store)
    return open_folder(folder_named(name, gate), gate, store)


def open_folder(folder: Path, gate: Chain, store: str | None) -> RawImage:
    """Whatever became of its transcript, the image remains."""
    image = open_image(folder, gate)
    try:
        if place := changed_place(image):
            with places.opened(place) as transcript:
                return _keep(transcript, folder, gate, store or image.table.store, only_there=True)
    except GateError:
        raise
    except (CdbshError, OSError):
        pass
    return image


def changed_place(image: RawImage) -> Location | None:
    """The image's transcript, if that has changed and is still this image's to follow."""
    place = Location.of(image.table)
    if not place.path or not Path(place.path).is_file():
        return None
    if place.stored.id:
        reader = places.reader_of_store(Path(place.path))
        stored = places.sessions_in(Path(place.path), reader) if reader else []
        place = next((one for one in stored if one.key == place.key), place)
    return None if _stands(place, image.table) or _folder_for(place) != image.folder else place


def open_transcript(target: str, gate: Chain, store: str | None = None) -> RawImage:
    """The image of a transcript, which is ingested only if it is new or has changed."""
    if places.is_pipe(Path(target)):
        with places.piped(Path(target)) as transcript:
            folder = shelf.attached() / shelf.id_of(files.checksum(transcript.main.blocks()))
            return _with_kins_decisions(_keep(transcript, folder, gate, store or DEFAULT_STORE))
    # Whether it is a store is asked second, since that imports every reader.
    if image := _if_current(Location(os.path.realpath(target)), gate, store):
        return _with_kins_decisions(image)
    place = places.named(target)
    if place.stored.id and (image := _if_current(place, gate, store)):
        return _with_kins_decisions(image)
    with places.opened(place) as transcript:
        return _with_kins_decisions(_keep(transcript, _folder_for(place), gate, store or DEFAULT_STORE))


def _if_current(place: Location, gate: Chain, store: str | None) -> RawImage | None:
    with suppress(DamageError):
        image = open_image(_folder_for(place), gate)
        if store in (None, image.table.store) and _stands(place, image.table):
            return image
    return None


def _stands(place: Location, table: Table) -> bool:
    return place.key == Location.of(table).key and place.stands_as(table.stamps, table.stored_stamp)


def _folder_for(place: Location) -> Path:
    image_id = shelf.id_of(place.key)
    with suppress(sqlite3.DatabaseError), glance() as database:
        if (seen := database.place(place.key)) and seen.image and not seen.is_part:
            image_id = seen.image
    synced = shelf.library() / image_id
    return synced if shelf.standing(synced) else shelf.attached() / shelf.id_of(place.key)


def _keep(transcript: Transcript, folder: Path, gate: Chain, store: str, *, only_there: bool = False) -> RawImage:
    from cdbsh.library.shelf.keeping import keep  # the writer is slow to import

    others = None if only_there else shelf.attached()
    return open_image(keep(transcript, folder, gate, store, others=others).folder, gate)


def _with_kins_decisions(image: RawImage) -> RawImage:
    """The catalog does this for the images of the library."""
    if image.folder.parent == shelf.attached():
        inherit(image.folder, Identity.of(image.table))
        image.refresh()
    return image


def other_versions(image: RawImage) -> list[str]:
    found = [name for name in image.table.earlier if shelf.standing(image.folder.with_name(name))]
    if image.folder.parent == shelf.library():
        with suppress(sqlite3.DatabaseError), glance() as database:
            found += database.versions_beside(image.folder.name)
    return list(dict.fromkeys(found))
