"""Running lines as commands, behind the one error boundary that lets the shell outlive any failure."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from cdbsh.commands._declare import Command, Registry
from cdbsh.commands._session import Session
from cdbsh.core import files
from cdbsh.core.errors import CdbshError, LimitError
from cdbsh.core.view import Block, Result
from cdbsh.shell.output import Output
from cdbsh.shell.parsing import bind, words
from cdbsh.shell.scripts import statements

MAX_NESTING = 20

# The commonest come first: in `help`, and so that a one-shot command imports little else.
COMMANDS = Registry(
    "cdbsh.commands",
    first=("recall", "examine", "find", "info", "why", "trouble", "move", "workspace", "usage", "gate", "decisions"),
    also=("cdbsh.shell.report", "cdbsh.shell.builtins", "cdbsh.shell.help"),
)


class Quit(BaseException):
    """Leaves the shell, from however deep in scripts."""


class Several(NamedTuple):
    """What a script or a defined command gave, up to its first failure."""

    results: list[Result]
    failure: CdbshError | None

    def show(self) -> Iterator[Block]:
        for result in self.results:
            yield from result.show()


class Shell(Session):
    def __init__(self, *, json: bool = False) -> None:
        super().__init__()
        self.output = Output(self.settings, json=json)
        self.definitions: dict[str, list[str]] = {}
        self.exit_code = 0  # of the first failure
        self.commands_run = 0
        self._depth = 0

    def evaluate(self, line: str) -> Result:
        """Run one statement. Raises what it raises."""
        self.commands_run += 1
        name, rest = split_name(line)
        if name in self.definitions:
            return self.evaluate_all(_expanded(self.definitions[name], rest))
        declared, slash, rest = resolve(line)
        arguments = bind(declared.name, declared.parameters, words(rest), slash)
        return self.continue_with(partial(declared.function, self, **arguments))

    def evaluate_all(self, lines: Iterable[str]) -> Several:
        results: list[Result] = []
        with self.nested():
            for statement in statements(lines):
                result, failure = attempt(partial(self.evaluate, statement))
                results += [] if result is None else [result]
                if failure:
                    return Several(results, failure)
        return Several(results, None)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            raise LimitError(f"scripts and defined commands nest over {MAX_NESTING} deep; does one call itself?")
        self.at_terminal = False
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def report(self, action: Callable[[], Result | None]) -> bool:
        """Do something and show its outcome. Returns whether it went well."""
        result, failure = attempt(action)
        if result is not None or failure:
            _, fault = attempt(lambda: self.output.report(result, failure))
            if fault:
                self.output.report(None, failure := fault)
        if failure:
            self.exit_code = self.exit_code or failure.exit_code
        return failure is None

    def run(self, lines: Iterable[str], *, keep_going: bool = False) -> bool:
        """Run and show each statement. Returns whether to go on."""
        return all(self.report(partial(self.evaluate, statement)) or keep_going for statement in statements(lines))


def split_name(line: str) -> tuple[str, str]:
    name, *rest = ("| " + line[1:] if line.startswith("|") else line).split(maxsplit=1) or [""]
    return name, "".join(rest)


def resolve(line: str) -> tuple[Command, str, str]:
    """A line's command, its /FMT, and the rest."""
    word, rest = split_name(line)
    name, _, slash = word.partition("/")
    declared = COMMANDS.find(name or word)
    if rest and not declared.parameters and any(other.name.startswith(f"{declared.name} ") for other in COMMANDS):
        word, rest = split_name(rest)
        declared = COMMANDS.find(word, under=declared.name)
    return declared, slash, rest


def _expanded(body: list[str], arguments: str) -> list[str]:
    values = {"s": arguments} | {str(index): word.text for index, word in enumerate(words(arguments))}
    return [re.sub(r"\$arg(s|\d)", lambda match: values.get(match[1], ""), line) for line in body]


def attempt(action: Callable[[], Result | None]) -> tuple[Result | None, CdbshError | None]:
    try:
        result = action()
    except BrokenPipeError:
        raise
    except CdbshError as error:
        return None, error
    except OSError as error:
        return None, CdbshError(files.explain(error))
    except MemoryError:
        return None, LimitError("out of memory; close other programs, or ask for less")
    except Exception as error:
        return None, _internal(error)
    return result, getattr(result, "failure", None)


class InternalError(CdbshError):
    code = "internal"


def _internal(error: Exception) -> InternalError:
    """Says where, but not what: an exception's message might quote a sealed page."""
    from traceback import extract_tb

    frames = [f"{frame.filename.rpartition(os.sep)[2]}:{frame.lineno}" for frame in extract_tb(error.__traceback__)]
    return InternalError(f"internal error: {type(error).__name__} at {' < '.join(frames[:-5:-1])}; please report it")
