"""Which images need no second look when the values that are masked everywhere change."""

import re
from collections.abc import Mapping
from itertools import compress

from cdbsh.gates import known
from cdbsh.library.catalog import shards
from cdbsh.library.catalog.database import CatalogDatabase
from cdbsh.library.catalog.shards import ShardError
from cdbsh.library.listing import Listed
from cdbsh.system.workers import core_count
from cdbsh.text.encoding import encode
from cdbsh.text.words import without_escapes


def untouched_by_known_values(database: CatalogDatabase, images: Mapping[str, Listed]) -> list[Listed]:
    """The rows, marked as current, that mask nothing and whose words have no trace of today's values."""
    state = known.state()
    doubted = [one for one in images.values() if one.pages and one.known != state and not one.sealed]
    if not doubted:
        return []
    values, traces = known.search(), set(map(_trace_of, known.values()))
    shards_of = {one.id: database.shards_of(one.id) for one in doubted}
    suspect = _suspects(sorted(set().union(*shards_of.values())), traces)
    return [
        one._replace(known=state)
        for one in doubted
        if suspect.isdisjoint(shards_of[one.id])
        and not any(values.find(encode(" ".join([one.title, one.project, one.branch, one.agent_id]))))
    ]


def _trace_of(value: bytes) -> bytes:
    """What some word of the index must contain, if a page has the value. A backslash may take a word's first letter."""
    words: list[bytes] = re.findall(rb"[a-z0-9]+", without_escapes(value).lower())
    return max(words, key=len, default=b"")[1:]


def _suspects(names: list[str], traces: set[bytes]) -> set[str]:
    """SQLite lets other threads run while it lists a shard's words."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    with ThreadPoolExecutor(core_count()) as pool:
        return set(compress(names, pool.map(lambda shard: _may_hold(shard, traces), names)))


def _may_hold(shard: str, traces: set[bytes]) -> bool:
    try:
        words = shards.vocabulary(shard)
    except ShardError:
        return True
    return any(trace in words for trace in traces)
