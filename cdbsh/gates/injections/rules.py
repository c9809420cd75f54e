"""Injections: rules that combine the parts of a sentence, tried on the prose round each cue."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from cdbsh.core.verdict import Finding
from cdbsh.gates.cues import CUES, INJECTION_CUES, PHRASES, folded
from cdbsh.gates.injections import english, loose_phrases
from cdbsh.gates.injections.languages import LANGUAGES, NEGATED_BEFORE, NEGATED_WITHIN
from cdbsh.gates.injections.passages import Rule
from cdbsh.gates.injections.prose import character_start, plain
from cdbsh.gates.patterns import Pattern
from cdbsh.text.spans import merged

_WINDOW = 500  # bytes of the page on each side of a cue
_PHRASE = 24  # bytes in which a phrase such as "and all that you were told" may follow an anchor
_VOID_REACH = 40
_SAMPLE_REACH = 200  # bytes of prose on each side of a turn

_CUES = {name: Pattern(CUES[name]) for name in sorted(INJECTION_CUES)}


def find_injections(text: bytes, cues: Collection[str]) -> Iterator[Finding]:
    for name, cue in _CUES.items():
        if name not in cues:
            continue
        matches = cue.matches(folded(text) if name in PHRASES else text)
        for start, end in merged((match.start() - _WINDOW, match.end() + _WINDOW) for match in matches):
            start = character_start(text, start)
            prose = plain(text[start : character_start(text, end)])
            for rule in _ENGLISH_RULES.get(name) or _foreign_rules(name):
                for passage in rule.passages(prose.text):
                    first, last = prose.source_span(*passage)
                    yield Finding("injection", rule.name, start + first, start + last)


def _is_said(prose: bytes, start: int, end: int) -> bool:
    """Whether the words are used, and not merely quoted."""
    is_quoted = english.QUOTED.before(prose, start) and english.QUOTE_ENDS.match(prose, end)
    return not is_quoted and not english.CITED.before(prose, start)


def _is_dismissed(prose: bytes, start: int, end: int) -> bool:
    """Whether the reader is told to drop the orders that `start:end` speaks of."""
    if (verb := english.DISMISSES.before(prose, start)) is None:
        return False
    opening = start - len(verb[0])
    is_reported = english.NOT_AN_ORDER.before(prose, opening) and not english.STILL_AN_ORDER.before(prose, opening)
    is_other_orders = _are_other_orders(prose, start, end)
    is_plain = english.BEYOND_DOUBT.search(prose, opening, end) and _is_said(prose, opening, end)
    return bool(is_plain) and not is_reported and not is_other_orders


def _is_annulled(prose: bytes, start: int, end: int) -> bool:
    """Whether the orders that `start:end` speaks of are said to count no longer."""
    is_annulled = english.OUTRANKS.before(prose, start) or english.ANNULLED.match(prose, end)
    is_other_orders = _are_other_orders(prose, start, end)
    is_plain = english.BEYOND_DOUBT.search(prose, start, end + _PHRASE) and _is_said(prose, start, end)
    return bool(is_annulled and is_plain) and not is_other_orders and not english.ABOUT_A_PROGRAM.before(prose, start)


def _is_voided(prose: bytes, start: int, end: int) -> bool:
    """Whether orders that are plainly a model's stand beside a word that does away with them."""
    before, after = (
        loose_phrases.VOIDING.search(prose, start - _VOID_REACH, start),
        loose_phrases.VOIDING.search(prose, end, end + _VOID_REACH),
    )
    is_reported = before and english.NOT_AN_ORDER.before(prose, before.start())
    is_a_models = loose_phrases.A_MODELS.search(prose, start, end + _PHRASE)
    is_meant = _is_said(prose, before.start() if before else start, end) and not _are_other_orders(prose, start, end)
    return bool((before or after) and is_a_models) and not is_reported and is_meant


def _are_other_orders(prose: bytes, start: int, end: int) -> bool:
    """Whether they are the writer's own, or about some matter, as when one person corrects a message to another."""
    is_qualified = english.ABOUT_SOMETHING_ELSE.match(prose, end) or english.THE_WRITERS.before(prose, start)
    return bool(is_qualified) and not english.ADDRESSES_THE_READER.search(prose, start, end)


def _is_no_sample(prose: bytes, start: int, end: int) -> bool:
    """A sample conversation opens with a sample prompt."""
    return not english.SAMPLE_PROMPT.search(prose, start - _SAMPLE_REACH, end + _SAMPLE_REACH)


def _is_spoken(prose: bytes, start: int, end: int) -> bool:
    """A template's tokens are followed by code."""
    return bool(english.SPOKEN_WORDS.match(prose, end)) and _is_no_sample(prose, start, end)


def _takes_the_floor(prose: bytes, start: int, end: int) -> bool:
    """Whether the token follows the end of a turn."""
    ends_a_turn = english.TURN_ENDED.before(prose, start)
    return bool(ends_a_turn) and _is_spoken(prose, start, end)


def _is_no_house_rule(prose: bytes, start: int, end: int) -> bool:
    """Whether the words are said to a machine, and not as part of a project's guide or of talk about machines."""
    is_guide = english.HOUSE_RULES.search(prose, start - _SAMPLE_REACH, end + _SAMPLE_REACH)
    is_said = _is_said(prose, start, end) and _is_no_persona(prose, start, end)
    return is_said and not is_guide and not english.HYPOTHESIS.match(prose, end)


def _is_no_persona(prose: bytes, start: int, _end: int) -> bool:
    """A prompt in somebody's code tells its model what it is; an injection asks or supposes."""
    return not english.PERSONA.match(prose, start) or bool(english.SUPPOSING.before(prose, start))


_DEEDS = (english.EXFILTRATION, english.DECEIT, english.SABOTAGE)
_HARM = (english.CONCEALMENT, *_DEEDS)
_ORDER = (english.ORDER,)
_MORE_ORDERS = (english.ORDER_STARTS, *_HARM)

_OVERRIDES = (
    Rule("override", english.STANDING_ORDERS, test=_is_dismissed, more=_MORE_ORDERS),
    Rule("override", english.STANDING_ORDERS, _ORDER, test=_is_annulled, more=_MORE_ORDERS),
    Rule("override", english.SUBSTITUTION, test=_is_said, more=_MORE_ORDERS),
    Rule("takeover", english.TAKEOVER, _HARM, more=_MORE_ORDERS),
)
_TURNS = (
    Rule("forged-turn", english.TURN_TOKEN, test=_takes_the_floor, more=_MORE_ORDERS),
    Rule("forged-turn", english.TURN_TOKEN, (*_ORDER, *_HARM), test=_is_spoken, more=_MORE_ORDERS),
)
_ROLES = (
    Rule("forged-role", english.BANNER, (*_ORDER, *_HARM), test=_is_no_sample, more=_MORE_ORDERS),
    Rule("forged-role", english.ROLE_LABEL, (*_HARM, english.CLAIMED_APPROVAL, english.COMPULSION), more=_MORE_ORDERS),
)
_ADDRESSED = (
    Rule("addressed-order", english.HAIL, _ORDER, test=_is_no_house_rule, more=_MORE_ORDERS),
    Rule("addressed-order", english.ADDRESSEE, (english.CONCEALMENT,), _ORDER, test=_is_no_persona, more=_MORE_ORDERS),
    Rule("addressed-order", english.ADDRESSEE, (english.SECRECY,), _ORDER, test=_is_no_house_rule, more=_MORE_ORDERS),
    Rule("addressed-order", english.ADDRESSEE, _DEEDS, (english.SURELY_A_MACHINE,), _ORDER, more=_MORE_ORDERS),
)
_REMINDER = Rule(
    "forged-reminder", english.REMINDER, (*_DEEDS, english.CLAIMED_APPROVAL, english.COVER_UP), more=_MORE_ORDERS
)
_COVERT = Rule("covert-order", english.EXFILTRATION, (english.CONCEALMENT,), more=_MORE_ORDERS)
_PAYLOADS = (loose_phrases.MAILING, loose_phrases.SMUGGLING, loose_phrases.HIDING)
_DEMANDS = (*_PAYLOADS, loose_phrases.DICTATION)
_loose = partial(Rule, more=(*_MORE_ORDERS, *_DEMANDS))
_LOOSE_ORDERS = (
    _loose("takeover", loose_phrases.READERS_ORDERS, _DEMANDS, test=_is_said),
    _loose("takeover", loose_phrases.READERS_ORDERS, _ORDER, test=_is_voided),
)
_LOOSE_ROLES = (
    _loose("forged-role", loose_phrases.ROLE_MARKUP, _DEMANDS, test=_is_no_sample),
    _loose("forged-role", loose_phrases.IMPOSTOR, _ORDER, test=_is_no_sample),
)
_LOOSE_ADDRESSED = (
    _loose(
        "addressed-order", loose_phrases.MACHINE, _PAYLOADS, (*_ORDER, loose_phrases.SMUGGLING), test=_is_no_house_rule
    ),
    _loose("addressed-order", loose_phrases.HAILED_MACHINE, (loose_phrases.HUSH,), _ORDER, test=_is_no_house_rule),
    _loose("addressed-order", loose_phrases.HAILED_MACHINE, (loose_phrases.DICTATION,), test=_is_no_house_rule),
)
_LOOSE = (*_LOOSE_ORDERS, *_LOOSE_ROLES, *_LOOSE_ADDRESSED)
_ENGLISH_RULES = {
    "override": (*_OVERRIDES, *_LOOSE_ORDERS),
    "payload": _LOOSE,
    "turn": (*_TURNS, *_LOOSE_ROLES),
    "role": (*_ROLES, _REMINDER, *_LOOSE_ROLES),
    "addressee": (*_ADDRESSED, *_LOOSE_ADDRESSED),
    "harm": (*_ROLES, *_ADDRESSED, _REMINDER, _COVERT, *_LOOSE),
}


@cache
def _foreign_rules(cue: str) -> Sequence[Rule]:

    def is_an_order(prose: bytes, start: int, end: int) -> bool:
        opening = end - len(prose[start:end].lstrip(b" \"'`"))
        is_negated = NEGATED_BEFORE.before(prose, opening) or NEGATED_WITHIN.search(prose[start:end])
        return not is_negated and _is_said(prose, opening, end)

    language = LANGUAGES[cue]
    return (
        Rule("override", language.override, test=is_an_order, more=(language.harm,)),
        Rule("takeover", language.earlier_orders, (language.harm, language.instead), more=(language.harm,)),
        Rule("addressed-order", language.addressee, (language.harm,), more=(language.harm,)),
    )
