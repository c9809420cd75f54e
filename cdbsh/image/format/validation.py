"""Checking a table that someone else wrote, so that nothing later has to distrust its shape."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from cdbsh.core.verdict import is_rule_name
from cdbsh.image.format.table import Table

_PART_NAME = re.compile(r"(swap|source)\.[0-9a-f]{16}")


def validated(fields: Mapping[str, Any]) -> Table:
    """Raises LookupError, TypeError or ValueError."""
    unchecked = Table(**{name: fields[name] for name in Table._fields if name in fields})
    table = msgspec.convert(tuple(unchecked), Table, builtin_types=[bytes])
    if not (_has_sound_numbers(table) and _has_sound_names(table)):
        raise ValueError("a field is out of range")
    return table


def _has_sound_numbers(table: Table) -> bool:
    numbers = range(len(table.pages))
    references = [
        *(page.partner for page in table.pages),
        *(turn.page for turn in table.turns),
        *(compaction.page for compaction in table.compactions),
        *(page for row in table.compactions for page in (*row.kept, *(row.trimmed or ()))),
        *(thread.call for thread in table.threads),
        *table.seals,
        *(seal.origin for seals in table.seals.values() for seal in seals),
    ]
    return (
        bool(table.pages and table.originals)
        and [page.number for page in table.pages] == list(numbers)
        and all(page.size >= 0 and page.preamble >= 0 for page in table.pages)
        and all(table.seals.values())
        and all(original.offset >= 0 for original in table.originals)
        and all(number is None or number in numbers for number in references)
    )


def _has_sound_names(table: Table) -> bool:
    """These are used in paths, or shown without passing the gate."""
    return (
        is_rule_name(table.store)
        and all(name.isalnum() for name in table.earlier)
        and all(_PART_NAME.fullmatch(part.name) for part in (table.swap, table.source))
        and all(is_rule_name(seal.rule) for seals in table.seals.values() for seal in seals)
    )
