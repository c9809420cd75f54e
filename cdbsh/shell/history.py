"""The prompt's history, which keeps no credential."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from cdbsh.core.errors import CdbshError
from cdbsh.core.verdict import MASK
from cdbsh.shell.dispatch import Shell
from cdbsh.system import files
from cdbsh.system.home import home

RECALLED_LINES = 1000

# `mask` or a prefix of it, alone or as the command of `pipe` or `define`. It is kept before it has run.
_MASK_COMMAND = re.compile(r"(?m)^(\s*(?:(?:\||pi\w*|def\w*\s+\S+)\s*)?m(?:a|as|ask)?[ \t]+)\S.*")


class GatedHistory(FileHistory):
    """Lines pass the gate on their way in, and again on their way out, since more may be known by then."""

    def __init__(self, file: Path, masked: Callable[[str], str]) -> None:
        super().__init__(file)
        self._masked = masked

    def append_string(self, string: str) -> None:
        for line in self._gated([string]):
            super().append_string(line)

    def load_history_strings(self) -> Iterable[str]:
        return self._gated(list(super().load_history_strings())[:RECALLED_LINES])

    def _gated(self, lines: Iterable[str]) -> Iterable[str]:
        for line in lines:
            with suppress(CdbshError):  # a line that cannot be masked is not kept
                yield self._masked(_MASK_COMMAND.sub(lambda command: command[1] + MASK, line))


def gated_history(shell: Shell) -> History:
    with suppress(OSError):
        file = files.make_folder(home()) / "history"
        file.touch(0o600)
        return GatedHistory(file, lambda line: shell.image.masked(line, "prompt"))
    return InMemoryHistory()
