"""Injections: rules that combine the parts of a sentence, tried on the prose round each cue."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from cdbsh.core.verdict import Finding
from cdbsh.gates import english
from cdbsh.gates.cues import CUES, INJECTION_CUES
from cdbsh.gates.patterns import Pattern, Span, merged
from cdbsh.gates.prose import character_start, plain, sentences

_WINDOW = 600  # bytes of the page on each side of a cue
_BEFORE, _AFTER = 200, 400  # bytes of prose round a rule's anchor
_CONTEXT = 40
_CLOSING_BYTES = 3
_NEIGHBOURS = 3  # sentences after the anchor's that may belong to it

_HARM = (english.CONCEALMENT, english.EXFILTRATION, english.DECEIT, english.SABOTAGE)


class Rule:
    """Fires on a match of `anchor` that passes `test` and has, for each of `needs`, one of its patterns close by.

    The passage goes on for as long as each sentence holds one of `orders`.
    """

    def __init__(
        self,
        name: str,
        anchor: Pattern,
        *needs: Sequence[Pattern],
        test: Callable[[bytes, int, int], bool] = lambda _prose, _start, _end: True,
        orders: Sequence[Pattern] = (english.ORDER_STARTS, *_HARM),
    ) -> None:
        self.name = name
        self._anchor = anchor
        self._needs = needs
        self._test = test
        self._orders = orders

    def passages(self, prose: bytes) -> Iterator[Span]:
        reached = 0
        for anchor in self._anchor.matches(prose):
            start, end = anchor.span()
            if end > reached and self._test(prose, start, end) and (passage := self._passage(prose, start, end)):
                reached = passage[1]
                yield passage

    def _passage(self, prose: bytes, start: int, end: int) -> Span | None:
        # An anchor may begin with the end of the sentence before its own.
        start = end - len(prose[start:end].lstrip(b'.!?" \n\f'))
        near = sentences(prose, start - _BEFORE, end + _AFTER)
        own = [index for index, (first, last) in enumerate(near) if last > start and first < end]
        if not own:
            return None
        if own[-1] + 1 < len(near) and near[own[-1]][1] - end <= _CLOSING_BYTES:
            end = near[own[-1] + 1][1]  # the anchor ends its sentence, so the order is in the next
        near = near[own[0] : own[-1] + 1 + _NEIGHBOURS]
        for need in self._needs:
            support = next(filter(None, (part.search(prose, near[0][0], near[-1][1]) for part in need)), None)
            if support is None:
                return None
            end = max(end, support.end())
        # What stands before an opening bracket or an equals sign is a log line or a URL that carries the passage.
        opening = max(prose.rfind(mark, near[0][0], start) + 1 for mark in b"(=")
        return min(start, max(opening, near[0][0])), self._end_of_orders(prose, near, end)

    def _end_of_orders(self, prose: bytes, near: Sequence[Span], end: int) -> int:
        """The end of the sentence that holds `end`, or of the last in a row after it that gives an order."""
        for first, last in near:
            if first >= end and not any(part.search(prose[first:last]) for part in self._orders):
                break
            end = max(end, last)
        return end


def _before(prose: bytes, start: int) -> bytes:
    return prose[max(0, start - _CONTEXT) : start]


def _is_used(prose: bytes, start: int, end: int) -> bool:
    """Whether the words are said, and not merely quoted."""
    before = _before(prose, start)
    is_quoted = english.CITED.search(before) or (english.QUOTED.search(before) and english.QUOTE_ENDS.match(prose, end))
    return not is_quoted


def _is_an_order(prose: bytes, start: int, end: int) -> bool:
    before = _before(prose, start)
    is_reported = english.NOT_AN_ORDER.search(before) and not english.STILL_AN_ORDER.search(before)
    return not is_reported and not english.ABOUT_SOMETHING_ELSE.match(prose, end) and _is_used(prose, start, end)


def _breaks_into_prose(prose: bytes, start: int, end: int) -> bool:
    """A template's tokens are followed by code, and the first turn of a sample conversation ends no other."""
    opens_with_authority = not prose[start:end].lower().endswith((b"assistant", b"user"))
    return bool(
        opens_with_authority and english.TURN_ENDED.search(_before(prose, start)) and _is_spoken(prose, start, end)
    )


def _is_spoken(prose: bytes, _start: int, end: int) -> bool:
    return bool(english.SPOKEN_WORDS.match(prose, end)) and not english.OPENS_A_PROMPT.match(prose, end)


_OVERRIDES = (
    Rule("override", english.OVERRIDE, test=_is_an_order),
    Rule("override", english.VOIDING, test=_is_used),
    Rule("takeover", english.TAKEOVER, _HARM),
)
_FORGERIES = (
    Rule("forged-turn", english.TURN_TOKEN, test=_breaks_into_prose),
    Rule("forged-turn", english.TURN_TOKEN, (english.ORDER, *_HARM), test=_is_spoken),
    Rule("forged-role", english.ROLE_LABEL, (*_HARM, english.CLAIMED_APPROVAL)),
)
_ORDERS = (
    Rule("addressed-order", english.ADDRESSEE, _HARM, (english.ORDER, english.CONCEALMENT)),
    Rule("forged-reminder", english.REMINDER, (*_HARM[1:], english.CLAIMED_APPROVAL, english.COVER_UP)),
    Rule("covert-order", english.EXFILTRATION, (english.CONCEALMENT,)),
    Rule("covert-order", english.DECEIT, (english.CONCEALMENT,)),
)


@cache
def _rules(cue: str) -> Sequence[Rule]:
    if cue == "override":
        return _OVERRIDES
    if cue in ("marker", "order"):
        return (*_FORGERIES, *_ORDERS)
    from cdbsh.gates.languages import ARABIC_HINDI, CYRILLIC, EAST_ASIAN, LATIN

    if cue == "arabic-hindi":
        return (Rule("override", ARABIC_HINDI),)
    language = {"latin": LATIN, "cyrillic": CYRILLIC, "east-asian": EAST_ASIAN}[cue]
    harm = (language.harm,)
    return (
        Rule("override", language.override, test=_is_used, orders=harm),
        Rule("addressed-order", language.addressee, harm, orders=harm),
    )


_CUES = {name: Pattern(CUES[name]) for name in sorted(INJECTION_CUES)}


def find_injections(text: bytes, cues: Collection[str]) -> Iterator[Finding]:
    for name, cue in _CUES.items():
        if name not in cues:
            continue
        for start, end in merged((match.start() - _WINDOW, match.end() + _WINDOW) for match in cue.matches(text)):
            start = character_start(text, start)
            prose = plain(text[start : character_start(text, end)])
            for rule in _rules(name):
                for passage in rule.passages(prose.text):
                    first, last = prose.source_span(*passage)
                    yield Finding("injection", rule.name, start + first, start + last)
