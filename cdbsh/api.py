"""The Python interface: `cdbsh.attach(...)`, whose methods are the shell's commands."""

from collections.abc import Callable, Iterable
from os import PathLike, fspath
from typing import Any

from cdbsh.core.errors import UsageError
from cdbsh.framework.invoke import invoke
from cdbsh.render.answers import Answer, Result
from cdbsh.render.layout import plain
from cdbsh.shell.dispatch import COMMANDS, Shell


class AttachedSession:
    """`session.ws("why?", budget=500)` is `ws -b 500 why?`. Results are named tuples with the JSON's fields."""

    def __init__(
        self,
        target: str | PathLike[str],
        *,
        gates: Iterable[str] = (),
        store: str | None = None,
        ranker: str | None = None,
    ) -> None:
        self._shell = Shell()
        self._shell.use_plugins(gates, store, ranker)
        self._shell.attach(fspath(target))

    def run(self, line: str) -> Any:
        """Run a command as it would be typed. A failure raises CdbshError."""
        return _unless_failed(self._shell.evaluate(line)).result

    def text(self, line: str) -> str:
        """What a command would print to a pipe."""
        return b"".join(plain(_unless_failed(self._shell.evaluate(line)))).decode(errors="replace")

    def __getattr__(self, name: str) -> Callable[..., Any]:
        spelled = name.rstrip("_")
        declared = COMMANDS.exact(spelled.replace("_", "-")) or COMMANDS.exact(spelled.replace("_", " "))
        if declared is None:
            raise AttributeError(f"there is no command '{name}'")
        slots = [parameter.name for parameter in declared.parameters if not parameter.is_option]

        def method(*values: Any, **options: Any) -> Any:
            if len(values) > len(slots):
                raise UsageError(f"too many arguments; give options as keywords. Usage: {declared.usage}")
            arguments = [*zip(slots, values, strict=False), *options.items()]
            return _unless_failed(invoke(declared, self._shell, arguments)).result

        method.__doc__ = declared.doc
        return method

    def __dir__(self) -> list[str]:
        return ["run", "text", *(declared.name.replace("-", "_").replace(" ", "_") for declared in COMMANDS)]


def _unless_failed(answer: Answer[Result]) -> Answer[Result]:
    if answer.failure:
        raise answer.failure
    return answer
