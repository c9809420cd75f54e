"""Reading a scrubbed draft again, as anyone who receives it would, before it may be published."""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.image.raw import RawImage
from cdbsh.image.records.secrets import Secrets
from cdbsh.rewrite.drafts import Draft
from cdbsh.rewrite.scrub.withheld_pages import WithheldPages
from cdbsh.text.encoding import encode

Flaw = Literal["unreadable", "structure", "still_sealed", "still_withheld", "value_left"]
_FLAWS: dict[Flaw, str] = {
    "unreadable": "the copy could not be read again",
    "structure": "the copy does not have the same calls and results",
    "still_sealed": "the gate would still seal a page of the copy",
    "still_withheld": "a withheld page could not be told apart from the text around it",
    "value_left": "a sealed value is in a picture, a signature or a file's name",
}


class UnverifiedError(CdbshError):
    code = "unverified"

    def __init__(self, flaw: Flaw) -> None:
        super().__init__(f"nothing was written ({flaw}): {_FLAWS[flaw]}; share pages that `x` shows instead")
        self.flaw = flaw


@dataclass(frozen=True)
class ScrubbedDraft:
    draft: Draft
    original: Draft
    image: RawImage  # of the original
    secrets: Secrets
    withheld: WithheldPages
    masked: int  # places
    thinking_dropped: int  # signed blocks

    @property
    def stubbed(self) -> int:
        return len(self.withheld.pages)

    def verified(self) -> RawImage:
        """The draft's own image. Raises UnverifiedError if it is not clean."""
        try:
            copy = self.draft.ingested(self.image.gate)
        except NotASessionError:
            raise UnverifiedError("unreadable") from None
        if _exchanges(copy) != _exchanges(self.image):
            raise UnverifiedError("structure")
        if not all(self._is_waived(copy, number) for number in copy.sealed):
            raise UnverifiedError("still_sealed")
        if self.withheld.any_in(copy):
            raise UnverifiedError("still_withheld")
        names = self.draft.names
        if self.secrets.occur_in(chain(map(encode, names), *map(self.draft.lines, names))):
            raise UnverifiedError("value_left")
        return copy

    def _is_waived(self, copy: RawImage, number: int) -> bool:
        body, findings = copy.standing(copy.pages[number])
        return all(self.secrets.is_waived(body, found) for found in findings + self.secrets.known_in(body))


def _exchanges(image: RawImage) -> list[tuple[str, bool]]:
    return [(page.kind, page.partner is None) for page in image.pages if page.kind in ("call", "result")]
