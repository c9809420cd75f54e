"""What a gate says of a text. It gives places, never the matched text."""

from typing import Literal, NamedTuple

Reason = Literal["credential", "injection", "pollution"]
REASONS: tuple[Reason, ...] = ("credential", "injection", "pollution")
WITHHELD = "[withheld]"  # stands for a name or a reason that the gate refuses


class Finding(NamedTuple):
    """One rule firing on the bytes `start:end`: a credential's value, or a whole injected passage."""

    reason: Reason
    rule: str
    start: int
    end: int
    weak: bool = False  # a guess: it is masked where it stands, and never followed to other places


def is_rule_name(text: str) -> bool:
    """A name is shown for sealed pages, so it must have no room for a sentence."""
    return len(text) <= 64 and text.replace("-", "").replace("_", "").replace(".", "").isalnum()


class Seal(NamedTuple):
    """One ground on which a page is withheld."""

    reason: Literal[Reason, "tombstone", "revoked"]
    rule: str
    origin: int  # the page on which the rule fired: this one, or one whose content it repeats
    stale: bool = False  # an earlier gate made it and today's does not, so a clearance lifts it

    @property
    def is_decided(self) -> bool:
        """Whether a person's decision made it, and not a gate."""
        return self.reason in ("tombstone", "revoked")


class Sighting(NamedTuple):
    """A rule that fires on a withheld page, told in words that are safe to print."""

    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str


class Carrier(NamedTuple):
    """A page to which sealed content went."""

    page: int
    how: str
