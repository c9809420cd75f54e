"""Binding a line's words, or a program's arguments, to a declaration's parameters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cdbsh.core.errors import UsageError
from cdbsh.framework.declare import Parameter
from cdbsh.framework.registry import closest, suggestion


class Word(NamedTuple):
    text: str
    rest: str | None  # the line from here on, as it was typed; None among a program's arguments

    @property
    def is_option(self) -> bool:
        quoted = self.rest is not None and self.rest[0] != "-"
        return self.text.startswith("-") and self.text.removeprefix("-").removeprefix("-")[:1].isalpha() and not quoted


def words(line: str) -> Iterator[Word]:
    """Quotes group words, and a backslash is an ordinary character, as it is in a pattern or a Windows path."""
    while line := line.lstrip():
        close = line.find(line[0], 1) if line[0] in "\"'" else -1
        if close > 0 and not line[close + 1 : close + 2].strip():
            text, end = line[1:close], close + 1
        else:
            text = line.split(maxsplit=1)[0]
            end = len(text)
        yield Word(text, line.rstrip())
        line = line[end:]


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
        elif slots[0].spec.rest:
            loose.append(word.rest or word.text)
            if word.rest:
                break
        else:
            yield slots[0].name, word.text
            slots = slots if slots[0].spec.repeat else slots[1:]
    if loose:
        yield slots[0].name, " ".join(loose)
    if slash:
        yield _format(parameters, slash), slash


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
