"""Running lines as commands."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from cdbsh.core.errors import LimitError, UsageError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Command
from cdbsh.framework.failures import attempt
from cdbsh.framework.invoke import invoke
from cdbsh.framework.parsing import bind, words
from cdbsh.framework.registry import Registry
from cdbsh.render.answers import Answer, Result, Several, as_answer, several
from cdbsh.render.output import Output, warn
from cdbsh.shell.scripts import statements
from cdbsh.system.waiting import working

MAX_NESTING = 20
_QUESTION_WORDS = ("what", "which", "who", "why", "when", "where", "how", "did", "does", "is", "was", "were", "are")

_FAMILIES = ("pages", "causes", "moving", "files", "context", "gate", "sharing", "library")  # in the order of `help`
COMMANDS = Registry([*(f"cdbsh.commands.{family}" for family in _FAMILIES), "cdbsh.shell.commands"], entry_points=True)


class Quit(BaseException):
    """Leaves the shell, from however deep in scripts."""


class Shell(Debugger):
    def __init__(self, *, json: bool = False) -> None:
        super().__init__()
        self.output = Output(self.settings, json=json)
        self.definitions: dict[str, list[str]] = {}
        self.exit_code = 0  # of the first failure
        self.commands_run = 0
        self._depth = 0

    @working()
    def evaluate(self, line: str) -> Answer[Result]:
        """Run one statement. Raises what it raises."""
        self.commands_run += 1
        name, rest = split_name(line)
        if name in self.definitions:
            return self.evaluate_all(_expanded(self.definitions[name], rest))
        try:
            declared, slash, rest = resolve(line)
            return invoke(declared, self, bind(declared.parameters, words(rest), slash))
        except UsageError:
            if _is_question(line):
                raise UsageError("that is no command; to ask a question, put `ws` before it") from None
            raise

    def evaluate_all(self, lines: Iterable[str]) -> Answer[Several]:
        answers: list[Answer[Result]] = []
        failure = None
        with self.nested():
            for statement in statements(lines):
                result, failure = attempt(partial(self.evaluate, statement))
                if result is not None:
                    answers.append(as_answer(result))
                if failure:
                    break
        return several(answers, failure)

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

    def report(self, action: Callable[[], Result | None], *, quiet: bool = False) -> bool:
        """Do something and show its outcome, or if `quiet` only its failure, on stderr. True if it went well."""
        result, failure = attempt(action)
        if quiet and failure:
            warn(str(failure))
        elif not quiet and (result is not None or failure):
            _, fault = attempt(lambda: self.output.report(result, failure))
            if fault:
                self.output.report(None, failure := fault)
        if failure:
            self.exit_code = self.exit_code or failure.exit_code
        return failure is None

    def run(self, lines: Iterable[str], *, keep_going: bool = False, quiet: bool = False) -> bool:
        """Run and show each statement. Returns whether to go on."""
        outcomes = (self.report(partial(self.evaluate, statement), quiet=quiet) for statement in statements(lines))
        return all(went_well or keep_going for went_well in outcomes)


def split_name(line: str) -> tuple[str, str]:
    name, *rest = (f"{line[0]} {line[1:]}" if line.startswith(("|", "!")) else line).split(maxsplit=1) or [""]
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


def _is_question(line: str) -> bool:
    """Of a line that failed as a command. It may well start like one, as "why did it fail" does."""
    name, rest = split_name(line)
    if not rest or any(word.is_option for word in words(rest)):
        return False
    opens_like_one = name.lower() in _QUESTION_WORDS and " " in rest and rest[0].isalpha()
    return opens_like_one or (line.rstrip().endswith("?") and not _takes_text(name))


def _takes_text(name: str) -> bool:
    declared = COMMANDS.exact(name)
    return declared is not None and any(parameter.spec.rest for parameter in declared.parameters)


def _expanded(body: list[str], arguments: str) -> list[str]:
    values = {"s": arguments} | {str(index): word.text for index, word in enumerate(words(arguments))}
    return [re.sub(r"\$arg(s|\d)", lambda match: values.get(match[1], ""), line) for line in body]
