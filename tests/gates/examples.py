"""Filling in the examples that stand beside the rules, and the labelled cases, with values that are valid nowhere.

`«...»` marks what must be found. `<20>` is that many random letters and digits, `<32hex>` names another alphabet,
`<4words>` and `<4-words>` are words with spaces or dashes between, and the rest are in `_made_up`.
"""

import base64
import json
import re
import string
import uuid

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "": ALNUM,
    "hex": "0123456789abcdef",
    "b64": ALNUM + "+/",
    "url": ALNUM + "_-",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase + "234567",
    "digits": string.digits,
}
WORDS = re.findall(
    r"\w+",
    "otter plum granite fiddle meadow copper lantern thistle badger quilt ember harvest pebble willow tundra mango"
    " cobalt sparrow barrel nutmeg glacier trumpet",
)
_SLOT = re.compile(rf"<(\d+)({'|'.join(ALPHABETS)}|-?words)>|<(pw|symbols|chosen|uuid|encoded|jwt|anon-jwt)>")


def filled(example, rng):
    """The example's text, and the parts of it that are marked."""
    text = _SLOT.sub(lambda slot: _made_up(slot[3], rng) if slot[3] else _run(int(slot[1]), slot[2], rng), example)
    return re.sub("[«»]", "", text), re.findall("(?s)«(.*?)»", text)


def _run(length, alphabet, rng):
    if alphabet.endswith("words"):
        return ("-" if alphabet.startswith("-") else " ").join(rng.sample(WORDS, length))
    return "".join(rng.choices(ALPHABETS[alphabet], k=length))


def _made_up(kind, rng):
    def text(example):
        return filled(example, rng)[0]

    def part(**claims):
        return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")

    match kind:
        case "pw":
            return text("<5letters><1digits><9>")
        case "symbols":
            return "".join(text("<2letters><1digits>") + mark for mark in rng.sample("!#$%&(*;?@^", 3)) + text("<3>")
        case "chosen":
            return text("<2words>").title().replace(" ", "") + text("19<2digits>!")
        case "uuid":
            return str(uuid.UUID(bytes=rng.randbytes(16), version=4))
        case "encoded":
            return base64.b64encode(text("<pw>").encode()).decode()
    role = "anon" if kind == "anon-jwt" else "owner"
    return f"{part(alg='HS256')}.{part(sub=text('<9>'), role=role)}.{text('<43url>')}"
