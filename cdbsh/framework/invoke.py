"""Running a command. The shell, the programs, the Python API and MCP all come through here."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, get_args

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Command, Parameter
from cdbsh.framework.params import names_a_step, pages_named
from cdbsh.render.answers import Answer, Notice, Result, as_answer, several
from cdbsh.system import files

Arguments = Iterable[tuple[str, object]]  # by parameter name, in the order given


def invoke(declared: Command, debugger: Debugger, arguments: Arguments) -> Answer[Result]:
    """A value may be text as it would be typed, or a Python value that reads the same way.

    A parameter that is called `page` also takes a range, and the command then runs for each page in it.
    """
    try:
        arguments = list(arguments)
        if (pages := _range_given(declared, debugger, dict(arguments).get("page"))) is not None:
            others = _checked(declared, [(name, pages[0] if name == "page" else given) for name, given in arguments])
            return _for_each(declared, debugger, others, pages)
        values = _checked(declared, arguments)
    except UsageError as error:
        raise UsageError(f"{str(error).rstrip('.?')}. Usage: {declared.usage}") from None
    return proceed(debugger, partial(declared.function, debugger, **values))


def _is_one_page(parameter: Parameter) -> bool:
    return parameter.name == "page" and slice not in get_args(parameter.type)


def _range_given(declared: Command, debugger: Debugger, given: object) -> Sequence[int] | None:
    spec = next((parameter.spec for parameter in declared.parameters if _is_one_page(parameter)), None)
    if spec is None or given is None or (spec.whole_step and names_a_step(str(given))):
        return None
    try:
        pages = pages_named(str(given), len(debugger.image.pages))
    except ValueError as error:
        raise UsageError(f"{spec.metavar} must be {error}, not '{str(given)[:40]}'") from None
    if pages is not None and not pages:
        raise CdbshError(f"there is no page in {given}; they run from 0 to {len(debugger.image.pages) - 1}")
    return pages


def _for_each(declared: Command, debugger: Debugger, values: dict[str, Any], pages: Sequence[int]) -> Answer[Result]:
    """A page that is refused does not stop the others."""
    parse = next(parameter.spec.parse for parameter in declared.parameters if parameter.name == "page")
    answers: list[Answer[Result]] = []
    failures: list[CdbshError] = []
    for page in pages:
        try:
            answers.append(
                proceed(debugger, partial(declared.function, debugger, **values | {"page": parse(str(page))}))
            )
        except CdbshError as error:
            failures.append(error)
    if len(failures) > 1:
        failures[0].args = (f"{failures[0]}. {len(failures) - 1:,} more of these pages failed too",)
    return several(answers, next(iter(failures), None))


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
