"""Questions and patterns across sessions. The index only says where to look: all text comes through each pager."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from cdbsh.analysis.retrieval.questions import parse
from cdbsh.analysis.retrieval.working_set import Ranking, passages_for, prompts_for
from cdbsh.core.errors import DamageError, PluginError
from cdbsh.core.pages import Page
from cdbsh.core.protocols import Ranker
from cdbsh.image.index import Passage
from cdbsh.image.opening import open_image
from cdbsh.image.pager import Pager
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed

PASSAGES_PER_SESSION = 12  # opening an image costs as much as reading this many passages

Selector = Callable[[Image], Sequence[Page]]


class Search:
    def __init__(self, catalog: Catalog, sessions: Sequence[Listed]) -> None:
        self._catalog = catalog
        self.sessions = {listed.number: listed for listed in sessions if listed.pages}
        self.damaged = [listed.id for listed in sessions if not listed.pages]
        self.images: dict[int, Image] = {}

    def ask(self, text: str, ranker: Ranker, budget: int, select: Selector | None = None) -> Ranking:
        question, index, wanted = parse(text), self._catalog.index, passages_for(budget)
        everything = len(index.sizes) == len(self.sessions)
        terms, found = index.search(question.terms, None if everything else lambda at: at.session in self.sessions)
        passages = self._in_best_sessions(islice(found, wanted * (40 if select else 3)), wanted, select)
        if passages and not select:
            passages += prompts_for(question, self.images[passages[0].session], passages[0].session)
        return Ranking(self.images, ranker, question._replace(terms=terms, pages=()), passages)

    def _in_best_sessions(self, found: Iterator[Passage], wanted: int, select: Selector | None) -> list[Passage]:
        allowed: dict[int, set[int] | None] = {}
        passages: list[Passage] = []
        for passage in found:
            if passage.session not in allowed and len(allowed) < wanted // (2 if select else PASSAGES_PER_SESSION):
                image = self.open(passage.session)
                allowed[passage.session] = (
                    set() if image is None else select and {page.number for page in select(image)}
                )
                self.images |= {passage.session: image} if image else {}
            pages = allowed.get(passage.session, ())
            if len(passages) < wanted and (pages is None or passage.page in pages):
                passages.append(passage)
        return passages

    def each_image(self) -> Iterator[tuple[Listed, Image]]:
        for number, listed in self.sessions.items():
            if image := self.open(number):
                yield listed, image

    def open(self, number: int) -> Image | None:
        """One damaged image is reported, and does not stop the rest."""
        with suppress(DamageError, PluginError):
            return Pager(open_image(self.sessions[number].folder, self._catalog.gate))
        self.damaged.append(self.sessions[number].id)
        self._catalog.found_damaged.append(self.sessions[number].id)
        return None
