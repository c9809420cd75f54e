"""What a reader yields. The image writer turns these into a page table."""

from typing import NamedTuple

from cdbsh.core.pages import MAIN, Action, FileFact, Flag, Kind


class Entry(NamedTuple):
    """A page to be. A result gets its tool and action from the call with the same `call_id`."""

    kind: Kind
    text: str
    thread: str = MAIN
    time: float | None = None
    id: str = ""  # for a Rewind or a Compacted to name; several entries may share one
    tool: str = ""
    call_id: str = ""
    label: str = ""  # by default the start of the text
    action: Action = ""
    paths: tuple[str, ...] = ()
    facts: tuple[FileFact, ...] = ()
    pictures: tuple[str, ...] = ()  # base64
    error: bool = False
    unseen: bool = False
    preamble: int = 0  # in bytes
    command: str = ""  # the shell command that a call runs, or polls
    description: str = ""
    exit_code: int | None = None
    flag: Flag = ""
    folder: str = ""  # where a call asks for its command to start


class Usage(NamedTuple):
    """A response's usage. The first with an `id` places the turn, before the thread's next entry; the last counts."""

    id: str
    thread: str = MAIN
    time: float | None = None
    model: str = ""
    input: int = 0  # without the cached tokens
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # The rest are as in `Turn`.
    hour_cache_write: int = 0
    cache_seconds: int = 0
    usd: float | None = None
    response_id: str = ""
    aside: bool = False


class Compacted(NamedTuple):
    """Earlier entries of the thread left the context here. Yield it before the summary."""

    thread: str = MAIN
    trigger: str = ""
    tokens_before: int | None = None
    trimmed: tuple[str, ...] | None = None  # call ids, if only their results left
    kept: tuple[str, ...] = ()  # entry ids


class Rewind(NamedTuple):
    """The thread's entries so far, from the first with this id on, were abandoned."""

    id: str
    thread: str = MAIN


class Spawn(NamedTuple):
    """A subagent, and the call that started it. It may be yielded again when more is known."""

    thread: str
    call_id: str = ""
    apart: bool = False  # its entries follow from a file of their own, and are merged in by time


class About(NamedTuple):
    """Facts of the whole session. The first id and folder count, and the last title."""

    id: str = ""
    cwd: str = ""
    title: str = ""
    agent: str = ""  # by default the reader's name
    caveat: str = ""  # what the format does not record
    branch: str = ""  # in git
    project: str = ""  # the repository's own folder, if `cwd` is a worktree of it
    parent: str = ""  # if this file is a subagent's, the id of the session whose thread it is
    forked_from: str = ""  # the id of the session whose past this one shares


class Skipped(NamedTuple):
    """A record of a type that the reader does not know. Known bookkeeping yields nothing."""

    type: str


Event = Entry | Usage | Compacted | Rewind | Spawn | About | Skipped
