"""Choosing a session from the library by typing a few of its letters."""

from collections.abc import Callable
from functools import cache
from itertools import cycle
from pathlib import Path

from prompt_toolkit import Application
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.shortcuts import confirm

from cdbsh.commands.causes.analyze import brief
from cdbsh.commands.library.sessions import SessionSummary, findings_of, particulars, sessions
from cdbsh.core.errors import CdbshError
from cdbsh.library import discovery
from cdbsh.library.sync import keep_up, sync
from cdbsh.render.blocks import Block, Grid, Line, clipped, clipped_line, left, right, spare
from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.repl import color_depth
from cdbsh.text.wording import clock, counted

ROWS = 12
PREVIEW_FINDINGS = 3
FOLDER_WIDTH = 12
BRANCH_WIDTH = 24

# Tab goes round them. Each puts the greatest first, and leaves equals in the order given.
ORDERS: dict[str, Callable[[SessionSummary], float]] = {
    "date": lambda _: 0,
    "cost": lambda one: one.usd or 0,
    "size": lambda one: one.bytes,
}
COLUMNS = (left(), left(), spare(left()), spare(left()), right(), clipped())


def pick(shell: Shell) -> str | None:
    """A session's name, or None if the person gave up."""
    if not keep_up(shell.gate, shell.store) and (found := discovery.transcripts(())):
        if confirm(f"Add the {counted(len(found), 'transcript')} of your agents to the library?"):
            sync(found, shell.gate, shell.store)
        elif not sessions(shell).result.sessions:
            return None
    listed = sessions(shell).result.sessions
    if not listed:
        raise CdbshError("no agent's history was found here; try `cdbsh demo`, or `cdbsh attach FILE`")
    here = Path.cwd()
    return Picker(sorted(listed, key=lambda one: not (one.project and here.is_relative_to(one.project))), shell).run()


def _cells(one: SessionSummary) -> list[Line]:
    return [
        clock(one.ended, "%Y-%m-%d"),
        one.folder_name[:FOLDER_WIDTH],
        one.branch[:BRANCH_WIDTH],
        one.agent.partition("-")[0],
        one.cost_text,
        one.title,
    ]


def _laid_out(block: Block) -> list[str]:
    return list(TerminalLayout(get_app().output.get_size().columns, color=False).lines(block))


def matching(query: str, choices: list[SessionSummary]) -> list[SessionSummary]:
    """Those that hold every word. If there are none, those that hold each word's letters in order."""
    wanted = query.lower().split()
    texts = [(one, _searched(one)) for one in choices]
    exact = [one for one, text in texts if all(word in text for word in wanted)]
    return exact or [one for one, text in texts if all(_in_order(word, text) for word in wanted)]


def _searched(one: SessionSummary) -> str:
    day = clock(one.ended, "%Y-%m-%d")
    return f"{day} {one.short_id} {one.title} {one.agent} {one.folder_name} {one.branch}".lower()


def _in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


class Picker:
    def __init__(self, choices: list[SessionSummary], shell: Shell) -> None:
        self._findings = cache(lambda id: findings_of(shell, [id]).get(id, []))
        self._choices = self._shown = choices
        self._at = 0
        self._orders = cycle(ORDERS)
        self._order = next(self._orders)
        self._query = Buffer(multiline=False, on_text_changed=lambda _: self._narrow())

    def run(self) -> str | None:
        keys = KeyBindings()
        for key, step in {"up": -1, "c-p": -1, "down": 1, "c-n": 1, "pageup": -ROWS, "pagedown": ROWS}.items():
            keys.add(key)(lambda _, step=step: self._move(step))
        keys.add("enter")(lambda event: event.app.exit(self._shown[self._at].short_id) if self._shown else None)
        keys.add("tab")(lambda _: self._reorder())
        for key in ("c-c", "c-d", "escape"):
            keys.add(key, eager=True)(lambda event: event.app.exit(None))
        query = BufferControl(self._query, [BeforeInput("session> ")])
        windows = [
            Window(query, height=1),
            Window(FormattedTextControl(self._lines), height=ROWS + 1),
            Window(FormattedTextControl(self._preview), height=PREVIEW_FINDINGS + 4, wrap_lines=False),
        ]
        application: Application[str | None] = Application(
            Layout(HSplit(windows)), key_bindings=keys, erase_when_done=True, color_depth=color_depth()
        )
        application.ttimeoutlen = 0.05  # seconds until Esc is known not to be the start of an arrow key
        return application.run()

    def _move(self, step: int) -> None:
        self._at = max(min(self._at + step, len(self._shown) - 1), 0)

    def _reorder(self) -> None:
        self._order = next(self._orders)
        self._narrow()

    def _narrow(self) -> None:
        self._shown = sorted(matching(self._query.text, self._choices), key=ORDERS[self._order], reverse=True)
        self._at = 0

    def _lines(self) -> StyleAndTextTuples:
        first = max(self._at - ROWS + 1, 0)
        rows = enumerate(_laid_out(Grid(COLUMNS, map(_cells, self._shown[first : first + ROWS]))), first)
        count = f"{len(self._shown)} of {len(self._choices)}, by {self._order}"
        return [
            ("italic", f"{count}. Type to narrow; Tab sorts, Enter attaches, Esc leaves.\n"),
            *(("reverse" if at == self._at else "", f"{row}\n") for at, row in rows),
        ]

    def _preview(self) -> StyleAndTextTuples:
        if not self._shown:
            return []
        one = self._shown[self._at]
        findings = self._findings(one.id)
        lines: list[tuple[str, Line]] = [
            ("", ""),
            ("bold", one.title),
            ("", [f"{one.short_id}  ", *particulars(one)]),
            ("", f"{counted(one.pages, 'page')}, {counted(len(findings), 'finding')}"),
            *(("ansiyellow", f"  {found.kind}: {brief(found)}") for found in findings[:PREVIEW_FINDINGS]),
        ]
        return [(style, f"{row}\n") for style, line in lines for row in _laid_out(clipped_line(line))]
