"""What a ranker is given."""

from typing import NamedTuple

from cdbsh.core.pages import Page


class Term(NamedTuple):
    """A word of the question."""

    word: str  # lower case, cut back to its stem if `open_ended`
    parts: tuple[str, ...]  # an identifier's words; otherwise the word alone
    open_ended: bool  # longer words that start with it match too
    weight: float  # by its rarity, once the index has been asked


class Question(NamedTuple):
    text: str
    terms: list[Term]
    pages: tuple[int, ...]  # that it names, as in "page 12"
    personal: bool  # it asks what the person said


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
