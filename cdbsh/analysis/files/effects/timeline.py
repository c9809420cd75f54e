"""The steps that may have changed a file without saying so."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cdbsh.analysis.files.effects.commands import CommandEffect
from cdbsh.analysis.files.effects.suspects import ANY_FILE, names_changed
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import joined
from cdbsh.analysis.steps import command_of, open_text, step_end
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image

_FILE_NAME = r"(?<![\w.-])[\w-]++(?:\.\w++)++"
_FORMATTER = r"(?i)format|fmt|prettier|--fix|--write"
_TELLS_OF_CHANGE = r"(?i)^(?:hook|bash|edited_text_file) |\bwas modified\b"
# The tools and notes by which an agent hears from a subagent that works on beside it, and the agents that are tools.
_HEARS_FROM_SUBAGENT = ("wait_agent", "close_agent", "subagent_notification", "task-notification", "taskoutput")
_AGENTS_AS_TOOLS = ("mcp__codex__", "mcp__claude-code__", "mcp__gemini")
_PATH_ARGUMENT = r"(?m)^\w+: (\S+)$"


class Doubt(NamedTuple):
    """Why a file's content is not known from some page on."""

    page: int
    reason: str  # follows "page N"
    sealed: bool = False  # the content is on record, but withheld
    named: str = ""  # the name by which the agent's own call went for a file or a folder

    @property
    def text(self) -> str:
        return f"page {self.page} {self.reason}"


class SideEffects:
    def __init__(self, image: Image, commands: Mapping[int, CommandEffect]) -> None:
        self.suspects: list[int] = []  # the calls that may have changed some file
        self._image = image
        self._commands = commands
        self._spawns = {thread.call for thread in image.threads}
        delegations = (page for page in image.pages if (page.kind, page.action) == ("call", "delegate"))
        self._first_unrecorded = next((page.number for page in delegations if page.number not in self._spawns), None)
        self._suspected_of = {effect.call.command: effect.suspected for effect in commands.values()}
        self._by_name: defaultdict[str, list[tuple[int, Doubt]]] = defaultdict(list)
        self._first_commands: dict[str, Doubt] = {}  # by name
        rewound = after_edit = False
        for page in image.pages:
            names, cause = self._judge(page)
            if names and page.kind == "call":
                self.suspects.append(page.number)
            if page.kind != "note":
                after_edit = page.action == "edit"
            elif after_edit and re.search(_FORMATTER, page.label):
                names = [ANY_FILE]
            if page.thread == MAIN:
                if rewound and not page.rewound:
                    names, cause = [ANY_FILE], "follows a rewind, which"
                rewound = page.rewound
            for name in names:
                doubt = Doubt(page.number, f"{cause} may have changed it", named=name if page.kind == "call" else "")
                self._by_name[name].append((step_end(image, page), doubt))
                if page.number in commands:
                    self._first_commands.setdefault(name, doubt)
        for doubts in self._by_name.values():
            doubts.sort()

    def first(self, path: str, after: int, before: int) -> tuple[int, Doubt] | None:
        """The first suspect that ends strictly between two pages, with the page at which it ends."""
        found = []
        for name in (ANY_FILE, *joined(self._image.cwd, path).split("/")):
            doubts = self._by_name.get(name, [])
            index = bisect_right(doubts, after, key=lambda entry: entry[0])
            found += [entry for entry in doubts[index : index + 1] if entry[0] < before]
        return min(found, default=None)

    def first_to_name(self, path: str) -> Doubt | None:
        """The first command that went for a file by its name."""
        return self._first_commands.get(path.rpartition("/")[2])

    def _judge(self, page: Page) -> tuple[Iterable[str], str]:
        if page.kind in ("note", "call") and self._hears_from_an_unrecorded_agent(page):
            return [ANY_FILE], "heard from an unrecorded subagent, which"
        if page.kind == "note":
            return self._named_by_note(page), "is a note from the harness, which"
        if page.kind != "call" or page.action in ("read", "search", "fetch"):
            return (), ""
        if page.action == "delegate":
            return () if page.number in self._spawns else [ANY_FILE], "started an unrecorded subagent, which"
        if page.action == "edit" and not (page.paths and page.partner is not None):
            named = _names(page)
            return named or [ANY_FILE], f"is an edit {'with no result' if named else 'of a file not named'}, which"
        if page.flag == "poll" and page.command is not None:
            return self._suspected_of.get(page.command, ()), "waited for a command that"
        if page.action in ("run", "edit"):
            effect = self._commands.get(page.number)
            return effect.suspected if effect else (), "ran a command that"
        values = re.findall(_PATH_ARGUMENT, open_text(self._image, page) or "")
        return set(re.findall(_FILE_NAME, " ".join(values))), "called a tool that"

    def _hears_from_an_unrecorded_agent(self, page: Page) -> bool:
        has_started_one = self._first_unrecorded is not None and self._first_unrecorded < page.number
        tool = page.tool.lower()
        return tool.startswith(_AGENTS_AS_TOOLS) or (has_started_one and tool in _HEARS_FROM_SUBAGENT)

    def _named_by_note(self, note: Page) -> set[str]:
        """Most notes only mention a file. Those count that say it changed, or come of a hook or the person's shell."""
        if note.command is not None:
            command = command_of(self._image, note)
            return {ANY_FILE} if command is None else set().union(*map(names_changed, parse(command).invocations))
        tells_of_change = re.search(_TELLS_OF_CHANGE, f"{note.tool} {note.label}")
        return _names(note) or set(re.findall(_FILE_NAME, note.label) if tells_of_change else ())


def _names(page: Page) -> set[str]:
    return {re.split(r"[/\\]", path)[-1] for path in page.paths}
