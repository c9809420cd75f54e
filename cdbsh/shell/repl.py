"""The prompt."""

import os
from collections.abc import Iterator
from functools import partial

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import Style

from cdbsh.commands.common.rows import row
from cdbsh.framework.invoke import proceed
from cdbsh.render.output import warn
from cdbsh.shell.completion import ShellCompleter
from cdbsh.shell.dispatch import Shell
from cdbsh.shell.history import gated_history
from cdbsh.shell.scripts import statements
from cdbsh.text.display import printable

STYLE = Style.from_dict(
    {
        "prompt": "bold",
        "completion-menu": "reverse bg:default fg:default",
        "completion-menu.completion.current": "noreverse bold bg:default fg:default",
        "completion-menu.meta.completion": "reverse bg:default fg:default",
        "completion-menu.meta.completion.current": "noreverse bold bg:default fg:default",
    }
)


def color_depth() -> ColorDepth:
    return ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else ColorDepth.ANSI_COLORS_ONLY


def interact(shell: Shell) -> None:
    prompt: PromptSession[str] = PromptSession(
        history=gated_history(shell),
        completer=ShellCompleter(shell),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
        enable_history_search=True,
        bottom_toolbar=partial(_toolbar, shell),
        reserve_space_for_menu=6,
        style=STYLE,
        color_depth=color_depth(),
    )
    shell.output.may_scroll = True
    while True:
        try:
            line = prompt.prompt([("class:prompt", "(cdb) ")])
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        try:
            _obey(shell, line, prompt)
        except KeyboardInterrupt:
            warn("interrupted")
        except EOFError:
            warn("the definition was dropped")
        shell.exit_code = 0


def _obey(shell: Shell, typed: str, prompt: PromptSession[str]) -> None:
    if not typed.strip() and (again := shell.again):
        shell.report(partial(proceed, shell, again))
    lines = typed.split("\n")
    for statement in statements(lines, more=_continuation(prompt)):
        shell.at_terminal = shell.output.is_for_a_person
        shell.report(partial(shell.evaluate, statement))


def _continuation(prompt: PromptSession[str]) -> Iterator[str]:
    while True:
        yield prompt.prompt("> ")


def _toolbar(shell: Shell) -> str:
    image = shell.image
    page = row(image, shell.page())
    sealed = f" | {len(image.sealed)} sealed" if image.sealed else ""
    more = " | Enter continues" if shell.again else ""
    name = printable(os.path.split(shell.name.rstrip("/"))[1])[:24]
    return f" {name} | page {page.page} of {len(image.pages) - 1}: {printable(page.what.text)[:16]}{sealed}{more}"
