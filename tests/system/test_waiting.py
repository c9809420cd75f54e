import io
import signal
import sys

import pytest

from cdbsh.system import waiting

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")


def stderr(monkeypatch, *, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    return stream


def test_long_work_says_so_and_wipes_its_line_even_when_interrupted(monkeypatch):
    screen = stderr(monkeypatch, is_terminal=True)
    monkeypatch.setattr(waiting, "AFTER_SECONDS", 0.01)
    with pytest.raises(KeyboardInterrupt), waiting.working():
        while not screen.getvalue():
            pass
        raise KeyboardInterrupt
    assert screen.getvalue().endswith("Ctrl-C stops it.\r\x1b[K")
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_short_work_is_silent(monkeypatch):
    screen = stderr(monkeypatch, is_terminal=True)
    with waiting.working():
        pass
    assert screen.getvalue() == ""


def test_an_inner_piece_of_work_ends_the_notice(monkeypatch):
    stderr(monkeypatch, is_terminal=True)
    with waiting.working():
        assert signal.getitimer(signal.ITIMER_VIRTUAL) != (0, 0)
        with waiting.working():
            pass
        assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_a_pipe_gets_no_notice(monkeypatch):
    stderr(monkeypatch, is_terminal=False)
    with waiting.working():
        assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)
