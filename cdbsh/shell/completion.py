"""Tab completion, read off the command declarations and the page table. It never pages anything in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from cdbsh.commands.common.rows import relative, row
from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import Command, Parameter
from cdbsh.framework.parsing import find_option, words
from cdbsh.framework.settings import SETTINGS
from cdbsh.image.safe import Image
from cdbsh.shell.dispatch import COMMANDS, Shell, resolve
from cdbsh.text.display import printable

MOST_CHOICES = 100
LONGEST_NOTE = 52

Choices = Iterable[tuple[str, str]]  # each with a note to show beside it


class ShellCompleter(Completer):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._sources: dict[object, Callable[[str], Choices]] = {
            "command": self._commands,
            "page": self._pages,
            "tool": lambda word: _starting(word, ((tool, "") for tool in shell.image.analysis(_tools))),
            "thread": lambda word: _starting(word, [("main", ""), *((one.id, "") for one in shell.image.threads)]),
            "path": self._paths,
            "setting": lambda word: _starting(word, ((name, setting.help) for name, setting in SETTINGS.items())),
            "file": _files,
            "session": lambda word: [*self._sessions(word), *_files(word)],
        }

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor.lstrip()
        before, _, word = line.rpartition(" ")
        with suppress(CdbshError, OSError):
            self._shell.refresh()
            for text, note in islice(self._choices(before, word), MOST_CHOICES):
                if text.isprintable():
                    yield Completion(text, -len(word), display_meta=printable(note)[:LONGEST_NOTE])

    def _choices(self, before: str, word: str) -> Choices:
        if not before:
            name, slash, _ = word.partition("/")
            return _formats(name, resolve(name)[0]) if slash else self._commands(word)
        declared, _, rest = resolve(before)
        if not declared.parameters:
            below = (
                (other.name.partition(" ")[2], other.summary)
                for other in COMMANDS
                if other.name.startswith(f"{declared.name} ")
            )
            return _starting(word, below)
        if word.startswith("-"):
            options = (option for option in declared.parameters if option.is_option and not option.spec.slash)
            return _starting(word, ((option.spelling, option.spec.help) for option in options))
        parameter = _expected(declared, rest)
        if parameter is None:
            return ()
        if parameter.spec.completes:
            return self._sources[parameter.spec.completes](word)
        return _starting(word, _with_meanings(parameter.spec.choices))

    def _commands(self, word: str) -> Choices:
        declared = ((command.name, command.summary) for command in COMMANDS if " " not in command.name)
        return sorted(_starting(word, [*declared, *((name, "yours") for name in self._shell.definitions)]))

    def _pages(self, word: str) -> Choices:
        image = self._shell.image
        for number in _numbers(word, len(image.pages), self._shell.position):
            page = row(image, image.pages[number])
            role = f"{page.what.text} {page.kind}" if page.kind in ("call", "result") else page.kind
            yield str(number), f"{role}: {f'[sealed: {page.seal}]' if page.withheld else page.label}"

    def _paths(self, word: str) -> Choices:
        path, at, page = word.rpartition("@")
        if at and path:
            return ((f"{path}@{number}", note) for number, note in self._pages(page))
        return ((path, "") for path in self._shell.image.analysis(_touched) if word in path)

    def _sessions(self, word: str) -> Choices:
        from cdbsh.library.catalog import Catalog  # slow to import, and the prompt should not wait for it

        with Catalog(self._shell.gate) as catalog:
            return _starting(word, [("last", ""), *((one.name, one.title) for one in catalog.newest_first())])


def _expected(declared: Command, typed: str) -> Parameter | None:
    """The parameter that the next word is for."""
    slots = [parameter for parameter in declared.parameters if not parameter.is_option]
    awaited = None
    for word in words(typed):
        if awaited:
            awaited = None
        elif word.is_option:
            option = find_option(declared.parameters, word.text)
            awaited = option if option and not option.is_flag else None
        elif slots and not slots[0].spec.repeat:
            slots = slots[1:]
    return awaited or next(iter(slots), None)


def _numbers(prefix: str, count: int, position: int) -> Iterator[int]:
    """The page numbers that start with these digits, shortest first. With none, those from the current page back."""
    if not prefix:
        yield from range(position, -1, -1)
    elif prefix == "0":
        yield 0
    elif prefix.isdecimal() and len(prefix) < 10 and int(prefix):
        first, span = int(prefix), 1
        while first < count:
            yield from range(first, min(first + span, count))
            first, span = first * 10, span * 10


def _starting(word: str, choices: Choices) -> Choices:
    return [(text, note) for text, note in choices if text.lower().startswith(word.lower())]


def _with_meanings(choices: Collection[str]) -> Choices:
    return choices.items() if isinstance(choices, Mapping) else ((choice, "") for choice in choices)


def _formats(name: str, declared: Command) -> Choices:
    formats = (parameter.spec.choices for parameter in declared.parameters if parameter.spec.slash)
    return [(f"{name}/{letter}", meaning) for choices in formats for letter, meaning in _with_meanings(choices)]


def _files(word: str) -> Choices:
    found = PathCompleter(expanduser=True).get_completions(Document(word), CompleteEvent())
    return ((word + one.text + "/" * one.display_text.endswith("/"), "") for one in found)


def _tools(image: Image) -> list[str]:
    return sorted({page.tool for page in image.pages} - {""})


def _touched(image: Image) -> list[str]:
    """The project's own files come first."""
    paths = {relative(image, path) for page in image.pages if page.paths for path in page.paths}
    return sorted(paths, key=lambda path: (path.startswith(("/", "~")), path))
