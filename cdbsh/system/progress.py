"""A progress bar on stderr, for a terminal only, and only once there is something to wait for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from cdbsh.system.waiting import stop_working


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the work just done, and the whole."""
    with ExitStack() as stack:

        @cache
        def bar(total: int) -> tuple[Any, int]:
            from rich.console import Console
            from rich.progress import Progress

            stop_working()
            stack.close()
            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            return shown, shown.add_task(description, total=total)

        def advance(done: int, total: int) -> None:
            if sys.stderr.isatty():
                shown, task = bar(total)
                shown.advance(task, done)

        yield advance
