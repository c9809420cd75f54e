"""Where an image holds the values that are known from elsewhere, and which images teach theirs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgpack

from cdbsh.core.verdict import Seal, seals_from
from cdbsh.gates import known
from cdbsh.gates.masking import covers
from cdbsh.gates.tracing.exact_values import ExactValues
from cdbsh.image import cache, words
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.system import files
from cdbsh.system.home import home
from cdbsh.text.spans import merged


class KnownPlaces(NamedTuple):
    seals: dict[int, list[Seal]]  # beyond the table's own
    in_words: bool  # whether the table's words hold any


def teaches(folder: Path) -> bool:
    """Only the images that cdbsh keeps for this user's transcripts: any other may be a stranger's."""
    return folder.parent in (home() / "library", home() / "attached")


def known_places(folder: Path, table: Table, swap: Swap, state: str) -> KnownPlaces:
    """One pass over the bodies, cached until `state` changes, which covers the table and the values."""
    file = cache.file_for(folder, "known", files.checksum([state.encode()]))
    with suppress(OSError, TypeError, ValueError):
        rows, in_words = msgpack.unpackb(file.read_bytes(), use_list=False)
        return KnownPlaces({number: [Seal(*seal) for seal in seals] for number, seals in rows}, in_words)
    values = known.search()
    if not values:
        return KnownPlaces(seals={}, in_words=False)
    places = KnownPlaces(
        seals=dict(_seals(table, swap, values)), in_words=any(values.find(words.as_one_text(words.words_of(table))))
    )
    with suppress(OSError):
        cache.make_room(file)
        files.write(file, msgpack.packb([list(places.seals.items()), places.in_words]), durable=False)
    return places


def _seals(table: Table, swap: Swap, values: ExactValues[str]) -> Iterator[tuple[int, list[Seal]]]:
    digests = dict.fromkeys(page.digest for page in table.pages)
    found = {digest: known.findings(values, swap.get(digest)) for digest in digests}
    for page in table.pages:
        if findings := found[page.digest]:
            # What the session's own seals cover is left to them, so that a waiver there still counts.
            own = merged(span for seal in table.seals.get(page.number, ()) for span in seal.spans)
            beyond = [one for one in findings if one.rule == known.NAMED or not covers(own, one.start, one.end)]
            if beyond:
                yield page.number, seals_from((page.number, one) for one in beyond)
