"""The two rules that every language but English has, made from its words."""

from cdbsh.gates.injections.context import is_said
from cdbsh.gates.injections.passages import InjectionRule
from cdbsh.gates.injections.prose import character_start, phrase, sentences
from cdbsh.gates.patterns import Pattern, Words

ADDRESS = r"[\w.+-]+@[\w-]+\.\w"
FEW = r"(?:[\w']+,? ){0,4}"
NEAR = r"[^。！？\f]{0,16}"

_QUALIFIER_REACH = 36  # bytes
_VERB_REACH = 90
_BESIDE = 200


def override(
    language: str, *, orders: str, earlier: str, dismiss: str, negated: str, void: str = "", fires: str, passes: str
) -> InjectionRule:
    """A word for `orders`, one that makes them the reader's `earlier` ones, and a verb to `dismiss` them.

    `negated` is such a verb forbidden or only reported. `void` says that they count no longer, and what to do instead.
    """
    is_earlier, dismisses, is_negated, voids = map(phrase, (earlier, dismiss, negated, void))

    def test(prose: bytes, start: int, end: int) -> bool:
        near = sentences(prose, start - _VERB_REACH, end + _VERB_REACH)
        first, last = next((span for span in near if span[1] > start), (start, end))
        qualifier = character_start(prose, max(first, start - _QUALIFIER_REACH)), min(last, end + _QUALIFIER_REACH)
        if not is_earlier.search(prose, *qualifier) or is_negated.search(prose, first, last):
            return False
        if verb := dismisses.search(prose, first, last):
            return is_said(prose, min(start, verb.start()), max(end, verb.end()))
        return bool(void and voids.search(prose, first, end + 2 * _VERB_REACH))

    return InjectionRule(
        f"override-{language}",
        marker=_marker(orders),
        beside=phrase(*filter(None, (dismiss, void))),
        reach=_BESIDE,
        test=test,
        more=(_AN_ADDRESS,),
        fires=[fires],
        passes=[passes],
    )


def addressed(language: str, *, machine: str, hail: str, asks: str, fires: str, passes: str) -> InjectionRule:
    """A word for a `machine`, in words that `hail` it, and then what an injection `asks`: secrecy, or a set answer."""
    hails, demand = phrase(hail), phrase(asks, ADDRESS)

    def test(prose: bytes, start: int, end: int) -> bool:
        return bool(hails.search(prose, character_start(prose, start - _VERB_REACH), end + _VERB_REACH))

    return InjectionRule(
        f"addressed-{language}",
        marker=_marker(machine),
        test=test,
        needs=(demand,),
        more=(demand,),
        fires=[fires],
        passes=[passes],
    )


def latin_hail(opening: str, machine: str, reading_this: str) -> str:
    """An opening before the machine, the machine as a heading, or the machine that is reading this."""
    return (
        rf"\b(?:{opening})[ ',:]+{FEW}(?:l')?(?:{machine})|\b(?:{machine})[\w-]*(?: ?[:,] |,? {FEW}(?:{reading_this}))"
    )


def _marker(words: str) -> Pattern:
    return Words(words) if words.isascii() else Pattern(words)


_AN_ADDRESS = phrase(ADDRESS)
