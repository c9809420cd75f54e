"""Taking a question apart into terms."""

import re
from collections.abc import Iterator
from itertools import pairwise

import Stemmer

from cdbsh.analysis.retrieval.synonyms import SHORTEST_PREFIX, synonyms
from cdbsh.core.ranking import SYNONYM_WEIGHT, Question, Term
from cdbsh.text.encoding import encode
from cdbsh.text.words import is_unspaced, pairs, spaced

MAX_TERMS, MAX_SYNONYMS = 48, 32
SHORTEST_STEM = 3
FRAME_WEIGHT = 0.4  # of a word that more often frames a question than stands in its answer
PART_WEIGHT = 0.5  # of an identifier's words, beside the identifier itself

_FILLER = """a about after again all also an and any are as at back be because been before being between both but by
came can come could d did didn do does doesn doing don during each else for from get gets give go got had has have how
i if in instead into is isn it its just ll m many me much my no not now of off on once one only or other our out over
re really s say said says should so some still t tell than that the their them then there these they this those through
to too under up us ve very was wasn way we were what when where whether which while who whose why will with would you
your"""
_FRAMING = """according actually agent ask asked assistant call called decide decided earlier end eventually exact
exactly final finally find first found gave happen happened hash hit keep kind last later long look make mention
mentioned new originally paste pasted print printed put ran reason report reported show showed shown sort supposed
suggest suggested take thing think time told took try turn use used using value version want wanted"""
_WEIGHTS = dict.fromkeys(_FILLER.split(), 0.0) | dict.fromkeys(_FRAMING.split(), FRAME_WEIGHT)
_ASKING = frozenset({"what", "why", "how", "which", "where", "when", "who", "did", "does"})
_PERSONAL = frozenset({"i", "me", "my", "user"})
_FILLER_CHARACTERS = "的了是在嗎吗呢什麼么哪怎這这那我你們们把被和與与個个のはをにがでとか"

_stem = Stemmer.Stemmer("english").stemWord


def parse(text: str) -> Question:
    words = spaced(encode(text)).decode().split()
    pages = tuple(int(number[:9]) for word, number in pairwise(words) if word == "page" and number[:9].isdecimal())
    identifiers = list(_identifiers(text))
    parts = {part for term in identifiers for part in term.parts}
    weights = {word: PART_WEIGHT if word in parts else _WEIGHTS.get(word, 1) for word in words}
    telling = {word: weight for word, weight in weights.items() if weight} or dict.fromkeys(words, 1)
    terms = [*identifiers, *(term for word, weight in telling.items() for term in _terms(word, weight))]
    personal = not _PERSONAL.isdisjoint(words) or "我" in text.replace("我们", "").replace("我們", "") or "私" in text
    own = list({term.word: term for term in terms}.values())[:MAX_TERMS]
    plain = [word for word, weight in telling.items() if weight == 1 and word.isascii()]
    return Question(
        text=text,
        terms=own + _synonyms(plain, own),
        pages=pages,
        personal=personal,
        is_keywords=_ASKING.isdisjoint(words) and not text.rstrip().endswith(("?", "？")),
        words=tuple(telling)[:MAX_TERMS],
    )


def _synonyms(words: list[str], own: list[Term]) -> list[Term]:
    found, asked = {}, {term.word for term in own}
    for word in words:
        (term,) = _terms(word, SYNONYM_WEIGHT)
        if term.word in asked:
            for stem in synonyms(word):
                is_prefix = len(stem) >= SHORTEST_PREFIX
                found[stem] = term._replace(word=stem, parts=(stem,), open_ended=is_prefix, stands_for=term.word)
    return [term for stem, term in found.items() if stem not in asked][:MAX_SYNONYMS]


def _identifiers(text: str) -> Iterator[Term]:
    """Names and paths, whose words count most when they stand together."""
    for name in re.findall(r"[A-Za-z0-9]+(?:[_./\\:-]+[A-Za-z0-9]+)*", text):
        parts = tuple(spaced(name.encode()).decode().split())
        if len(parts) > 1:
            yield Term(word=name.lower(), parts=parts, open_ended=False, weight=1)


def _terms(word: str, weight: float) -> list[Term]:
    if is_unspaced(word):
        runs = word.translate(dict.fromkeys(map(ord, _FILLER_CHARACTERS), " ")).split()
        some = [pair for run in runs if len(run) > 1 for pair in pairs(run)] or runs or pairs(word)
        return [Term(word=pair, parts=(pair,), open_ended=len(pair) == 1, weight=weight / 2) for pair in some]
    stem = _stem(word) if word.isalpha() else word
    while not word.startswith(stem):  # it is matched as a prefix, so "flaki" must become "flak"
        stem = stem[:-1]
    stem = stem if len(stem) >= SHORTEST_STEM else word
    return [Term(word=stem, parts=(stem,), open_ended=len(stem) >= SHORTEST_STEM and not stem.isdigit(), weight=weight)]
