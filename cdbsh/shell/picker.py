"""Choosing a session from the library by typing a few of its letters."""

import asyncio
from itertools import cycle
from pathlib import Path
from time import monotonic

from prompt_toolkit import Application
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.shortcuts import confirm

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.commands.causes.analyze import brief
from cdbsh.commands.library.sessions import SORTS, SessionSummary, findings_of, ordered, particulars, sessions
from cdbsh.core.errors import CdbshError
from cdbsh.library import discovery
from cdbsh.library.catalog import Catalog
from cdbsh.library.sync import keep_up, sync
from cdbsh.render.blocks import Block, Grid, Line, clipped, clipped_line, left, right, spare
from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.repl import color_depth
from cdbsh.text.wording import DAY, clock, counted

ROWS = 12
PREVIEW_FINDINGS = 3
FOLDER_WIDTH = 12
BRANCH_WIDTH = 24

BUSY_SECONDS = 0.05  # for which findings are looked for, before a key is
COLUMNS = (left(), left(), spare(left()), spare(left()), right(), right(), clipped())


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
    listed.sort(key=lambda one: not (one.project and here.is_relative_to(one.project)))
    with Catalog(shell.gate) as catalog:
        return Picker(listed, catalog).run()


def _cells(one: SessionSummary, findings: int) -> list[Line]:
    return [
        clock(one.ended, DAY),
        one.folder_name[:FOLDER_WIDTH],
        one.branch[:BRANCH_WIDTH],
        one.agent.partition("-")[0],
        one.cost_text,
        f"{findings}!".rjust(3) if findings else "   ",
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
    day = clock(one.ended, DAY)
    return f"{day} {one.short_id} {one.title} {one.agent} {one.folder_name} {one.branch}".lower()


def _in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


class Picker:
    def __init__(self, choices: list[SessionSummary], catalog: Catalog) -> None:
        self._catalog = catalog
        self._findings: dict[str, list[Diagnosis]] = {}  # of the sessions that have been looked at, by id
        self._choices = self._shown = choices
        self._at = 0
        self._orders = cycle(SORTS)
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
        return application.run(pre_run=lambda: self._start_looking(application))

    def _start_looking(self, application: Application[str | None]) -> None:
        application.create_background_task(self._look_for_findings())

    async def _look_for_findings(self) -> None:
        """That reads the sessions, so it is done between keys: for the rows in view, or for all to sort by them."""
        while True:
            await asyncio.sleep(BUSY_SECONDS / 5)
            if not (waiting := self._waiting()):
                await asyncio.sleep(BUSY_SECONDS)
                continue
            end = monotonic() + BUSY_SECONDS
            while waiting and monotonic() < end:
                self._findings_of(waiting.pop(0))
            if self._order == "findings":
                self._sort_again()
            get_app().invalidate()

    def _waiting(self) -> list[SessionSummary]:
        wanted = self._shown if self._order == "findings" else self._shown[self._top : self._top + ROWS]
        return [one for one in wanted if one.id not in self._findings]

    def _findings_of(self, one: SessionSummary) -> list[Diagnosis]:
        if one.id not in self._findings:
            self._findings[one.id] = findings_of(self._catalog, [one.id]).get(one.id, [])
        return self._findings[one.id]

    def _count(self, one: SessionSummary) -> int:
        """Of its findings, if they have been looked for."""
        return len(self._findings.get(one.id, ()))

    @property
    def _top(self) -> int:
        return max(self._at - ROWS + 1, 0)

    def _move(self, step: int) -> None:
        self._at = max(min(self._at + step, len(self._shown) - 1), 0)

    def _reorder(self) -> None:
        self._order = next(self._orders)
        self._narrow()

    def _narrow(self) -> None:
        self._shown = ordered(matching(self._query.text, self._choices), self._order, self._count)
        self._at = 0

    def _sort_again(self) -> None:
        """If the person has moved to a session, it stays chosen."""
        chosen = self._shown[self._at]
        self._shown = ordered(self._shown, self._order, self._count)
        self._at = self._shown.index(chosen) if self._at else 0

    def _lines(self) -> StyleAndTextTuples:
        cells = [_cells(one, self._count(one)) for one in self._shown[self._top : self._top + ROWS]]
        rows = enumerate(_laid_out(Grid(COLUMNS, cells)), self._top)
        count = f"{len(self._shown)} of {len(self._choices)}, by {self._order}"
        waiting = len(self._waiting()) if self._order == "findings" else 0
        advice = f"{waiting:,} still to read" if waiting else "Type to narrow; Tab sorts, Enter attaches, Esc leaves"
        return [
            ("italic", f"{count}. {advice}.\n"),
            *(("reverse" if at == self._at else "", f"{row}\n") for at, row in rows),
        ]

    def _preview(self) -> StyleAndTextTuples:
        if not self._shown:
            return []
        one = self._shown[self._at]
        findings = self._findings_of(one)
        lines: list[tuple[str, Line]] = [
            ("", ""),
            ("bold", one.title),
            ("", [f"{one.short_id}  ", *particulars(one)]),
            ("", f"{counted(one.pages, 'page')}, {counted(len(findings), 'finding')}"),
            *(("", f"  {found.kind}: {brief(found)}") for found in findings[:PREVIEW_FINDINGS]),
        ]
        return [(style, f"{row}\n") for style, line in lines for row in _laid_out(clipped_line(line))]
