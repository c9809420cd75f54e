"""Running a command. The shell, the programs, the Python API and MCP all come through here."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Command, Parameter
from cdbsh.render.answers import Answer, Notice, Result, as_answer
from cdbsh.system import files

Arguments = Iterable[tuple[str, object]]  # by parameter name, in the order given


def invoke(declared: Command, debugger: Debugger, arguments: Arguments) -> Answer[Result]:
    """A value may be text as it would be typed, or a Python value that reads the same way."""
    try:
        values = _checked(declared, arguments)
    except UsageError as error:
        raise UsageError(f"{str(error).rstrip('.?')}. Usage: {declared.usage}") from None
    return proceed(debugger, partial(declared.function, debugger, **values))


def proceed(debugger: Debugger, action: Callable[[], Result | None]) -> Answer[Result]:
    """Every command, and every Enter that continues one, starts here."""
    debugger.again = None
    try:
        debugger.refresh()
        result = action()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CdbshError(files.explain(error)) from error
    return as_answer(Notice() if result is None else result)


def _checked(declared: Command, arguments: Arguments) -> dict[str, Any]:
    parameters = {parameter.name: parameter for parameter in declared.parameters}
    values: dict[str, Any] = {}
    for name, given in arguments:
        parameter = parameters.get(name)
        if parameter is None:
            raise UsageError(f"there is no argument '{name[:40]}'; it takes {', '.join(parameters) or 'none'}")
        if given is None or (given == parameter.default == "" and parameter.is_option):
            continue
        if parameter.spec.repeat:
            several = given if isinstance(given, list | tuple) else [given]
            values[name] = [*values.get(name, ()), *(converted(parameter, one) for one in several)]
        elif name in values and not parameter.is_flag:
            raise UsageError(f"{parameter.spelling} is given twice, and takes one value")
        else:
            values[name] = converted(parameter, given)
    for parameter in declared.parameters:
        if parameter.is_required and parameter.name not in values:
            raise UsageError(f"{parameter.synopsis} is missing")
    return values


def converted(parameter: Parameter, given: object) -> Any:
    spec, text = parameter.spec, str(given)
    if parameter.is_flag:
        if text.lower() not in ("true", "false"):
            raise UsageError(f"{parameter.spelling} must be true or false, not '{text[:40]}'")
        return text.lower() == "true"
    try:
        if spec.choices and text not in spec.choices:
            raise ValueError(f"one of {', '.join(spec.choices)}")
        return spec.parse(text)
    except ValueError as error:
        raise UsageError(f"{spec.metavar} must be {error}, not '{text[:40]}'") from None
