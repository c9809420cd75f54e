"""What a gate says of a text. It gives places, never the matched text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from cdbsh.text.spans import Span, merged

Reason = Literal["credential", "injection", "pollution"]
REASONS: tuple[Reason, ...] = ("credential", "injection", "pollution")
WITHHELD = "[withheld]"  # stands for a name or a reason that the gate refuses
OUTSIDE = "outside."  # before a rule's name, in a waiver of what lies near a page but in none
MASK = "[REDACTED-cdbsh]"  # stands for a credential. Other programs write a plain [REDACTED], and so does real code


def has_mask(text: str) -> bool:
    """If so, the text is not exact, and writing it to a file would destroy a credential."""
    return MASK in text


class Finding(NamedTuple):
    """One rule firing on the bytes `start:end`: a credential's value, or a whole injected passage."""

    reason: Reason
    rule: str
    start: int
    end: int
    weak: bool = False  # a guess: it is masked where it stands, and never followed to other places

    @property
    def is_maskable(self) -> bool:
        """Whether the rest of the text may be shown."""
        return self.reason == "credential" and self.start < self.end


def is_rule_name(text: str) -> bool:
    """A name is shown for sealed pages, so it must have no room for a sentence."""
    return len(text) <= 64 and text.replace("-", "").replace("_", "").replace(".", "").isalnum()


class Seal(NamedTuple):
    """One ground on which a page is masked or withheld."""

    reason: Literal[Reason, "tombstone", "revoked"]
    rule: str
    origin: int  # the page on which the rule fired: this one, or one whose content it repeats
    stale: bool = False  # an earlier gate made it and today's does not, so a clearance lifts it
    spans: tuple[Span, ...] = ()  # what to mask. With none, all of the page is withheld
    excused: bool = False  # it counts for nothing, since the person or the model wrote those words first

    @property
    def is_decided(self) -> bool:
        """Whether a person's decision made it, and not a gate."""
        return self.reason in ("tombstone", "revoked")


def seals_from(findings: Iterable[tuple[int, Finding]]) -> list[Seal]:
    """The seals of one page, from its findings, each given after its origin."""
    grouped: dict[tuple[Reason, str, int, bool], list[Span]] = {}
    for origin, found in findings:
        grouped.setdefault((found.reason, found.rule, origin, found.is_maskable), []).append((found.start, found.end))
    return [
        Seal(reason=reason, rule=rule, origin=origin, spans=tuple(merged(spans)) if is_maskable else ())
        for (reason, rule, origin, is_maskable), spans in grouped.items()
    ]


class Sighting(NamedTuple):
    """A rule that fires on a sealed page, told in words that are safe to print."""

    page: int
    reason: Reason
    rule: str
    preview: str
    advice: str
    outside: str = ""  # where it lies in the transcript, if it is in no page; `page` is then one near it


class Carrier(NamedTuple):
    """A page to which sealed content went."""

    page: int
    how: str
