"""A line that says that work is going on, once it has taken a second. It suits work whose size is not known."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cdbsh.system.timers import every

AFTER_SECONDS = 1.0
_CLEAR_LINE = "\r\x1b[K"

_ticking = ExitStack()


@contextmanager
def working() -> Iterator[None]:
    """Also a decorator. When an inner one ends, so does the outer, since output or another program may follow."""
    stop_working()
    if sys.stderr and sys.stderr.isatty():
        _ticking.enter_context(_notice())
    try:
        yield
    finally:
        stop_working()


def stop_working() -> None:
    _ticking.close()


@contextmanager
def _notice() -> Iterator[None]:
    started, is_shown = time.monotonic(), False

    def show() -> None:
        nonlocal is_shown
        is_shown = True
        _write(f"{_CLEAR_LINE}Working for {time.monotonic() - started:.0f} s. Ctrl-C stops it.")

    try:
        with every(AFTER_SECONDS, show):
            yield
    finally:
        if is_shown:
            _write(_CLEAR_LINE)


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()
