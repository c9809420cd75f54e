"""`info plugins`: what is installed."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.errors import PluginError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.render.blocks import Block, Grid, Styled, dim, left, wrapped
from cdbsh.system import plugins


class Plugin(NamedTuple):
    kind: str
    name: str
    package: str
    in_use: bool
    fault: str


class Plugins(NamedTuple):
    plugins: list[Plugin]

    def show(self) -> Iterator[Block]:
        yield Grid(
            (left("kind"), left("name"), left("package"), wrapped("state")),
            [(one.kind, one.name, dim(one.package), _state(one)) for one in self.plugins],
        )


def _state(plugin: Plugin) -> Styled:
    if plugin.fault:
        return Styled(plugin.fault, "error")
    return Styled("in use" if plugin.in_use else "", "good")


@command("info plugins", name="info plugins")
def info_plugins(debugger: Debugger) -> Plugins:
    """List the readers, gates, stores, rankers and added commands that are installed."""
    image = debugger.image
    in_use = {"reader": [image.agent], "gate": debugger.gate.names, "store": [image.storage.store]}
    in_use["ranker"] = [debugger.settings["ranker"]]
    return Plugins(
        [
            Plugin(kind=kind, name=name, package=package, in_use=name in in_use.get(kind, ()), fault=_fault(kind, name))
            for kind in plugins.REQUIRED
            for name, package in plugins.available(kind)
        ]
    )


def _fault(kind: plugins.PluginKind, name: str) -> str:
    try:
        plugins.load(kind, name)
    except PluginError as error:
        return str(error)
    return ""
