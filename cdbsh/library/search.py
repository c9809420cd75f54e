"""Questions and patterns across sessions. The index only says where to look: all text comes through each pager."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from cdbsh.analysis.retrieval.questions import parse
from cdbsh.analysis.retrieval.working_set import DEPTH, Ranking, is_talk, passages_for, talk_for, worth_reading
from cdbsh.core.errors import DamageError, PluginError
from cdbsh.core.pages import Page
from cdbsh.core.protocols import Ranker
from cdbsh.core.ranking import Term
from cdbsh.image.index import Passage, part_count
from cdbsh.image.opening import open_image
from cdbsh.image.pager import Pager
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog, shards
from cdbsh.library.catalog.shards import ShardError, Spot
from cdbsh.library.listing import Listed
from cdbsh.library.shelf.identity import MARK_BYTES

PASSAGES_PER_SESSION = 12  # opening an image costs as much as reading this many passages
WIDER = 4  # a ranker that wants every chunk cannot have a whole library, but gets so many times more
TALK_SESSIONS = 3  # and all the prompts and replies of so many sessions
FILTERED_DEPTH = 40  # in place of DEPTH, since a filter passes few

Selector = Callable[[Image], Sequence[Page]]


class Search:
    """Goes through all that is kept of these sessions. Each image has a number, by which a ranking knows it."""

    def __init__(self, catalog: Catalog, sessions: Sequence[Listed]) -> None:
        self._catalog = catalog
        kept = catalog.images_of(sessions)
        self.listed = [one for one in kept if one.pages]
        self.damaged = [one.id for one in kept if not one.pages]
        self.images: dict[int, Image] = {}
        self._numbers = {one.id: number for number, one in enumerate(self.listed)}
        self._bases = {one.forked_from for one in self.listed if one.forked_from}
        self._first_told: dict[object, str] = {}

    def ask(self, text: str, ranker: Ranker, budget: int, select: Selector | None = None) -> Ranking:
        question, wanted = parse(text), passages_for(budget)
        if ranker.exhaustive:
            wanted *= WIDER
        # Across a library, every synonym is found somewhere, and they lead to the wrong sessions.
        terms, found = self._look_up([term for term in question.terms if not term.stands_for])
        spots = self._once_each(islice(found, wanted * (FILTERED_DEPTH if select else DEPTH)))
        sessions = wanted // (2 if select else PASSAGES_PER_SESSION)
        passages = worth_reading(self._in_best_sessions(spots, sessions, select), wanted, self._page_of)
        if passages and not select:
            passages += talk_for(question, self.images[passages[0].session], passages[0].session)
        if ranker.exhaustive and not select:
            passages += self._talk_in_best(passages)
        return Ranking(self.images, ranker, question._replace(terms=terms, pages=()), passages)

    def _talk_in_best(self, passages: Sequence[Passage]) -> Iterable[Passage]:
        """What was said in the best few sessions, in whatever words."""
        best = list(dict.fromkeys(passage.session for passage in passages))[:TALK_SESSIONS]
        pages = [(number, page) for number in best for page in self.images[number].pages if is_talk(page)]
        return [Passage(number, page.number, part) for number, page in pages for part in range(part_count(page))]

    def _page_of(self, passage: Passage) -> Page:
        return self.images[passage.session].pages[passage.page]

    def _look_up(self, terms: Sequence[Term]) -> tuple[list[Term], Iterator[Spot]]:
        try:
            return shards.search(self._catalog.database.pieces(), terms, self._numbers)
        except ShardError as error:
            with self._catalog.changing() as updater:
                updater.doom(error.shard)
        return shards.search(self._catalog.database.pieces(), terms, self._numbers)

    def _once_each(self, spots: Iterable[Spot]) -> Iterable[Spot]:
        """A passage that several images hold is read from the newest session's listed one."""
        chosen: dict[tuple[bytes, int], Spot] = {}
        for spot in spots:
            other = chosen.get((spot.mark, spot.part))
            if other is None or self._numbers[spot.image] < self._numbers[other.image]:
                chosen[spot.mark, spot.part] = spot
        return chosen.values()

    def _in_best_sessions(self, spots: Iterable[Spot], sessions: int, select: Selector | None) -> list[Passage]:
        pages_of: dict[int, dict[bytes, int]] = {}
        passages: list[Passage] = []
        for spot in spots:
            number = self._numbers[spot.image]
            if number not in pages_of and len(pages_of) < sessions:
                pages_of[number] = {}
                if image := self.open(number):
                    self.images[number] = image
                    pages_of[number] = _by_mark(image, select(image) if select else image.pages)
            page = pages_of.get(number, {}).get(spot.mark)
            if page is not None:
                passages.append(Passage(session=number, page=page, part=spot.part))
        return passages

    def each_image(self) -> Iterator[tuple[Listed, Image]]:
        for number, listed in enumerate(self.listed):
            if image := self.open(number):
                yield listed, image

    def is_retold(self, listed: Listed, page: Page) -> bool:
        """Whether it was asked about already in another version, a copy or a fork."""
        said = page.digest, page.kind, page.call_id
        keys = [(said, listed.session)]
        keys += [(said, base) for base in (listed.agent_id, listed.forked_from) if base in self._bases]
        if page.time is not None:
            keys.append((said, str(page.time)))
        tellers = {self._first_told.setdefault(key, listed.id) for key in keys}
        return tellers != {listed.id}

    def open(self, number: int) -> Image | None:
        """One damaged image is reported, and does not stop the rest."""
        listed = self.listed[number]
        try:
            image = open_image(listed.folder, self._catalog.gate)
        except (DamageError, PluginError):
            self.damaged.append(listed.id)
            self._catalog.doubted.add(listed.id)
            return None
        if image.concealment != listed.concealment:  # it has just met new rules
            self._catalog.doubted.add(listed.id)
        return Pager(image)


def _by_mark(image: Image, pages: Sequence[Page]) -> dict[bytes, int]:
    """For each body, its first open page; one that was rewound only if there is no other."""
    ordered = sorted(pages, key=lambda page: (page.rewound, page.number), reverse=True)
    return {page.digest[:MARK_BYTES]: page.number for page in ordered if page.number not in image.withheld}
