"""Where an image holds the values that are known from elsewhere, and which images teach theirs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgpack

from cdbsh.core.verdict import Finding, Seal, seals_from
from cdbsh.gates import known
from cdbsh.gates.masking import covers
from cdbsh.image import cache, words
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.system import files
from cdbsh.text.spans import merged


class KnownPlaces(NamedTuple):
    seals: dict[int, list[Seal]]  # beyond the table's own
    in_words: bool  # whether the table's words hold any


def known_places(folder: Path, table: Table, swap: Swap, *, table_state: str, values_state: str) -> KnownPlaces:
    """One pass over the bodies, cached until the values change. When the session grows, its new bodies are read."""
    file = cache.file_for(folder, "known", files.checksum([values_state.encode()]))
    clean: Sequence[bytes] = ()
    with suppress(OSError, TypeError, ValueError):
        cached_state, rows, in_words, clean = msgpack.unpackb(file.read_bytes(), use_list=False)
        if cached_state == table_state:
            return KnownPlaces({number: [Seal(*seal) for seal in seals] for number, seals in rows}, in_words)
    values = known.search()
    if not values:
        return KnownPlaces(seals={}, in_words=False)
    found: dict[bytes, list[Finding]] = {digest: [] for digest in clean}
    for page in table.pages:
        if page.digest not in found:
            found[page.digest] = known.findings(values, swap.get(page.digest))
    places = KnownPlaces(
        seals=dict(_seals(table, found)), in_words=any(values.find(words.as_one_text(words.words_of(table))))
    )
    clean = [digest for digest, findings in found.items() if not findings]
    cache.keep(file, msgpack.packb([table_state, [*places.seals.items()], places.in_words, clean]))
    return places


def _seals(table: Table, found: Mapping[bytes, list[Finding]]) -> Iterator[tuple[int, list[Seal]]]:
    for page in table.pages:
        if findings := found[page.digest]:
            # What the session's own seals cover is left to them, so that a waiver there still counts.
            own = merged(span for seal in table.seals.get(page.number, ()) for span in seal.spans)
            beyond = [one for one in findings if one.rule == known.NAMED or not covers(own, one.start, one.end)]
            if beyond:
                yield page.number, seals_from((page.number, one) for one in beyond)
