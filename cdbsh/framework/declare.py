"""One declaration, a typed function and its docstring, gives a command's parsing, completion, help and MCP tool."""

import inspect
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from types import ModuleType
from typing import Any, Literal, TypeVar, get_args

from cdbsh.render.answers import Result

Function = TypeVar("Function", bound=Callable[..., Result | None])
Completes = Literal["", "page", "tool", "thread", "path", "file", "command", "setting", "session"]

REQUIRED = inspect.Parameter.empty
MOST_OPTIONS_IN_USAGE = 3


@dataclass(frozen=True, eq=False)
class Param:
    """The annotation of a parameter. Keyword-only ones are options; one whose default is False is a flag."""

    metavar: str
    help: str
    _: KW_ONLY
    parse: Callable[[str], Any] = str  # raises ValueError, saying what it expected
    short: str = ""
    choices: Collection[str] = ()  # the only values allowed; a mapping also says what each means
    completes: Completes = ""
    rest: bool = False  # takes the rest of the line, with no quoting needed
    # What becomes of the command's own options at the end of that rest: they are refused, work, or are only text.
    late_options: Literal["refused", "taken", "text"] = "refused"
    whole_step: bool = False  # a call and its result get the same answer, so 4→5 asks for it once
    repeat: bool = False  # collects a list
    slash: bool = False  # is written COMMAND/VALUE
    local: bool = False  # names a file or writes one, so MCP does not offer it


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameter:
    """A parameter of a command's function, with its annotation."""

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

    @property
    def is_required(self) -> bool:
        return self.default is REQUIRED

    @property
    def synopsis(self) -> str:
        """As it stands in a line of usage."""
        spec = self.spec
        if not self.is_option:
            return f"{spec.metavar}..." if spec.repeat else spec.metavar
        if spec.slash:
            return f"/{spec.metavar}"
        return f"{f'-{spec.short}' if spec.short else self.spelling} {spec.metavar}".rstrip()


@dataclass(frozen=True, kw_only=True, eq=False)
class Command:
    """A declaration, as the parser, the completer, `help` and MCP read it."""

    name: str
    function: Callable[..., Result | None]
    parameters: Sequence[Parameter]
    doc: str
    family: str  # its heading in `help`
    example: str
    aliases: tuple[str, ...]
    mcp: bool  # only reads, keeps no state and opens no path

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def usage(self) -> str:
        slashes: list[str] = []
        options: list[str] = []
        others: list[str] = []
        for parameter in self.parameters:
            if parameter.is_required:
                others.append(parameter.synopsis)
            else:
                group = slashes if parameter.spec.slash else options if parameter.is_option else others
                group.append(f"[{parameter.synopsis}]")
        if len(options) > MOST_OPTIONS_IN_USAGE:
            options = ["[OPTIONS]"]
        return " ".join([self.name + "".join(slashes), *options, *others])


_DECLARED: dict[object, Command] = {}  # by function


def command(
    example: str, *, name: str = "", aliases: tuple[str, ...] = (), mcp: bool = False
) -> Callable[[Function], Function]:
    """Declare a command. Its first parameter gets the debugger, and the others are annotated with a Param."""

    def declare(function: Function) -> Function:
        _DECLARED[function] = Command(
            name=name or function.__name__.rstrip("_").replace("_", "-"),
            function=function,
            parameters=parameters_of(function),
            doc=inspect.getdoc(function) or "",
            family=_family(function),
            example=example,
            aliases=aliases,
            mcp=mcp,
        )
        return function

    return declare


def commands_in(module: ModuleType) -> list[Command]:
    return [_DECLARED[member] for member in vars(module).values() if inspect.isfunction(member) and member in _DECLARED]


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    _, *declared = inspect.signature(function, eval_str=True).parameters.values()
    return [_parameter(one) for one in declared]


def _parameter(declared: inspect.Parameter) -> Parameter:
    match get_args(declared.annotation):
        case [kind, Param() as spec]:
            is_option = declared.kind is declared.KEYWORD_ONLY
            return Parameter(name=declared.name, type=kind, default=declared.default, is_option=is_option, spec=spec)
    raise TypeError(f"the parameter {declared.name} must be annotated as Annotated[TYPE, Param(...)]")


def _family(function: Callable[..., Any]) -> str:
    """The first line of its package's docstring, or of its module's if that stands alone."""
    module = sys.modules[function.__module__]
    doc = inspect.getdoc(sys.modules.get(module.__package__ or "", module)) or "Plugins"
    return doc.partition("\n")[0].rstrip(".")
