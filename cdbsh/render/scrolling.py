"""Sending long output through $PAGER."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

DEFAULT_PAGER = "more" if os.name == "nt" else "less"
LESS_OPTIONS = "FRX -PsSpace for more, / to search, q to leave$"  # unless the person has their own


def scroll(lines: Iterable[bytes], screen: BinaryIO, size: os.terminal_size) -> None:
    """Write what fits the screen, and send anything longer through $PAGER."""
    lines = iter(lines)
    first = list(islice(lines, size.lines))
    rows = sum(1 + len(re.sub(rb"\x1b\[[\d;]*m", b"", line).decode()[:-2]) // size.columns for line in first)
    pager = os.environ.get("PAGER", DEFAULT_PAGER).strip()
    if rows < size.lines - 1 or not pager or not shutil.which(pager.split()[0]):
        screen.writelines(chain(first, lines))
        return
    environment = {"LESS": LESS_OPTIONS, "LESSCHARSET": "utf-8", **os.environ}
    environment["LESS"] += " -R"
    process = subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=environment)
    assert process.stdin
    try:
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.writelines(chain(first, lines))
    finally:
        while process.returncode is None:
            with suppress(KeyboardInterrupt):  # `less` has its own use for Ctrl-C
                process.wait()


def screen_size() -> os.terminal_size:
    return shutil.get_terminal_size()
