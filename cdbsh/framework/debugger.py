"""The state that commands share: the attached image, the position in it, and the settings."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.protocols import Ranker
from cdbsh.framework.settings import SETTINGS
from cdbsh.gates.chain import Chain
from cdbsh.image.pager import Pager
from cdbsh.image.raw import RawImage
from cdbsh.image.safe import Image
from cdbsh.library.targets import is_stale, open_target, other_versions, reopened
from cdbsh.render.answers import Result
from cdbsh.system import plugins
from cdbsh.system.waiting import working

if TYPE_CHECKING:
    from cdbsh.rewrite.resume.preparing import Prepared

Kept = TypeVar("Kept")


class Debugger:
    def __init__(self) -> None:
        self._gate_names: tuple[str, ...] = ()
        self.store: str | None = None
        self.settings: dict[str, Any] = {name: setting.default for name, setting in SETTINGS.items()}
        self.name = ""
        self.position = 0
        self.again: Callable[[], Result] | None = None  # what Enter does next; each command starts with None
        self.at_terminal = False  # a person typed this very command, and its output goes to their screen
        self._raw: RawImage | None = None
        self._image: Image | None = None
        self._state: dict[object, Any] = {}
        self._rankers: dict[str, Ranker] = {}

    def use_plugins(self, gates: Iterable[str] = (), store: str | None = None, ranker: str | None = None) -> None:
        """Call it before attaching."""
        self._gate_names, self.store = tuple(gates), store
        if store:
            plugins.load("store", store)
        if ranker:
            self.settings["ranker"] = SETTINGS["ranker"].parse(ranker)

    @working()
    def attach(self, target: str) -> None:
        self._use(open_target(_expanded(target), self.gate, self.store))
        self.name = target
        self.position = next((page.number for page in reversed(self.image.pages) if page.thread == MAIN), 0)
        self._state.clear()

    def refresh(self) -> None:
        """Take in what the transcript has gained, and the decisions that another shell has made."""
        if self._raw is None:
            return
        if is_stale(self._raw):
            before = self.image.pages
            self._use(reopened(self._raw, self.gate, self.store))
            self.position = same_place(self.position, before, self.image.pages)
        self.image.refresh()

    def _use(self, raw: RawImage) -> None:
        self._raw, self._image = raw, Pager(raw)

    def other_versions(self) -> list[str]:
        """The ids of what else the library kept of this session."""
        return other_versions(self._raw) if self._raw else []

    @working()
    def prepare_to_resume(self, at: Page | None) -> "Prepared":
        """See that the session's agent has it, or with `at` a new one that ends there."""
        from cdbsh.rewrite.resume.preparing import prepare  # the readers are slow to import

        if self._raw is None:
            raise CdbshError("no session is attached; use `attach TARGET`")
        return prepare(self._raw, at)

    def open(self, target: str) -> Image:
        """Another session, beside the one that is attached."""
        return Pager(open_target(_expanded(target), self.gate, self.store))

    @property
    def image(self) -> Image:
        if self._image is None:
            raise CdbshError("no session is attached; use `attach TARGET`")
        return self._image

    @cached_property
    def gate(self) -> Chain:
        return Chain(self._gate_names)

    @property
    def ranker(self) -> Ranker:
        name = self.settings["ranker"]
        if name not in self._rankers:
            self._rankers[name] = plugins.load("ranker", name)
        return self._rankers[name]

    def page(self, number: int | None = None) -> Page:
        """The page with this number, or the current one."""
        pages = self.image.pages
        number = self.position if number is None else number
        if not -len(pages) <= number < len(pages):
            raise CdbshError(f"there is no page {number}; they run from 0 to {len(pages) - 1}, and `bt` lists them")
        return pages[number]

    def state(self, make: Callable[[], Kept]) -> Kept:
        """A command family's own state, such as breakpoints. It lasts until the next attach."""
        if make not in self._state:
            self._state[make] = make()
        return cast("Kept", self._state[make])


def same_place(number: int, before: Sequence[Page], after: Sequence[Page]) -> int:
    """A page's number once the session has grown. A subagent's pages may have come in before it."""
    thread = before[number].thread
    place = sum(page.thread == thread for page in before[:number])
    numbers = [page.number for page in after if page.thread == thread] or [len(after) - 1]
    return numbers[min(place, len(numbers) - 1)]


def _expanded(target: str) -> str:
    return str(Path(target).expanduser()) if target.startswith("~/") else target
