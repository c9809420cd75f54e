"""One declaration, a typed function and its docstring, gives a command's parsing, completion, help and MCP tool."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeVar

from cdbsh.core import plugins
from cdbsh.core.errors import UsageError
from cdbsh.core.view import Result

Function = TypeVar("Function", bound=Callable[..., Result | None])
Completes = Literal["", "page", "tool", "thread", "path", "file", "command", "setting", "session"]
REQUIRED = object()


class Param(NamedTuple):
    """The annotation of a parameter. Keyword-only ones are options; one whose default is False is a flag."""

    metavar: str
    help: str
    parse: Callable[[str], Any] = str  # raises ValueError, saying what it expected
    short: str = ""
    completes: Completes | tuple[str, ...] = ""  # a tuple lists the only values allowed
    rest: bool = False  # takes the rest of the line, with no quoting
    repeat: bool = False  # collects a list
    slash: bool = False  # is written COMMAND/VALUE
    local: bool = False  # names a file or writes one, so MCP does not offer it


class Parameter(NamedTuple):
    name: str
    type: Any
    default: Any
    is_option: bool
    spec: Param

    @property
    def spelling(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def is_flag(self) -> bool:
        return self.default is False


class Command(NamedTuple):
    name: str
    function: Callable[..., Any]
    example: str
    aliases: tuple[str, ...]
    mcp: bool  # only reads, keeps no state and opens no path

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def doc(self) -> str:
        return "\n".join(line.removeprefix("    ") for line in (self.function.__doc__ or "").strip().split("\n"))

    @property
    def family(self) -> str:
        """Its heading in `help`: its module's docstring, up to a colon."""
        return (import_module(self.function.__module__).__doc__ or "").partition(":")[0].rstrip(".")

    @property
    def parameters(self) -> list[Parameter]:
        return parameters_of(self.function)


_DECLARED: dict[int, Command] = {}


def command(
    example: str, *, name: str = "", aliases: tuple[str, ...] = (), mcp: bool = False
) -> Callable[[Function], Function]:
    """Declare a command. Its first parameter gets the session, and the others are annotated with a Param."""

    def declare(function: Function) -> Function:
        spelled = name or function.__name__.rstrip("_").replace("_", "-")
        _DECLARED[id(function)] = Command(spelled, function, example, aliases, mcp)
        return function

    return declare


@cache
def parameters_of(function: Any) -> list[Parameter]:
    """Read off the function itself, since importing `inspect` costs a tenth of a one-shot command."""
    code, defaults = function.__code__, function.__defaults__ or ()
    positional = code.co_varnames[: code.co_argcount]
    given = dict(zip(reversed(positional), reversed(defaults), strict=False)) | (function.__kwdefaults__ or {})
    parameters = []
    for name in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]:
        hint = function.__annotations__[name]
        is_option = name not in positional
        parameters.append(Parameter(name, hint.__origin__, given.get(name, REQUIRED), is_option, hint.__metadata__[0]))
    return parameters


class Registry:
    """The commands of some packages. Modules are imported only until the wanted command is found."""

    def __init__(self, package: str, first: tuple[str, ...] = (), also: tuple[str, ...] = ()) -> None:
        names = dict.fromkeys([*first, *plugins.modules(package)])
        self._modules = [*(f"{package}.{name}" for name in names), *also]
        self._found: dict[str, Command] = {}

    def __iter__(self) -> Iterator[Command]:
        for module in self._modules:
            yield from filter(
                None, (_DECLARED.get(id(member)) for member in list(vars(import_module(module)).values()))
            )

    def by_family(self) -> list[Command]:
        families = list(dict.fromkeys(declared.family for declared in self))
        return sorted(self, key=lambda declared: families.index(declared.family))

    def exact(self, name: str) -> Command | None:
        if name not in self._found:
            for declared in self:
                self._found |= dict.fromkeys((declared.name, *declared.aliases), declared)
                if name in self._found:
                    break
        return self._found.get(name)

    def find(self, word: str, under: str = "") -> Command:
        """The command with this name, alias or unique prefix; with `under`, that command's subcommand."""
        name = f"{under} {word}".lstrip()
        if found := self.exact(name):
            return found
        peers = {declared.name: declared for declared in self if declared.name.rpartition(" ")[0] == under}
        match [peer for peer in peers if peer.startswith(name)]:
            case [only]:
                return peers[only]
            case []:
                raise UsageError(f"there is no command '{name[:40]}'{suggestion(name, list(peers))} `help` lists them")
            case several:
                raise UsageError(f"'{name}' could be {', '.join(several)}; type more of it")


def suggestion(word: str, known: list[str]) -> str:
    """The end of a sentence about an unknown word."""
    from difflib import get_close_matches

    close = get_close_matches(word[:40], known, 1)
    return f". Did you mean '{close[0]}'?" if close else "."
