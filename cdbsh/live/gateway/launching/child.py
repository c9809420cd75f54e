"""Running an agent as if the shell had: on the same terminal, with the same signals and the same end."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import FrameType

_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_PASSED_ON = (*_FROM_THE_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


def run_to_its_end(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Gives its exit code, or the negative of the signal that ended it. For the main thread alone."""
    child: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def pass_on(number: int, _frame: FrameType | None) -> None:
        if child is None:
            early.append(number)
        elif not (number in _FROM_THE_KEYBOARD and _holds_the_terminal()):  # which has sent it to both of us
            with suppress(ProcessLookupError):
                os.kill(child.pid, number)

    # One that is ignored, as under nohup, is left so for the agent to inherit.
    heeded = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, pass_on) for number in heeded}
    try:
        child = subprocess.Popen(command, env=environment, close_fds=False)
        for number in early:
            os.kill(child.pid, number)
        child.returncode = _wait_for(child.pid)
        return child.returncode
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _wait_for(process: int) -> int:
    while True:
        _, status = os.waitpid(process, os.WUNTRACED)
        if not os.WIFSTOPPED(status):
            return os.waitstatus_to_exitcode(status)
        if _holds_the_terminal():  # the shell takes it back only once we have stopped too
            signal.raise_signal(signal.SIGSTOP)
            os.kill(process, signal.SIGCONT)


def _holds_the_terminal() -> bool:
    with suppress(OSError), open(os.ctermid(), "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def end_by(number: int) -> None:
    """A shell treats a death by a signal unlike any exit code: Ctrl-C then stops a loop, too."""
    if number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):  # none of which dumps our memory
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
