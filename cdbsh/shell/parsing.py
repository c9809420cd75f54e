"""Binding a line's words, or a program's arguments, to a declaration's parameters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cdbsh.commands._declare import REQUIRED, Parameter, suggestion
from cdbsh.core.errors import UsageError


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


def bind(name: str, parameters: Sequence[Parameter], given: Iterable[Word], slash: str = "") -> dict[str, Any]:
    try:
        values = _bind(parameters, iter(given))
        if slash:
            formats = [parameter for parameter in parameters if parameter.spec.slash]
            if not formats:
                raise UsageError(f"/{slash} means nothing here")
            values[formats[0].name] = convert(formats[0], slash)
        for parameter in parameters:
            if parameter.default is REQUIRED and parameter.name not in values:
                raise UsageError(f"{spelled(parameter)} is missing")
    except UsageError as error:
        raise UsageError(f"{str(error).rstrip('.?')}. Usage: {usage(name, parameters)}") from None
    return values


def _bind(parameters: Sequence[Parameter], given: Iterator[Word]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    slots = [parameter for parameter in parameters if not parameter.is_option]
    loose: list[str] = []  # a program's arguments that together make up the rest
    options_ended = False
    for word in given:
        if word.text == "--" and not options_ended:
            options_ended = True
        elif word.is_option and not options_ended:
            _store(values, *_option(parameters, word.text, given))
        elif not slots:
            raise UsageError(f"'{word.text[:40]}' is one argument too many")
        elif slots[0].spec.rest:
            loose.append(word.rest or word.text)
            if word.rest:
                break
        else:
            _store(values, slots[0], convert(slots[0], word.text))
            slots = slots if slots[0].spec.repeat else slots[1:]
    if loose:
        values[slots[0].name] = convert(slots[0], " ".join(loose))
    return values


def _store(values: dict[str, Any], parameter: Parameter, value: Any) -> None:
    values[parameter.name] = [*values.get(parameter.name, ()), value] if parameter.spec.repeat else value


def find_option(parameters: Sequence[Parameter], text: str) -> Parameter | None:
    """One dash or two, as in gdb."""
    name = text.lstrip("-")
    options = (parameter for parameter in parameters if parameter.is_option)
    return next((option for option in options if name in (option.spelling[2:], option.spec.short)), None)


def _option(parameters: Sequence[Parameter], text: str, following: Iterator[Word]) -> tuple[Parameter, Any]:
    name, equals, value = text.partition("=")
    if text[2:].isdecimal():  # -C3
        name, equals, value = text[:2], "=", text[2:]
    option = find_option(parameters, name)
    if option is None:
        hint = suggestion(name, [parameter.spelling for parameter in parameters if parameter.is_option])
        if hint == "." and any(parameter.spec.rest for parameter in parameters):
            hint = "; put -- before text that starts with a dash"
        raise UsageError(f"there is no option {name[:40]}{hint}")
    if option.is_flag:
        if equals:
            raise UsageError(f"{name} takes no value")
        return option, True
    if not equals:
        if (word := next(following, None)) is None:
            raise UsageError(f"{name} needs {option.spec.metavar}")
        value = word.text
    return option, convert(option, value)


def convert(parameter: Parameter, text: str) -> Any:
    choices = parameter.spec.completes
    try:
        if isinstance(choices, tuple) and text not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return parameter.spec.parse(text)
    except ValueError as error:
        raise UsageError(f"{parameter.spec.metavar} must be {error}, not '{text[:40]}'") from None


def spelled(parameter: Parameter) -> str:
    spec = parameter.spec
    if not parameter.is_option:
        return spec.metavar + "..." * spec.repeat
    return f"/{spec.metavar}" if spec.slash else f"-{spec.short or parameter.spelling[1:]} {spec.metavar}".rstrip()


def usage(name: str, parameters: Sequence[Parameter]) -> str:
    def shown(parameter: Parameter) -> str:
        return spelled(parameter) if parameter.default is REQUIRED else f"[{spelled(parameter)}]"

    slash = [shown(parameter) for parameter in parameters if parameter.spec.slash]
    options = [p for p in parameters if p.is_option and p.default is not REQUIRED and not p.spec.slash]
    others = [shown(parameter) for parameter in parameters if not parameter.is_option or parameter.default is REQUIRED]
    return " ".join([name + "".join(slash), *(map(shown, options) if len(options) < 4 else ["[OPTIONS]"]), *others])
