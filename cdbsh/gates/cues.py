"""The pass that every page pays for: which rules and disguises have their marker on it.

It reads the markers from the generated index, so a rule's module is imported only for a page that needs it.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import re2

from cdbsh.gates import index
from cdbsh.gates.patterns import byte_options, folded

if TYPE_CHECKING:
    from cdbsh.gates.rule import Rule

BEYOND_ASCII = "beyond-ascii"  # the cue for a whole set of cues


class _CueSet:
    """RE2 builds its automaton as it reads, and a few small ones are built far sooner than one for all cues."""

    def __init__(self, cues: dict[str, tuple[str, ...]]) -> None:
        self._sources = tuple(cues)
        self._names = tuple(cues.values())

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet(byte_options())
        for source in self._sources:
            compiled.Add(source.encode())
        compiled.Compile()
        return compiled

    def found_in(self, text: bytes) -> list[str]:
        found = self._compiled.Match(text)
        return [name for position in found for name in self._names[position]] if found else []


_AS_WRITTEN = _CueSet(index.AS_WRITTEN)
_SHAPES = _CueSet(index.SHAPES)
_RARE_CHARACTERS = _CueSet(index.RARE_CHARACTERS)
_WORDS = _CueSet(index.WORDS)


def cues_in(text: bytes, phrases: bool) -> list[str]:
    """The rules and disguises worth trying on `text`, which must start with a line break."""
    found = _AS_WRITTEN.found_in(text) + _SHAPES.found_in(text)
    if BEYOND_ASCII in found:
        found.remove(BEYOND_ASCII)
        found += _RARE_CHARACTERS.found_in(text)
    if phrases:
        return found + _WORDS.found_in(folded(text))
    return found and [name for name in found if name not in index.INJECTION_RULES]


def rules_for(cues: Sequence[str]) -> Iterator["Rule"]:
    """In the order of the index, since of two findings with one span the first names it."""
    for modules in (index.CREDENTIAL_RULES, index.INJECTION_RULES):
        yield from (_load(module, name) for name, module in modules.items() if name in cues)


@cache
def _load(module: str, name: str) -> "Rule":
    rules: Sequence[Rule] = import_module(f"cdbsh.gates.{module}").RULES
    return next(rule for rule in rules if rule.name == name)
