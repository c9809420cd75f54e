"""Being called back in the middle of long work, with no thread: one would rule out forks, and cannot stop a match."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def every(seconds: float, tick: Callable[[], None]) -> Iterator[None]:
    """It counts our own CPU time, so it rests while we wait. On Windows, or off the main thread, it never ticks."""
    import signal  # which a one-shot command to a pipe need not pay for
    import threading

    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, lambda *_: tick())
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
