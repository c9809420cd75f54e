"""One declaration, a typed function and its docstring, gives a command's parsing, completion, help and MCP tool."""

import sys
from collections.abc import Callable, Collection, Sequence
from types import FunctionType, ModuleType
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_type_hints

from cdbsh.render.answers import Result

Function = TypeVar("Function", bound=Callable[..., Result | None])
Completes = Literal["", "page", "tool", "thread", "path", "file", "command", "setting", "session"]

REQUIRED = object()  # the default of a parameter that has none
MOST_OPTIONS_IN_USAGE = 3


class Param(NamedTuple):
    """The annotation of a parameter. Keyword-only ones are options; one whose default is False is a flag."""

    metavar: str
    help: str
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


class Parameter(NamedTuple):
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


class Command(NamedTuple):
    """A declaration, as the parser, the completer, `help` and MCP read it."""

    name: str
    function: Callable[..., Result | None]
    parameters: Sequence[Parameter]
    docstring: str
    family: str  # its heading in `help`
    example: str
    aliases: tuple[str, ...]
    mcp: bool  # only reads, keeps no state and opens no path

    @property
    def doc(self) -> str:
        from inspect import cleandoc  # slow to import

        return cleandoc(self.docstring)

    @property
    def summary(self) -> str:
        return _first_line(self.docstring)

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
            docstring=function.__doc__ or "",
            family=_family(function),
            example=example,
            aliases=aliases,
            mcp=mcp,
        )
        return function

    return declare


def commands_in(module: ModuleType) -> list[Command]:
    functions = (member for member in vars(module).values() if isinstance(member, FunctionType))
    return [_DECLARED[function] for function in functions if function in _DECLARED]


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    """All but the first. Importing `inspect` for this would be a tenth of a one-shot command."""
    if wrapped := getattr(function, "__wrapped__", None):
        return parameters_of(wrapped)
    code, annotations = function.__code__, get_type_hints(function, include_extras=True)
    positional = code.co_varnames[: code.co_argcount]
    options = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    return [
        _parameter(name, annotations.get(name), defaults.get(name, REQUIRED), is_option=name in options)
        for name in (*positional[1:], *options)
    ]


def _parameter(name: str, annotation: Any, default: Any, *, is_option: bool) -> Parameter:
    match get_args(annotation):
        case [kind, Param() as spec]:
            return Parameter(name=name, type=kind, default=default, is_option=is_option, spec=spec)
    raise TypeError(f"the parameter {name} must be annotated as Annotated[TYPE, Param(...)]")


def _family(function: Callable[..., Any]) -> str:
    """The first line of its package's docstring, or of its module's if that stands alone."""
    module = sys.modules[function.__module__]
    return _first_line(sys.modules.get(module.__package__ or "", module).__doc__ or "Plugins").rstrip(".")


def _first_line(docstring: str) -> str:
    return docstring.strip().partition("\n")[0]
