"""The Python interface: `cdbsh.attach(...)`, whose methods are the shell's commands."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike, fspath
from typing import Any

from cdbsh.shell.dispatch import COMMANDS, Shell
from cdbsh.shell.output import plain


class Debugger:
    """`debugger.ws("why?", budget=500)` is `ws -b 500 why?`. Results are named tuples with the JSON's fields."""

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
        return _unless_failed(self._shell.evaluate(line))

    def text(self, line: str) -> str:
        """What a command would print to a pipe."""
        return b"".join(plain(self.run(line))).decode(errors="replace")

    def __getattr__(self, name: str) -> Callable[..., Any]:
        spelled = name.rstrip("_")
        declared = COMMANDS.exact(spelled.replace("_", "-")) or COMMANDS.exact(spelled.replace("_", " "))
        if declared is None:
            raise AttributeError(f"there is no command '{name}'")

        def method(*arguments: Any, **options: Any) -> Any:
            action = partial(declared.function, self._shell, *arguments, **options)
            return _unless_failed(self._shell.continue_with(action))

        method.__doc__ = declared.doc
        return method

    def __dir__(self) -> list[str]:
        return ["run", "text", *(declared.name.replace("-", "_").replace(" ", "_") for declared in COMMANDS)]


def _unless_failed(result: Any) -> Any:
    if failure := getattr(result, "failure", None):
        raise failure
    return result
