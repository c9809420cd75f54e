"""A page that is shown with its credentials replaced."""

from collections.abc import Iterable
from functools import cached_property

from cdbsh.core.pages import Page
from cdbsh.core.verdict import MASK, Seal
from cdbsh.gates.masking import mask_in_place
from cdbsh.gates.tracing.exact_values import ExactValues, search_for
from cdbsh.text.display import one_line
from cdbsh.text.encoding import encode
from cdbsh.text.spans import Span, merged

_TELLING_START = 4  # characters of a value that do not end a label by chance


class MaskedPage:
    def __init__(self, exact: bytes, seals: Iterable[Seal]) -> None:
        spans = merged(span for seal in seals for span in seal.spans)
        self.body = mask_in_place(exact, spans)
        self._values = {exact[start:end] for start, end in spans} - {b""}

    def row(self, page: Page) -> Page:
        """The page's row as analyses see it. The digest stays, since it is the body's address."""
        return page._replace(
            size=len(self.body),
            label=self.label(page.label),
            description=self.label(page.description),
            folder=page.folder and self.label(page.folder),
        )

    def places_in(self, text: bytes) -> list[Span]:
        """Where another record of the same step, such as its command, holds the values that are masked here."""
        return [(start, end) for _, start, end in self._search.find(text)]

    def label(self, label: str) -> str:
        """A label has its white space folded, and may have been cut inside a value."""
        if not label:
            return label
        for value in self._folded_values:
            label = label.replace(value, MASK)
        uncut = label.removesuffix("…").removesuffix("...")
        for start in range(len(uncut)):
            tail = uncut[start:]
            if tail[0] in self._initials and any(value.startswith(tail) for value in self._folded_values):
                masked = uncut[:start] + MASK
                if len(tail) >= _TELLING_START or masked in _folded(self.body):
                    return masked
        return label

    @cached_property
    def _search(self) -> ExactValues[None]:
        return search_for(self._values)

    @cached_property
    def _folded_values(self) -> list[str]:
        """The longest first, since one may hold another."""
        folded = {value for value in map(_folded, self._values) if value not in MASK}
        return sorted(folded, key=lambda value: (-len(value), encode(value)))

    @cached_property
    def _initials(self) -> set[str]:
        return {value[0] for value in self._folded_values}


def _folded(text: bytes) -> str:
    return one_line(text.decode(errors="ignore"), len(text))
