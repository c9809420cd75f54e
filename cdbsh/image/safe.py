"""An image as analyses and commands get it. Nothing that it gives has skipped the gate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from cdbsh.core.errors import SealedError
from cdbsh.core.pages import Compaction, FileFact, Kind, Page, Thread, Turn
from cdbsh.core.verdict import Carrier, Reason, Seal, Sighting
from cdbsh.image.index import Index
from cdbsh.image.journal import Decision, Link
from cdbsh.image.line_pattern import LinePattern
from cdbsh.text.encoding import decode

Outcome = TypeVar("Outcome")


class Storage(NamedTuple):
    """How a session is kept, and what could not be read of it."""

    store: str
    table_bytes: int
    swap_bytes: int
    source_bytes: int
    source_files: int
    kept_source_bytes: int
    damaged_lines: int
    damaged_at: list[int]  # in the main file
    skipped: dict[str, int]  # records of unknown types


class Image(ABC):
    """It has no member that leads to the swap, so the type checker refuses any code that tries. See `Pager`."""

    id: str  # the agent's own, for the session
    agent: str
    cwd: str
    caveat: str
    branch: str
    project: str  # the repository's folder: `cwd`, unless that is a worktree
    turns: Sequence[Turn]
    compactions: Sequence[Compaction]
    threads: Sequence[Thread]

    # The page table.

    @property
    @abstractmethod
    def pages(self) -> Sequence[Page]:
        """Those that are withheld have no label and no paths. A masked one has its masked size and label."""

    @property
    @abstractmethod
    def withheld(self) -> Mapping[int, Sequence[Seal]]:
        """The grounds on which pages are withheld, by page number and in order."""

    @property
    @abstractmethod
    def sealed(self) -> Mapping[int, Sequence[Seal]]:
        """Likewise for every page whose exact bytes are not given out, masked or withheld."""

    @property
    @abstractmethod
    def generation(self) -> int:
        """Goes up whenever the pages, or what is withheld of them, may have changed."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The agent's own title, or else the first thing that the person asked."""

    @property
    @abstractmethod
    def storage(self) -> Storage: ...

    def analysis(self, analyse: Callable[["Image"], Outcome]) -> Outcome:
        """Worked out once, and kept until the pages or what is withheld of them change. Do not change it."""
        generation, _ = self._analyses.get(analyse, (None, None))
        if generation != self.generation:
            self._analyses[analyse] = (self.generation, analyse(self))
        return cast("Outcome", self._analyses[analyse][1])

    @cached_property
    def _analyses(self) -> dict[object, tuple[int, Any]]:
        return {}

    def call_of(self, page: Page) -> Page:
        """A result's call; any other page stands for itself."""
        return self.pages[page.partner] if page.kind == "result" and page.partner is not None else page

    def label(self, page: Page) -> str:
        return self.call_of(self.pages[page.number]).label

    def why_sealed(self, page: Page) -> str:
        """The first ground, as a few words. Empty if the page is open."""
        if page.number not in self.sealed:
            return ""
        seal = self.sealed[page.number][0]
        ground = seal.reason if seal.is_decided else f"{seal.reason} ({seal.rule})"
        return ground if seal.origin == page.number else f"{ground} from page {seal.origin}"

    def why_withheld(self, page: Page) -> str:
        return self.why_sealed(page) if page.number in self.withheld else ""

    def shown_digest(self, page: Page) -> str:
        """The SHA-256 in hex. Empty for a sealed page, since it would confirm a guess at the content."""
        return "" if page.number in self.sealed else page.digest.hex()

    # Paging in, with credentials masked. These raise SealedError for a page that is withheld.

    @abstractmethod
    def read(self, page: Page) -> bytes: ...

    def exact(self, page: Page) -> bytes:
        """A page's very bytes, so it refuses a masked page too."""
        body = self.read(page)
        if ground := self.why_sealed(page):
            raise SealedError(f"page {page.number} is sealed: {ground}. `x {page.number}` shows it masked")
        return body

    def text(self, page: Page) -> str:
        return decode(self.read(page))

    @abstractmethod
    def facts(self, page: Page) -> list[FileFact]:
        """What the page recorded of files."""

    @abstractmethod
    def command(self, call: Page) -> str | None:
        """The whole shell command that a call ran. None if it was not recorded."""

    @abstractmethod
    def picture(self, page: Page, index: int) -> bytes: ...

    # Paging in, passing over what is withheld.

    def open_body(self, page: Page) -> bytes | None:
        try:
            return self.read(page)
        except SealedError:
            return None

    def admitted(self, pages: Iterable[Page]) -> Iterator[tuple[Page, bytes]]:
        for page in pages:
            if page.number not in self.withheld and (body := self.open_body(page)) is not None:
                yield page, body

    @abstractmethod
    def matching(self, pages: Iterable[Page], pattern: LinePattern) -> Iterator[tuple[Page, bytes]]:
        """The admitted pages in which a pattern is found. Quick, since the others need not be screened."""

    @abstractmethod
    def index(self) -> Index:
        """Which passages hold which words. It has nothing of a withheld page, and no masked value."""

    # The gate.

    @abstractmethod
    def rules_on(self, text: str, kind: Kind = "note", *, waived_on: Iterable[Page] = ()) -> list[str]:
        """The rules that fire on a text that is no page, but for those that were waived on one of these pages."""

    @abstractmethod
    def masked(self, text: str, kind: Kind = "note", *, waived_on: Iterable[Page] = ()) -> str:
        """Such a text with its credentials masked. Raises SealedError if any other rule fires."""

    @abstractmethod
    def mask_everywhere(self, value: str) -> None:
        """Have a value masked in all of this user's sessions."""

    @abstractmethod
    def unmask_everywhere(self, value: str) -> bool:
        """Undo that. Gives whether there was anything to undo."""

    @abstractmethod
    def rules_firing(self, page: Page) -> tuple[str, ...]:
        """What a waiver of this page would have to cover."""

    @abstractmethod
    def sightings(self) -> list[Sighting]:
        """Each rule that fires on a sealed page itself."""

    @abstractmethod
    def strays(self) -> list[Sighting]:
        """What lies in the transcript but in no page. The first call reads it all, and may mask more pages."""

    @abstractmethod
    def carriers(self, numbers: Iterable[int]) -> dict[int, list[Carrier]]:
        """For each page, the later ones that repeat its sealed content or use what its injection named.

        Where several of the pages share their carriers, the first has them all, and each other only the next one.
        """

    @abstractmethod
    def peek(self, page: Page) -> list[tuple[str, Reason | None]]:
        """A body in parts, each with why it is marked. Credentials are gone from it, and the look is journalled."""

    # The journal.

    @property
    @abstractmethod
    def journal(self) -> Sequence[Link]: ...

    @abstractmethod
    def decide(self, decision: Decision) -> None: ...

    @abstractmethod
    def refresh(self) -> None:
        """Take in the decisions made since, by this shell or another."""

    @abstractmethod
    def is_cleared(self, page: Page) -> bool: ...

    @abstractmethod
    def has_source(self, source: str) -> bool:
        """Whether any page came from this tool or host."""
