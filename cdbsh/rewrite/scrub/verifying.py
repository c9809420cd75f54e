"""Reading a scrubbed draft again, as anyone who receives it would, before it may be published."""

from itertools import chain
from typing import Literal

from cdbsh.core.errors import CdbshError, NotASessionError
from cdbsh.image.raw import RawImage
from cdbsh.rewrite.drafts import Draft
from cdbsh.rewrite.scrub.scrubber import Scrubber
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


def verified(draft: Draft, original: RawImage, scrubber: Scrubber) -> RawImage:
    """The draft's own image. Raises UnverifiedError if it is not clean."""
    try:
        copy = draft.ingested(original.gate)
    except NotASessionError:
        raise UnverifiedError("unreadable") from None
    if _exchanges(copy) != _exchanges(original):
        raise UnverifiedError("structure")
    secrets = scrubber.secrets
    for number in copy.sealed:
        body, findings = copy.standing(copy.pages[number])
        if not all(secrets.is_waived(body, found) for found in findings + secrets.known_in(body)):
            raise UnverifiedError("still_sealed")
    if scrubber.withheld.any_in(copy):
        raise UnverifiedError("still_withheld")
    if secrets.occur_in(chain(map(encode, draft.names), *map(draft.lines, draft.names))):
        raise UnverifiedError("value_left")
    return copy


def _exchanges(image: RawImage) -> list[tuple[str, bool]]:
    return [(page.kind, page.partner is None) for page in image.pages if page.kind in ("call", "result")]
