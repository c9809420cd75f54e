"""A conversation's requests as a hash chain: counts, times and keyed hashes, and no content."""

import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.analysis.context.prompt_cache import CacheCause
from cdbsh.core.errors import DamageError
from cdbsh.core.pages import Turn
from cdbsh.live.admission import records
from cdbsh.system import files
from cdbsh.text.encoding import encode

Ending = Literal["answered", "upstream error", "unreachable", "stalled", "broken", "client left", "refused"]

_NAMED = "ledger"
_UNNAMED = "unnamed-ledger"  # of a conversation whose agent sends no id


class Fingerprint(NamedTuple):
    """Keyed hashes of a request, which tell whether a later one goes on from it."""

    items: int = 0
    history: str = ""
    frame: str = ""  # the tools and the system prompt


class LedgerLink(NamedTuple):
    time: float
    dialect: str
    ending: Ending
    status: int = 0  # the upstream's
    is_turn: bool = True  # or else the conversation was only counted or compacted
    thread: str = ""  # a hash
    has_tools: bool = False
    model: str = ""
    response: str = ""  # a hash of its id
    bytes_received: int = 0
    bytes_sent: int = 0
    masked: int = 0  # places, in the texts that this request was the first to hold
    withheld: int = 0  # texts, likewise
    calls_with_masks: int = 0  # new calls in which the model spelled out a mask
    budget: str = ""  # what the budget did, if there is one
    delay_seconds: float = 0.0  # that screening and cutting took
    received: Fingerprint = Fingerprint()
    sent: Fingerprint = Fingerprint()
    has_usage: bool = False
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    hour_cache_write: int = 0
    usd: float | None = None
    follows_a_turn: bool = False  # in this ledger, with which its use of the cache was compared
    cache: CacheCause = "stable"
    rebuilt_tokens: int = 0
    idle_seconds: int = 0

    @property
    def turn(self) -> Turn:
        return Turn(
            page=0,
            thread=self.thread,
            time=self.time,
            model=self.model,
            input=self.input,
            output=self.output,
            cache_read=self.cache_read,
            cache_write=self.cache_write,
            hour_cache_write=self.hour_cache_write,
        )


def name_for(identifier: str) -> str:
    """An id comes from outside, so it is never written down."""
    return sha256(encode(identifier)).hexdigest()[:32] if identifier else ""


def ledger_file(session: str, *, is_named: bool) -> Path:
    return records.folder_of(session) / (_NAMED if is_named else _UNNAMED)


class Ledger:
    """Each line is `HASH JSON`, where HASH is the SHA-256 of the hash before it and the JSON."""

    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        self._file = records.GrowingFile(file)
        self._last_hash = b""
        self.links: list[LedgerLink] = []
        self.is_damaged = False

    def refresh(self) -> None:
        """A line that does not follow from the one before is left out, and a gateway goes on after it."""
        for line in self._file.new_lines():
            recorded, _, entry = line.partition(b" ")
            if recorded == self._hash(entry) and (link := _parsed(entry)):
                self.links.append(link)
            else:
                self.is_damaged = True
            self._last_hash = recorded

    def append(self, link: LedgerLink) -> None:
        with files.locked(files.make_folder(self._folder)):
            self.refresh()
            entry = json.dumps(link._asdict(), separators=(",", ":")).encode()
            self._file.append([self._hash(entry) + b" " + entry])

    def _hash(self, entry: bytes) -> bytes:
        return sha256(self._last_hash + entry).hexdigest().encode()


def _parsed(entry: bytes) -> LedgerLink | None:
    try:
        link = LedgerLink(**json.loads(entry))
        return link._replace(received=Fingerprint(*link.received), sent=Fingerprint(*link.sent))
    except (RecursionError, TypeError, ValueError):
        return None


def unnamed_ledgers(since: float) -> list[Path]:
    return [file for file in records.all_sessions().glob(f"*/{_UNNAMED}") if file.stat().st_mtime >= since]


def links_for(session: str, since: float) -> Iterator[LedgerLink]:
    """A session's own links. If it has no ledger, those of the unnamed conversations that went on after `since`."""
    own = ledger_file(session, is_named=True)
    for file in [own] if own.exists() else unnamed_ledgers(since):
        ledger = Ledger(file)
        ledger.refresh()
        if not ledger.is_damaged:
            yield from ledger.links
        elif file == own:
            raise DamageError(f"the hash chain of {file} is broken; delete it to go by the transcript alone")
