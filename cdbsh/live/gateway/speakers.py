"""Telling which session, and which of its threads, a request is from."""

from collections.abc import Mapping
from typing import NamedTuple

from cdbsh.live.gateway.wire.view import RequestView
from cdbsh.system import home

_SESSION_HEADERS = ("x-claude-code-session-id", "session-id", "session_id")
_THREAD_HEADERS = ("x-claude-code-agent-id", "thread-id")


class Speaker(NamedTuple):
    session: str
    thread: str  # empty for the main thread of a named session
    is_named: bool  # by the agent itself


def named_in(headers: Mapping[str, str]) -> tuple[str, str]:
    """The session and the thread, as far as the agent names them."""
    return _first_header(headers, _SESSION_HEADERS), _first_header(headers, _THREAD_HEADERS)


def speaker_of(headers: Mapping[str, str], view: RequestView) -> Speaker:
    """Where the agent sends no id, a session is known by its first item, and a thread by its first prompt."""
    session, thread = named_in(headers)
    if session:
        return Speaker(session=session, thread="" if thread == session else thread, is_named=True)
    first = next((item.digest for item in view.items if item.role != "system"), b"")
    prompt = next((item.digest for item in view.items if item.kind == "prompt"), b"")
    return Speaker(session=home.sign(first).hex(), thread=home.sign(prompt).hex(), is_named=False)


def _first_header(headers: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next((headers[name] for name in names if headers.get(name)), "")
