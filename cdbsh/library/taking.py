"""What a sync does with each transcript, in whichever process it is given to."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from cdbsh.core.errors import CdbshError, GateError, NotASessionError
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.image.format.table import Table
from cdbsh.library import shelf
from cdbsh.library.catalog.describing import Description, described
from cdbsh.library.catalog.shards import Indexed, ShardWriter
from cdbsh.library.discovery import may_be_side_file
from cdbsh.library.forgetting import Forgotten
from cdbsh.library.shelf import places
from cdbsh.library.shelf.places import Location
from cdbsh.sources.transcript import Transcript
from cdbsh.system import files


class Intake(NamedTuple):
    place: Location
    image: str  # the one that holds the session, or is to
    indexed: Indexed


class Taken(NamedTuple):
    place: Location
    description: Description | None = None
    is_new: bool = False
    fault: str = ""
    refused: list[tuple[str, int, int]] | None = None  # if it holds no session to keep: how its files stood


class ForgottenError(Exception):
    def __init__(self, stamps: list[tuple[str, int, int]]) -> None:
        self.stamps = stamps


def take_all(gate: Chain, store: str, intakes: Sequence[Intake]) -> list[Taken]:
    forgotten = Forgotten()
    with closing(ShardWriter()) as shard:
        return [_attempt(intake, gate, store, forgotten, shard) for intake in intakes]


def _attempt(intake: Intake, gate: Chain, store: str, forgotten: Forgotten, shard: ShardWriter) -> Taken:
    place, stamp = intake.place, intake.place.stamp
    try:
        return _take(intake, gate, store, forgotten, shard)
    except ForgottenError as error:
        return Taken(place, refused=error.stamps)
    except NotASessionError as error:
        return Taken(place, fault=error.cause, refused=[stamp])
    except (GateError, sqlite3.Error):  # no file is to blame
        raise
    except Exception as error:
        return Taken(place, fault=explained(error, place.path))


def explained(error: Exception, path: str) -> str:
    if isinstance(error, CdbshError):
        return str(error) if path in str(error) else f"{path}: {error}"
    if isinstance(error, OSError):
        return files.explain(error)
    return f"{path}: internal error ({type(error).__name__}); please report it"


def _take(intake: Intake, gate: Chain, store: str, forgotten: Forgotten, shard: ShardWriter) -> Taken:
    from cdbsh.library.shelf.keeping import keep  # the writer is slow to import, and most syncs find nothing new

    state, library = known.state(), shelf.library()
    with places.opened(intake.place) as transcript:
        kept = keep(transcript, library / intake.image, gate, store, others=library, vet=partial(_vet, forgotten))
    image = kept.opened(gate)
    description = described(image, kept.standing, state)
    if kept.is_new and image.table.parent:
        # Its parent will most likely take it in. If not, catching up indexes it.
        return Taken(intake.place, description._replace(listed=description.listed._replace(standing="")), is_new=True)
    added = shard.add(image, intake.indexed if kept.folder.name == intake.image else Indexed())
    return Taken(intake.place, description._replace(indexed=added), is_new=kept.is_new)


def _vet(forgotten: Forgotten, transcript: Transcript, table: Table) -> None:
    if forgotten.covers(transcript, table):
        raise ForgottenError(table.stamps)
    if may_be_side_file(table.origin) and not any(page.kind in ("prompt", "call") for page in table.pages):
        raise NotASessionError(f"{table.origin}: a subagent that was asked nothing and did nothing")
