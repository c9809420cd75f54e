"""A text as it stands, and then with one coat of disguises after another taken off."""

from collections.abc import Iterator

from cdbsh.gates import index
from cdbsh.gates.cues import cues_in
from cdbsh.gates.rewriting import Rewriting
from cdbsh.text.spans import Span

DEPTH = 3


class Layer:
    """`text` starts with a line break that is not in the body, so that every word has something before it."""

    __slots__ = ("_phrases", "_rewritings", "cues", "text")

    def __init__(self, text: bytes, phrases: bool, rewritings: tuple[Rewriting, ...] = ()) -> None:
        self.text = text
        self.cues = cues_in(text, phrases)
        self._phrases = phrases
        self._rewritings = rewritings

    def body_span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` lies in the body."""
        for rewriting in reversed(self._rewritings):
            start, end = rewriting.source_span(start, end)
        return max(0, start - 1), end - 1

    def beneath(self) -> "Layer | None":
        """What is left when the disguises that have a cue here are undone, if that is something else."""
        if index.DISGUISES.isdisjoint(self.cues):
            return None
        from cdbsh.gates.disguises.kinds import DISGUISES  # most pages have none

        text, rewritings = self.text, self._rewritings
        for name, disguise in DISGUISES.items():
            if name in self.cues:
                rewritings += (Rewriting(text, disguise.run, disguise.undo),)
                text = rewritings[-1].text
        return None if text == self.text else Layer(text, self._phrases, rewritings)


def surface(body: bytes, phrases: bool = False) -> Layer:
    """The body as it stands. `phrases` asks for the cues of injected sentences too."""
    return Layer(b"\n" + body, phrases)


def peel(layer: Layer) -> Iterator[Layer]:
    """`layer`, and up to `DEPTH` more beneath it."""
    yield layer
    for _ in range(DEPTH):
        if (beneath := layer.beneath()) is None:
            return
        yield (layer := beneath)
