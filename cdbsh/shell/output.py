"""Writing results and errors: as JSON, as plain text, or to a terminal."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cdbsh.core.errors import CdbshError
from cdbsh.core.text import printable
from cdbsh.core.view import Raw, Result
from cdbsh.shell.layout import Layout

_SCALARS = frozenset({str, int, float, bool, type(None)})


class Output:
    def __init__(self, settings: Mapping[str, Any], *, json: bool = False) -> None:
        self.json = json
        self.may_page = False
        self._settings = settings

    @property
    def is_for_a_person(self) -> bool:
        return sys.stdout.isatty() and not self.json

    def report(self, result: Result | None, error: CdbshError | None = None) -> None:
        sys.stdout.flush()
        if self.json:
            sys.stdout.buffer.write(json_line(result, error))
        elif result is not None:
            self._show(result)
        sys.stdout.buffer.flush()
        if error and not self.json:
            warn(str(error))

    def _show(self, result: Result) -> None:
        if not sys.stdout.isatty():
            sys.stdout.buffer.writelines(plain(result, self._settings["width"] or None))
            return
        import shutil

        from cdbsh.shell import terminal

        size = shutil.get_terminal_size()
        color = self._settings["color"] and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        layout = terminal.TerminalLayout(self._settings["width"] or size.columns, color)
        lines = (f"{line}\n".encode() for block in result.show() for line in layout.lines(block))
        if self.may_page and self._settings["pager"]:
            terminal.page(lines, sys.stdout.buffer, size)
        else:
            sys.stdout.buffer.writelines(lines)


def plain(result: Result, width: int | None = None) -> Iterator[bytes]:
    layout = Layout(width)
    for block in result.show():
        yield from [block.data] if isinstance(block, Raw) else (f"{line}\n".encode() for line in layout.lines(block))


def warn(message: str) -> None:
    sys.stderr.write(f"cdbsh: {printable(message).replace(chr(10), ' ')}\n")
    sys.stderr.flush()


def json_line(result: object, error: CdbshError | None = None) -> bytes:
    import json

    answer = {} if result is None else as_data(result)
    if error:
        answer["error"] = {"code": error.code, "message": str(error)}
    return json.dumps(answer, check_circular=False).encode().replace(b"\x7f", b"\\u007f") + b"\n"


def as_data(value: Any) -> Any:
    """A result as what JSON can hold: each named tuple becomes an object, without the error that it may carry."""
    if hasattr(value, "_fields"):
        return _members(zip(value._fields, value, strict=True))
    if isinstance(value, dict):
        return _members(value.items())
    if isinstance(value, (list, tuple, Iterator)):
        return [as_data(item) for item in value]
    return value if type(value) in _SCALARS else str(value)


def _members(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value if type(value) in _SCALARS else as_data(value) for name, value in pairs if name != "failure"}
