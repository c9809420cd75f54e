"""Writing results and errors: as JSON, as plain text, or to a terminal."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TextIO

from cdbsh.core.errors import CdbshError
from cdbsh.render.answers import Result
from cdbsh.render.json import json_line
from cdbsh.render.layout import plain
from cdbsh.system import files
from cdbsh.text.display import printable


class StdoutError(BaseException):
    """No result can be written, so there is no point in going on."""


class Output:
    def __init__(self, settings: Mapping[str, Any], *, json: bool = False) -> None:
        self.json = json
        self.may_scroll = False
        self._settings = settings

    @property
    def is_for_a_person(self) -> bool:
        return is_terminal(sys.stdout) and not self.json

    def report(self, result: Result | None, error: CdbshError | None = None, *, scroll: bool = True) -> None:
        if sys.stdout is None:
            raise StdoutError("it is closed")
        try:
            sys.stdout.flush()
            if self.json:
                sys.stdout.buffer.write(json_line(result, error))
            elif result is not None:
                self._show(result, scroll)
            sys.stdout.buffer.flush()
        except OSError as fault:
            if fault.filename or isinstance(fault, BrokenPipeError):
                raise
            raise StdoutError(files.explain(fault)) from None
        if error and not self.json:
            warn(str(error))

    def _show(self, result: Result, scroll: bool) -> None:
        if not sys.stdout.isatty():
            sys.stdout.buffer.writelines(plain(result, self._settings["width"] or None))
            return

        from cdbsh.render import scrolling, terminal  # rich is slow to import

        size = scrolling.screen_size()
        color = self._settings["color"] and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        layout = terminal.TerminalLayout(self._settings["width"] or size.columns, color)
        lines = (f"{line}\n".encode() for block in result.show() for line in layout.lines(block))
        if scroll and self.may_scroll and self._settings["pager"]:
            scrolling.scroll(lines, sys.stdout.buffer, size)
        else:
            sys.stdout.buffer.writelines(lines)


def warn(message: str) -> None:
    if sys.stderr:
        with suppress(OSError):  # the exit code is all that is left
            sys.stderr.write(f"cdbsh: {printable(message).replace(chr(10), ' ')}\n")
            sys.stderr.flush()


def is_terminal(stream: TextIO | None) -> bool:
    """A stream that was closed before we started is None."""
    return stream is not None and stream.isatty()
