"""The four kinds of plugin. Each is a class that takes no arguments."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from cdbsh.core.pages import Kind
from cdbsh.core.ranking import Chunk, Question
from cdbsh.core.verdict import Finding

if TYPE_CHECKING:
    from cdbsh.core.events import Event
    from cdbsh.sources.transcript import Transcript


class Reader(Protocol):
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        """Whether a file that opens with these records is in this format."""

    def read(self, transcript: "Transcript") -> Iterable["Event"]:
        """The session's events, in order."""

    def history(self) -> Iterable[Path]:
        """The transcripts in the agent's usual places."""


class StoredSession(NamedTuple):
    id: str  # tells it from the others in its store
    stamp: str  # changes whenever the session does


@runtime_checkable
class ReadsStores(Protocol):
    """A reader whose agent keeps sessions in a store: a database, an archive, or a folder of many small files."""

    def stores(self) -> Iterable[Path]:
        """The stores in the agent's usual places."""

    def is_store(self, path: Path) -> bool:
        """Whether a file that was named, or met in a folder, is one of its stores. It must be quick to say no."""

    def sessions_in(self, store: Path) -> Iterable[StoredSession]:
        """Subagents are parts of their parents, and are not listed."""

    def export(self, store: Path, session_id: str) -> Mapping[str, bytes]:
        """One session's records and nothing else, as files by name that `read` takes, the main one first."""


@runtime_checkable
class KeepsTitlesApart(Protocol):
    """A reader whose agent keeps the titles of all its sessions in one place, outside their files."""

    def title_of(self, transcript: Path, session_id: str) -> str:
        """Empty if there is none. `sync` asks for each session every time, so it must be quick."""


@runtime_checkable
class KeepsOffsets(Protocol):
    """A reader whose files point into each other by byte offsets, which any change to a copy would break."""

    def mend_offsets(self, original: Path, copy: Path, names: Sequence[str]) -> None:
        """Correct the files in the folder `copy`, which were made from those of the same names in `original`."""


@runtime_checkable
class KeepsSideFiles(Protocol):
    """A reader whose agent keeps parts of a session in files beside the main one."""

    def may_be_side_file(self, path: PurePath) -> bool:
        """If so, the file is taken for a session of its own only if no other session turns out to hold it."""


@runtime_checkable
class RenamesSideFiles(Protocol):
    """A reader that finds side files by the main file's name, so that a copy under another name must move them."""

    def side_name(self, name: str, *, session_id: str, main: str, new_main: str) -> str:
        """What the side file `name` must be called once the main file is called `new_main`."""


@runtime_checkable
class CutsTurns(Protocol):
    """A reader from whose files `slim` may take whole turns."""

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> dict[str, Any]:
        """A record in which the user says `text`, and that can take the place of a run of records."""


@runtime_checkable
class HoldsRequests(Protocol):
    """A reader whose files may be requests to a model, in which `slim` must spare what the cache marks cover."""

    has_cache_marks: bool


@runtime_checkable
class Resumes(Protocol):
    """A reader whose agent can go on with a session."""

    def resume_command(self, session_id: str) -> list[str]:
        """The program and its arguments. The id is one plain word, which cannot be taken for an option."""


class AgentCopy(NamedTuple):
    """A session among its agent's own."""

    id: str  # by which the agent resumes it
    paths: list[Path]  # where each of its files lies, or would if it had not been deleted
    is_archived: bool = False  # the agent has it, and refuses to resume it


class BranchPlan(NamedTuple):
    last_entry: str  # an entry's id, in the main thread
    cwd: Path
    keeps_settings: bool  # if not, nothing recorded may set the agent's permissions, folders or provider


class Branch(NamedTuple):
    """A new session, yet to be written. Its id, its folder and its main file's name owe nothing to the old one's."""

    id: str
    folder: Path
    files: Mapping[str, bytes]  # by name in that folder, the main one first


@runtime_checkable
class TakesSessionsBack(Resumes, Protocol):
    """A reader whose agent resumes whatever transcript is put in the right place."""

    def agent_copy(self, origin: Path, names: Sequence[str]) -> AgentCopy | None:
        """For a session that was read at `origin`, with these files. None if that is not in the agent's own folder."""

    def branch(self, transcript: "Transcript", plan: BranchPlan) -> Branch:
        """A new session, which ends with the record that holds the plan's last entry.

        The transcript has all its side files among its `sources`.
        """


class Gate(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever a verdict might, so that images are screened again."""

    def screen(self, body: bytes, kind: Kind) -> Sequence[Finding]:
        """Everything in `body`, which is UTF-8 but for lone surrogates, that must not be passed on."""


@runtime_checkable
class ClearsMany(Protocol):
    """A gate for which a call costs more than a short body does."""

    def clears(self, bodies: Sequence[bytes], kind: Kind) -> bool:
        """True only if `screen` would find nothing in any of them. After a False, each is screened."""


class BlobWriter(Protocol):
    def put(self, digest: bytes, blob: bytes, cold: bool) -> None:
        """Called once for each digest. A cold blob is seldom read, and often much like the cold one before it."""

    def close(self) -> None: ...


class BlobReader(Protocol):
    def get(self, digest: bytes) -> bytes:
        """The pager checks the digest, and reports any exception as damage."""


class Store(Protocol):
    """Keeps an image's swap in one file."""

    def create(self, file: Path) -> BlobWriter: ...

    def open(self, file: Path) -> BlobReader: ...


class Ranker(Protocol):
    @property
    def exhaustive(self) -> bool:
        """Whether it wants every chunk of a session, and not only those near the question's words."""

    def score(self, question: Question, chunks: Sequence[Chunk]) -> Sequence[float]:
        """One score a chunk: higher is better, and 0 or less is no match."""
