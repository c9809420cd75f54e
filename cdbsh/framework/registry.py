"""Finding a command by its name, an alias or a prefix."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module

from cdbsh.core.errors import PluginError, UsageError
from cdbsh.framework.declare import Command, commands_in
from cdbsh.system import plugins


class Registry:
    """The commands in the modules of some packages, and with `entry_points` those that other packages add."""

    def __init__(self, packages: Sequence[str], *, entry_points: bool = False) -> None:
        self._packages = packages
        self._has_entry_points = entry_points
        self.faults: dict[str, PluginError] = {}  # of the entry points that could not be loaded, by name

    def __iter__(self) -> Iterator[Command]:
        """Family by family."""
        commands = {declared.name: declared for declared in self._by_name.values()}.values()
        families = list(dict.fromkeys(declared.family for declared in commands))
        return iter(sorted(commands, key=lambda declared: families.index(declared.family)))

    def exact(self, name: str) -> Command | None:
        """Most commands are in a module of their own name, and then a one-shot run need import no other."""
        for module in self._modules():
            if module.rpartition(".")[2] == name.replace(" ", "_"):
                for declared in commands_in(import_module(module)):
                    if declared.name == name:
                        return declared
        return self._by_name.get(name)

    def find(self, word: str, under: str = "") -> Command:
        """The command with this name, alias or unique prefix; with `under`, that command's subcommand."""
        name = f"{under} {word}".lstrip()
        if found := self.exact(name):
            return found
        if name in self.faults:
            raise self.faults[name]
        peers = {declared.name: declared for declared in self if declared.name.rpartition(" ")[0] == under}
        match [peer for peer in peers if peer.startswith(name)]:
            case [only]:
                return peers[only]
            case []:
                raise UsageError(f"there is no command '{name[:40]}'{suggestion(name, list(peers))} `help` lists them")
            case several:
                raise UsageError(f"'{name}' could be {', '.join(several)}; type more of it")

    def _modules(self) -> Iterator[str]:
        return (f"{package}.{name}" for package in self._packages for name in plugins.modules(package))

    @cached_property
    def _by_name(self) -> dict[str, Command]:
        """Aliases too. The first to take a name keeps it, so a plugin cannot replace a built-in command."""
        commands = [declared for module in self._modules() for declared in commands_in(import_module(module))]
        by_name: dict[str, Command] = {}
        for declared in [*commands, *self._from_entry_points()]:
            if declared.name not in by_name:
                for name in (declared.name, *declared.aliases):
                    by_name.setdefault(name, declared)
        return by_name

    def _from_entry_points(self) -> Iterator[Command]:
        if not self._has_entry_points:
            return
        for name, _ in plugins.available("command"):
            try:
                yield from commands_in(plugins.load("command", name))
            except PluginError as error:
                self.faults[name] = error


def suggestion(word: str, known: list[str]) -> str:
    """The end of a sentence about an unknown word."""
    close = closest(word, known)
    return f". Did you mean '{close}'?" if close else "."


def closest(word: str, known: list[str]) -> str | None:
    from difflib import get_close_matches  # only a mistake needs it

    return next(iter(get_close_matches(word[:40], known, 1)), None)
