"""Opening images to describe and index them, in whichever process they are given to."""

import copyreg
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from cdbsh.core.errors import DamageError, PluginError
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.image.format import table as tables
from cdbsh.image.opening import open_image
from cdbsh.library import shelf
from cdbsh.library.catalog.describing import Description, described, unopened
from cdbsh.library.catalog.shards import Indexed, ShardWriter


@cache
def _gate_named(*names: str) -> Chain:
    return Chain(names)


copyreg.pickle(Chain, lambda gate: (_gate_named, tuple(gate.names)))  # each worker makes its own, once


def describe_all(gate: Chain, jobs: Sequence[tuple[str, Indexed]]) -> list[Description]:
    with closing(ShardWriter()) as shard:
        return [_describe(image_id, indexed, shard, gate) for image_id, indexed in jobs]


def _describe(image_id: str, indexed: Indexed, shard: ShardWriter, gate: Chain) -> Description:
    folder = shelf.library() / image_id
    standing, state = shelf.standing(folder), known.state()
    try:
        if tables.header_of(folder / "table").version == 1:
            _upgrade(folder, gate)
            standing = shelf.standing(folder)
        image = open_image(folder, gate)
        return described(image, standing, state)._replace(indexed=shard.add(image, indexed))
    except (DamageError, PluginError):
        return unopened(folder, standing)


def _upgrade(folder: Path, gate: Chain) -> None:
    from cdbsh.image.ingest.writer import writing  # the readers are slow to import
    from cdbsh.library.shelf.keeping import mend

    with writing(folder, gate) as writer:
        mend(writer)
