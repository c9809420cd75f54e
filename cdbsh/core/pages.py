"""The rows of a page table. They are tuples, since a session has up to a hundred thousand of them to load."""

from collections.abc import Set
from typing import Literal, NamedTuple

Kind = Literal["prompt", "reply", "thinking", "call", "result", "summary", "note"]
KINDS: tuple[Kind, ...] = ("prompt", "reply", "thinking", "call", "result", "summary", "note")

# What a call does, whatever its agent calls the tool. "edit" covers writing, deleting and moving files too.
Action = Literal["", "read", "edit", "run", "search", "fetch", "delegate"]

# What an agent's record says of a page, beyond its kind:
# "rejected" is on the result of a call that the person turned down;
# "blocked" is on the result of a call that a hook or a rule refused, so that it never ran;
# "interrupted" is on the result or the note which says that the person stopped the agent;
# "poll" is on a call that only waits for, or types into, the command of an earlier call.
Flag = Literal["", "rejected", "blocked", "interrupted", "poll"]

MAIN = "main"
UNKNOWN_FOLDER = "$PWD"  # as for a script whose commands start in several
HEAVY_BYTES = 4096
TOKEN_BYTES = 4


class Page(NamedTuple):
    """One thing that entered or left the model's context. Its body is in the swap."""

    number: int
    kind: Kind
    thread: str
    time: float | None
    digest: bytes  # SHA-256 of the body
    size: int
    label: str  # one line about it: a call's path, command or URL, or the start of a text; empty for a result
    tool: str  # for a note, where it came from
    call_id: str
    partner: int | None  # a call's result, or a result's call
    action: Action  # on a call and on its result
    paths: tuple[str, ...]  # on a call: the files that it reads or edits
    error: bool
    unseen: bool  # in the transcript, but never in the model's context
    rewound: bool  # on a branch that the person abandoned
    preamble: int  # leading bytes that differ on every run, such as a wall time
    pictures: tuple[bytes, ...]  # digests
    facts: bytes | None  # digest of its FileFacts
    command: bytes | None = None  # digest of the shell command that a call ran, or polls
    description: str = ""  # the model's own words on what a call is for
    exit_code: int | None = None  # on a command's result, if it was recorded
    flag: Flag = ""
    folder: str | None = None  # where a call asks for its command to start, if it does; None in an older table

    @property
    def tokens(self) -> int:
        return tokens(self.size)

    @property
    def heavy(self) -> bool:
        return self.kind == "result" and self.size > HEAVY_BYTES

    @property
    def is_request(self) -> bool:
        """Whether the person wrote it. A subagent's prompt is the model's own."""
        return self.kind == "prompt" and self.thread == MAIN

    @property
    def blobs(self) -> set[bytes]:
        """The digests of all that it keeps in the swap."""
        return {self.digest, *filter(None, (self.facts, self.command)), *self.pictures}


class FileFact(NamedTuple):
    """What a call asked of a file, or what its result recorded about one.

    On a call: "write" (`text` is the content), "edit" (`old` becomes `text`), "delete", "move" (`text` is the new
    path). On a result: "before" (`text` is the whole file before the call) and "read" (the result's own body shows
    the file from `first_line`; `total_lines` is 0 if it was not recorded) and "hunk" (the whole lines `old`, which
    started at `first_line` before the call, became `text`).
    """

    path: str
    verb: Literal["write", "edit", "delete", "move", "before", "read", "hunk"]
    text: str = ""
    old: str = ""
    everywhere: bool = False
    first_line: int = 1
    total_lines: int = 0

    @property
    def paths(self) -> tuple[str, ...]:
        """A move has two: where from, and where to."""
        return (self.path, self.text) if self.verb == "move" else (self.path,)


class Turn(NamedTuple):
    """One response of the model, with its recorded usage."""

    page: int  # the response's first page: the window held what came before it
    thread: str
    time: float | None
    model: str
    input: int  # without the cached tokens
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int = 0  # the part of `cache_write` that is kept for an hour, at a higher price
    cache_seconds: int = 0  # how long the provider keeps what was cached, if that is known
    usd: float | None = None  # the cost, if the agent recorded it
    response_id: str = ""  # the provider's id, if any, by which a response that was copied elsewhere counts once
    aside: bool = False  # it is paid for, but was no request of this thread: an advisor's, or a total's remainder

    @property
    def window(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Compaction(NamedTuple):
    """A point at which pages left the context."""

    page: int  # the first page after it: the summary, if there is one
    thread: str
    trigger: str
    tokens_before: int | None
    trimmed: tuple[int, ...] | None  # a partial compaction drops these pages alone; None for a full one
    kept: tuple[int, ...]  # earlier pages that a full compaction kept

    def drops(self, held: Set[int]) -> Set[int]:
        """Which of the pages in the context leave it."""
        return held - set(self.kept) if self.trimmed is None else held & set(self.trimmed)


class Thread(NamedTuple):
    """A subagent."""

    id: str
    call: int | None  # the page that started it


class Slice(NamedTuple):
    """A verbatim part of a page. Lines count from 1."""

    page: int
    first_line: int
    last_line: int
    text: str


def tokens(size: int) -> int:
    """Estimate the tokens in `size` bytes."""
    return -(-size // TOKEN_BYTES)
