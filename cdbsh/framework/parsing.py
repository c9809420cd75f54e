"""Binding a line's words, or a program's arguments, to a declaration's parameters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cdbsh.core.errors import UsageError
from cdbsh.framework.declare import Parameter
from cdbsh.framework.invoke import converted
from cdbsh.framework.registry import closest, suggestion


class Word(NamedTuple):
    text: str
    line: str | None = None  # None among a program's arguments
    start: int = 0

    @property
    def rest(self) -> str:
        """The line from here on, as it was typed."""
        return self.text if self.line is None else self.line[self.start :]

    @property
    def is_option(self) -> bool:
        quoted = self.line is not None and self.line[self.start] != "-"
        return self.text.startswith("-") and self.text.removeprefix("-").removeprefix("-")[:1].isalpha() and not quoted


_WORD = re.compile(r"""(?:"([^"]*)"|'([^']*)')(?!\S)|\S+""")


def words(line: str) -> Iterator[Word]:
    """Quotes group words, and a backslash is an ordinary character, as it is in a pattern or a Windows path."""
    line = line.rstrip()
    for match in _WORD.finditer(line):
        yield Word(match[match.lastindex or 0], line, match.start())


def bind(parameters: Sequence[Parameter], given: Iterable[Word], slash: str = "") -> Iterator[tuple[str, object]]:
    """Each value as it was typed, after the name of its parameter. `invoke` converts and checks them."""
    slots = [parameter for parameter in parameters if not parameter.is_option]
    loose: list[str] = []  # a program's arguments that together make up the rest
    options_ended = False
    following = iter(given)
    for word in following:
        if word.text == "--" and not options_ended:
            options_ended = True
        elif word.is_option and not options_ended:
            yield _option(parameters, word.text, following)
        elif not slots:
            raise UsageError(f"'{word.text[:40]}' is one argument too many")
        elif slots[0].spec.rest and word.line is None:
            loose.append(word.text)
        elif slots[0].spec.rest:
            yield from _rest(slots[0], () if options_ended else parameters, [word, *following])
        else:
            yield slots[0].name, word.text
            slots = slots if slots[0].spec.repeat else slots[1:]
    if loose:
        yield slots[0].name, " ".join(loose)
    if slash:
        yield _format(parameters, slash), slash


def _rest(slot: Parameter, parameters: Sequence[Parameter], given: list[Word]) -> Iterator[tuple[str, object]]:
    """The rest of a line, and any options that follow it. An option is never silently taken for words."""
    line = given[0].rest
    if slot.spec.late_options == "text":
        yield slot.name, line
        return
    end = _start_of_options(parameters, given)
    for word in given[1:end]:
        if word.is_option and word.text.startswith("--") and find_option(parameters, word.text.partition("=")[0]):
            raise _misplaced(word, slot)
    late = iter(given[end:])
    for word in late:
        name, value = _option(parameters, word.text, late)
        # A lone letter may well be part of the text, as in "what does set -e".
        if slot.spec.late_options == "refused" or (value is True and not word.text.startswith("--")):
            raise _misplaced(word, slot)
        yield name, value
    text = line.removesuffix(given[end].rest).rstrip() if end < len(given) else line
    yield slot.name, given[0].text if end == 1 else text  # one word loses its quotes, as anywhere else


def _start_of_options(parameters: Sequence[Parameter], given: list[Word]) -> int:
    """Where the run of well-formed options that ends a line begins, or else the line's length."""
    start = len(given)
    while True:
        lengths = (
            length for length in (1, 2) if length < start and _is_option(parameters, given[start - length : start])
        )
        if (length := next(lengths, None)) is None:
            return start
        start -= length


def _is_option(parameters: Sequence[Parameter], given: list[Word]) -> bool:
    """Whether these words are exactly one option, with a value that it takes."""
    following = iter(given[1:])
    try:
        name, value = _option(parameters, given[0].text, following) if given[0].is_option else ("", None)
        for parameter in parameters:
            if parameter.name == name:
                converted(parameter, value)
                return next(following, None) is None
    except UsageError:
        pass
    return False


def _misplaced(word: Word, slot: Parameter) -> UsageError:
    what = slot.spec.metavar
    return UsageError(
        f"{word.text[:40]} is an option: put it before {what}, or put -- before {what} if it is part of that"
    )


def _format(parameters: Sequence[Parameter], slash: str) -> str:
    for parameter in parameters:
        if parameter.spec.slash:
            return parameter.name
    raise UsageError(f"/{slash} means nothing here")


def find_option(parameters: Sequence[Parameter], text: str) -> Parameter | None:
    """One dash or two, as in gdb."""
    name = text.lstrip("-")
    options = (parameter for parameter in parameters if parameter.is_option)
    return next((option for option in options if name in (option.spelling[2:], option.spec.short)), None)


def _option(parameters: Sequence[Parameter], text: str, following: Iterator[Word]) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if text[2:].isdecimal():  # -C3
        name, equals, value = text[:2], "=", text[2:]
    option = find_option(parameters, name)
    if option is None:
        known = [parameter.spelling for parameter in parameters if parameter.is_option]
        if not closest(name, known) and any(parameter.spec.rest for parameter in parameters):
            raise UsageError(f"there is no option {name[:40]}; put -- before text that starts with a dash")
        raise UsageError(f"there is no option {name[:40]}{suggestion(name, known)}")
    if option.is_flag:
        if equals:
            raise UsageError(f"{name} takes no value")
        return option.name, True
    if not equals:
        if (word := next(following, None)) is None:
            raise UsageError(f"{name} needs {option.spec.metavar}")
        value = word.text
    return option.name, value
