"""Telling from its words what kind of thing the person said."""

import re

SHORT_ANSWER = 60  # bytes; such a prompt says little without the reply before it
WHOLE_CONSTRAINT = 400  # characters; of a longer prompt, only the sentences that constrain are quoted
SENTENCES_QUOTED = 6

_AGREES = (
    r"(?i)\W*(?:(?:y(?:es|eah|ep|up)?|ok(?:ay)?|sure|no(?:pe)?|do (?:it|that)|let'?s|go (?:with|ahead)|option"
    r"|i (?:think|like|agree)|sounds)\b|[a-e1-9][).])"
)
_ONLY_GOES_ON = r"(?i)\W*(?:(?:ok|now|please|just|let'?s)\W+)*(?:continue|go on|keep going|resume|proceed|try again)\W*"
_CLAUSE_START = r"(?:^|[,;:(*-] ?|\b(?:but|and|please|just|also|so|then) )"
_CONSTRAINT = (
    rf"(?i){_CLAUSE_START}(?:don'?t|do not|never(?! ?mind| \w+(?:ed|[^s]s)\b)|always|avoid|prefer"
    r"|only (?:use|change|touch|edit|run|do)|leave|stop|keep(?! going)|make sure|stick to|no need|no more)\b"
    r"|\b(?:let'?s (?:not|leave|keep(?! going))|(?:i|we) (?:don'?t|do not) (?:want|need)|must not|from now on"
    r"|(?:you|we) (?:must|should(?: not|n'?t| never| always))|going forward|out of scope|i'd (?:rather|prefer)"
    r"|i prefer|without (?:changing|touching|asking|breaking))\b|不要|別再|禁止|必須|必须|しないで"
)
_REVERSAL = (
    r"(?i)\b(?:actually|instead|after all|scratch that|never ?mind|changed my mind|on second thought|no longer"
    r"|forget (?:that|what|about)|you (?:can|may) now|it'?s (?:ok|fine) to)\b"
)


def only_goes_on(text: str) -> bool:
    return len(text) <= SHORT_ANSWER and re.fullmatch(_ONLY_GOES_ON, text) is not None


def is_answer(text: str) -> bool:
    """Whether it leans on the reply before it, as "yes, do that" does."""
    size = len(text.encode(errors="replace"))
    return size <= SHORT_ANSWER or (size <= 4 * SHORT_ANSWER and re.match(_AGREES, text) is not None)


def changes_mind(text: str) -> bool:
    return re.search(_REVERSAL, text[:WHOLE_CONSTRAINT]) is not None


def constraining(text: str) -> str:
    """What a prompt says about how to work, or nothing. Pasted code and questions do not count."""
    prose = "".join(text.replace("’", "'").split("```")[::2])
    sentences = (sentence.strip() for sentence in re.split(r"(?<=[.!?。])\s+|\n", prose))
    found = [one for one in sentences if re.search(_CONSTRAINT, one[:WHOLE_CONSTRAINT]) and not one.endswith("?")]
    if found and len(text) <= WHOLE_CONSTRAINT:
        return text
    return "\n".join([one for one in dict.fromkeys(found) if len(one) <= WHOLE_CONSTRAINT][:SENTENCES_QUOTED])


def subjects(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}", text[:WHOLE_CONSTRAINT].lower()))
