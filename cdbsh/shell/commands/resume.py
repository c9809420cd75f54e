"""`resume`: going on with the session in its agent."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.analysis.files.history import FileHistory
from cdbsh.commands.common.screenful import name_pages
from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import page_number
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, Code, Styled, dim
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted, first_few

FILES_NAMED = 12

LastPage = Annotated[
    int | None, Param("PAGE", "start a new session that ends at this page", parse=page_number, completes="page")
]


class Resumption(NamedTuple):
    session: str  # the agent's id
    cwd: Path
    command: list[str]
    state: str  # "kept", "restored", "new" or "unknown"
    recorded_cwd: str
    page: int | None  # the last of a new session
    sealed: list[int]  # masked or stubbed in a new session, and still whole in any other
    changed: list[str]  # the files that the old session changed after `page`
    suspects: list[int]  # its calls after `page` that may have changed others

    def show(self) -> Iterator[Block]:
        yield from self._what_was_done()
        if self.changed:
            names = first_few(self.changed, FILES_NAMED)
            yield Styled(f"Changed since page {self.page}, and not put back: {names}.", "warning")
        if self.suspects:
            yield f"{'Other files' if self.changed else 'Files'} may have been changed by {name_pages(self.suspects)}."
        if self.page is not None and not self.changed and not self.suspects:
            yield dim(f"The session recorded no change to a file after page {self.page}.")
        if self.recorded_cwd and os.path.realpath(self.recorded_cwd) != str(self.cwd):
            yield f"It was recorded in {self.recorded_cwd}. That is used only if it exists and the session is your own."
        yield f"In {self.cwd}:"
        yield Code(shlex.join(self.command), "sh")

    def _what_was_done(self) -> Iterator[Block]:
        sealed = counted(len(self.sealed), "sealed page")
        if self.state == "new":
            yield f"Made a new session, which ends at page {self.page}. The original is unchanged."
            if self.sealed:
                yield f"It has {sealed} masked or stubbed."
        elif self.state == "restored":
            yield "Put back the transcript, which its agent no longer had."
        elif self.sealed:
            remedy = " Resuming at `last` makes a copy that is safe." if self.state == "kept" else ""
            yield Styled(f"The agent's own transcript holds {sealed}, which it may send again.{remedy}", "warning")


@command("resume 12")
def resume(shell: Shell, at: LastPage = None) -> Resumption | Notice:
    """Go on with this session in its agent, or with a new one that ends at a page.

    The agent is started only when you type this at the prompt, and you come back when it ends. A script gets the
    command instead. `cdbsh help resume` says more.
    """
    resumption = prepared(shell, at)
    if not shell.at_terminal or resumption.state == "unknown":
        return resumption
    code = start_agent(shell, resumption)
    return Notice(f"It exited with {code}." if code else "")


def prepared(shell: Shell, at: int | None) -> Resumption:
    image = shell.image
    ready = shell.prepare_to_resume(None if at is None else shell.page(at))
    end = len(image.pages) if ready.page is None else ready.page
    history = shell.image.analysis(FileHistory)
    return Resumption(
        session=ready.session,
        cwd=ready.cwd,
        command=ready.command,
        state=ready.state,
        recorded_cwd=image.cwd,
        page=ready.page,
        sealed=[number for number in image.sealed if number <= end],
        changed=[file.path for file in history.changed if max(file.edits) > end],
        suspects=[call for call in history.side_effects.suspects if call > end],
    )


def start_agent(shell: Shell, resumption: Resumption) -> int:
    """Show what was prepared, and hand the terminal over. Gives the agent's exit code, as a shell would."""
    shell.output.report(resumption, scroll=False)
    name, *arguments = resumption.command
    program = shutil.which(name)  # before changing folder, so that a relative entry of PATH finds nothing there
    if program is None:
        raise CdbshError(f"`{name}` is not on PATH; the session is ready, so run the command above yourself")
    before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the agent's
    try:
        code = subprocess.run([Path(program).absolute(), *arguments], cwd=resumption.cwd, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, before)
    return code if code >= 0 else 128 - code
