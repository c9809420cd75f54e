"""Loading plugins by name: a built-in module's `PLUGIN`, or an entry point in the group `cdbsh.<kind>s`."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from cdbsh.core.errors import PluginError

PluginKind = Literal["reader", "gate", "store", "ranker", "command"]
REQUIRED: dict[PluginKind, tuple[str, ...]] = {
    "reader": ("recognises", "read", "history"),
    "gate": ("version", "screen"),
    "store": ("create", "open"),
    "ranker": ("exhaustive", "score"),
    "command": (),
}


@cache
def modules(package: str) -> list[str]:
    """The public modules of one of our packages, without importing them."""
    names = (entry.name for entry in os.scandir(import_module(package).__path__[0]))
    return sorted(name.removesuffix(".py") for name in names if not name.startswith(("_", ".")))


def load(kind: PluginKind, name: str) -> Any:
    """A new instance of the named plugin. That of a command is the module that declares it."""
    try:
        found = _built_in(kind, name) or _outside(kind, name)
        plugin = import_module(getattr(found, "__module__", found.__name__)) if kind == "command" else found()
        missing = [member for member in REQUIRED[kind] if not hasattr(plugin, member)]
    except PluginError:
        raise
    except Exception as error:
        raise PluginError(f"the {kind} '{name}' is broken ({type(error).__name__}: {error}); reinstall it") from error
    if missing:
        raise PluginError(f"the {kind} '{name}' lacks {' and '.join(missing)}; see docs/plugins.md")
    return plugin


def available(kind: PluginKind) -> Iterator[tuple[str, str]]:
    """The name and package of each plugin, built-in ones first. Lazy, since looking for entry points is slow."""
    yield from ((name, "cdbsh") for name in built_in_names(kind))
    yield from ((point.name, point.dist.name if point.dist else "") for point in _entry_points(kind))


def built_in_names(kind: PluginKind) -> Iterator[str]:
    return (name for name in _built_in_modules(kind) if _built_in(kind, name))


def _built_in(kind: PluginKind, name: str) -> Any:
    module = _built_in_modules(kind).get(name.replace("_", "-"))
    return getattr(import_module(module), "PLUGIN", None) if module else None


@cache
def _built_in_modules(kind: PluginKind) -> dict[str, str]:
    """By plugin name, in order. A package that sorts its plugins into subfolders names those in `GROUPS`."""
    if kind == "command":  # those are not plugins: the registry finds them
        return {}
    top = f"cdbsh.{kind}s"
    packages = [f"{top}.{group}" for group in getattr(import_module(top), "GROUPS", ())] or [top]
    found = {name.replace("_", "-"): f"{package}.{name}" for package in packages for name in modules(package)}
    return dict(sorted(found.items()))


def _outside(kind: PluginKind, name: str) -> Any:
    for point in _entry_points(kind):
        if point.name == name:
            return point.load()
    known = ", ".join(name for name, _ in available(kind))
    raise PluginError(f"no {kind} is named '{name}'; install its package, or use one of: {known}")


def _entry_points(kind: PluginKind) -> Any:
    return _entry_points_on(kind, *sys.path)


@cache
def _entry_points_on(kind: PluginKind, *path: str) -> Any:
    """`importlib.metadata` takes longer to import than a small sync takes, so it waits for a sign of a plugin."""
    group = f"cdbsh.{kind}s"
    if not any(_may_declare(Path(place), group) for place in path):
        return ()
    from importlib.metadata import entry_points

    return entry_points(group=group)


def _may_declare(place: Path, group: str) -> bool:
    """Whether a package that is installed in this part of `sys.path` may have entry points in the group."""
    try:
        names = [entry.name for entry in os.scandir(place) if entry.name.lower().endswith("-info")]
    except OSError:
        return place.exists()  # a zip file, perhaps
    for name in names:
        with suppress(OSError):
            if group.encode() in Path(place, name, "entry_points.txt").read_bytes():
                return True
    return False
