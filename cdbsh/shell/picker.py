"""Choosing a session from the library by typing a few of its letters."""

from functools import cache
from pathlib import Path

from prompt_toolkit import Application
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
from cdbsh.render.blocks import text_of
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.repl import color_depth
from cdbsh.text.display import printable
from cdbsh.text.wording import clock, counted, dollars

ROWS = 12
PREVIEW_FINDINGS = 3


def pick(shell: Shell) -> str | None:
    """A session's id, or None if the person gave up."""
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


def describe(one: SessionSummary) -> str:
    cost = "" if one.usd is None else dollars(one.usd)
    return printable(f"{clock(one.ended, '%y-%m-%d')}  {one.folder_name[:12]:12} {cost:>7}  {one.title}")


def matching(query: str, choices: list[SessionSummary]) -> list[SessionSummary]:
    """Those that hold every word, then those that hold each word's letters in order."""
    wanted = query.lower().split()
    texts = [(one, f"{describe(one)} {one.agent} {one.folder_name} {one.branch}".lower()) for one in choices]
    close = [(one, text) for one, text in texts if all(_in_order(word, text) for word in wanted)]
    return [one for one, _ in sorted(close, key=lambda pair: not all(word in pair[1] for word in wanted))]


def _in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


class Picker:
    def __init__(self, choices: list[SessionSummary], shell: Shell) -> None:
        self._findings = cache(lambda id: findings_of(shell, [id]).get(id, []))
        self._choices = self._shown = choices
        self._at = 0

    def run(self) -> str | None:
        keys = KeyBindings()
        for key, step in {"up": -1, "c-p": -1, "down": 1, "c-n": 1, "pageup": -ROWS, "pagedown": ROWS}.items():
            keys.add(key)(lambda _, step=step: self._move(step))
        keys.add("enter")(lambda event: event.app.exit(self._shown[self._at].id) if self._shown else None)
        for key in ("c-c", "c-d", "escape"):
            keys.add(key)(lambda event: event.app.exit(None))
        query = BufferControl(Buffer(multiline=False, on_text_changed=self._narrow), [BeforeInput("session> ")])
        windows = [
            Window(query, height=1),
            Window(FormattedTextControl(self._lines), height=ROWS + 1),
            Window(FormattedTextControl(self._preview), height=PREVIEW_FINDINGS + 4, wrap_lines=False),
        ]
        application: Application[str | None] = Application(
            Layout(HSplit(windows)), key_bindings=keys, erase_when_done=True, color_depth=color_depth()
        )
        return application.run()

    def _move(self, step: int) -> None:
        self._at = max(min(self._at + step, len(self._shown) - 1), 0)

    def _narrow(self, query: Buffer) -> None:
        self._shown, self._at = matching(query.text, self._choices), 0

    def _lines(self) -> StyleAndTextTuples:
        first = max(self._at - ROWS + 1, 0)
        rows = enumerate(self._shown[first : first + ROWS], first)
        return [
            ("italic", f"{len(self._shown)} of {len(self._choices)}: type to narrow, Enter to attach, Esc to leave\n"),
            *(("reverse" if at == self._at else "", describe(one).replace("\n", " ") + "\n") for at, one in rows),
        ]

    def _preview(self) -> StyleAndTextTuples:
        if not self._shown:
            return []
        one = self._shown[self._at]
        findings = self._findings(one.id)
        lines = [
            ("", ""),
            ("bold", one.title),
            ("", f"{one.short_id}  {text_of(particulars(one))}"),
            ("", f"{counted(one.pages, 'page')}, {counted(len(findings), 'finding')}"),
            *(("ansiyellow", f"  {found.kind}: {brief(found)}") for found in findings[:PREVIEW_FINDINGS]),
        ]
        return [(style, printable(text).replace("\n", " ") + "\n") for style, text in lines]
