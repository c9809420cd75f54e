"""The values that are masked in every session: those that one session showed to be credentials, and the person's.

Each source has one file, named `SOURCE.STATE`, so that a listing tells whether anything has changed.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cdbsh.core.errors import GateError
from cdbsh.core.verdict import Finding
from cdbsh.gates.tracing.exact_values import ExactValues, encodings
from cdbsh.system import files, home

LEARNT = "known-value"  # the names of the two rules
NAMED = "masked-by-you"

_PERSON = "+person"
_SHORTEST_ENCODED = 8  # the encodings of a shorter value turn up by chance
# No encryption: it keeps an agent that greps or prints the folder from reading every secret at once.
_SCRAMBLE = bytes(byte ^ 0xA5 for byte in range(256))


def state() -> str:
    """Changes whenever the values do. Empty if there are none."""
    names = _names()
    return files.checksum(f"{name}/".encode() for name in names) if names else ""


def search() -> ExactValues[str]:
    """For today's values, each labelled with its rule."""
    return _search(_folder(), _names())


def values() -> list[bytes]:
    """In each of their spellings, so that an index can be asked which sessions may hold them."""
    return list(search())


def findings(wanted: ExactValues[str], body: bytes) -> list[Finding]:
    return [Finding(reason="credential", rule=rule, start=start, end=end) for rule, start, end in wanted.find(body)]


def learn(source: str, its_state: str, values: Callable[[], Iterable[bytes]]) -> None:
    """Replace what a source taught, unless it was in this state then. An empty state teaches nothing."""
    name = f"{source}.{its_state}"
    earlier = [other for other in _names() if other.rpartition(".")[0] == source]
    if its_state and name not in earlier:
        _write(name, values())
    _remove(other for other in earlier if other != name)


def forget(session: str) -> None:
    """Drop all that a session taught: as the source `SESSION`, or as `SESSION+PART`."""
    _remove(name for name in _names() if name.rpartition(".")[0].partition("+")[0] == session)


def add_named(value: bytes) -> None:
    _write(_name_for(value), [value])


def remove_named(value: bytes) -> bool:
    """Whether the person had named this value."""
    was_named = _name_for(value) in _names()
    _remove([_name_for(value)])
    return was_named


def _name_for(value: bytes) -> str:
    return f"{_PERSON}.{home.sign(b'mask ' + value).hex()[:32]}"


def _folder() -> Path:
    return home.home() / "known"


def _names() -> tuple[str, ...]:
    """The person's come first, so that a value which a session taught too is known as theirs."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return tuple(sorted(entry.name for entry in os.scandir(_folder()) if _is_ours(entry.name)))
    return ()


def _is_ours(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(".tmp")


def _write(name: str, values: Iterable[bytes]) -> None:
    import msgpack

    files.write(files.make_folder(_folder()) / name, msgpack.packb(sorted(set(values))).translate(_SCRAMBLE))


def _remove(names: Iterable[str]) -> None:
    for name in names:
        (_folder() / name).unlink(missing_ok=True)


@lru_cache(maxsize=1)
def _search(folder: Path, names: tuple[str, ...]) -> ExactValues[str]:
    values: ExactValues[str] = ExactValues()
    for name in names:
        with suppress(FileNotFoundError):  # another process has just replaced it
            for spelling in _spellings(folder / name):
                values.add(spelling, NAMED if name.startswith(_PERSON) else LEARNT)
    return values


@lru_cache(maxsize=4096)
def _spellings(file: Path) -> set[bytes]:
    import msgpack  # slow to import, for a hook

    try:
        values = msgpack.unpackb(file.read_bytes().translate(_SCRAMBLE))
        return {form for value in values for form in _forms(value)}
    except (AttributeError, TypeError, ValueError):
        raise GateError(f"{file} is damaged; delete it, and `mask` again any value that then shows") from None


def _forms(value: bytes) -> Iterable[bytes]:
    return encodings(value) if len(value) >= _SHORTEST_ENCODED else [value]
