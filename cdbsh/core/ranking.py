"""What a ranker is given."""

from typing import NamedTuple

from cdbsh.core.pages import Page

SYNONYM_WEIGHT = 0.4  # of what its rarity would give a word of the question


class Term(NamedTuple):
    """A word of the question."""

    word: str  # lower case, cut back to its stem if `open_ended`
    parts: tuple[str, ...]  # an identifier's words; otherwise the word alone
    open_ended: bool  # longer words that start with it match too
    weight: float  # by its rarity, once the index has been asked
    stands_for: str = ""  # for a synonym, the `word` of the question's own term


class Question(NamedTuple):
    text: str
    terms: list[Term]
    pages: tuple[int, ...]  # that it names, as in "page 12"
    personal: bool  # it asks what the person said
    is_keywords: bool = False  # it is no sentence
    words: tuple[str, ...] = ()  # those that tell, whole and in lower case


class Chunk(NamedTuple):
    """A few lines of an admitted page. A page's chunks reach a ranker together and in order."""

    page: Page
    start: int  # in its page's body
    body: bytes
    label: str  # of the call, for a result
    session: int

    @property
    def end(self) -> int:
        return self.start + len(self.body)

    def is_followed_by(self, other: "Chunk") -> bool:
        return self.page is other.page and self.start + len(self.body) == other.start
