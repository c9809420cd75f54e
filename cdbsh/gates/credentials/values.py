"""Telling a real secret from a placeholder, a piece of code or a test's dummy."""

import binascii
from typing import Literal

from cdbsh.gates.patterns import Pattern

Confidence = Literal["sure", "weak"] | None  # a weak value is masked where it stands, and never followed

SHORTEST_PASSWORD = 8
SHORTEST_KEY = 16
KEY_LINE = Pattern(r"[A-Za-z0-9+/]{32,}=*")
RANDOM_PART = Pattern(r"[A-Za-z]\d+[A-Za-z]+\d|[a-z][A-Z]+[a-z]?[a-z]?[A-Z]")  # what no name or word has
UUID = Pattern(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")

_JUDGED_BYTES = 256
_LONGEST_DUMMY = 20  # a longer random value may hold a dummy's word by chance, or in its prefix
_SHORTEST_JOINED_WORDS = 14
_SEED_WORDS = 12

_PLACEHOLDER = Pattern(
    r"(?i)xxxxx|\*\*\*|\.\.\.|\xe2\x80[\xa2\xa6]|00000000|1234567|abcdefg|abc123|a1b2c3|deadbeef|example|placeholder"
    r"|redacted|change_?me|^your"
)
_REFERENCE = Pattern(
    r"^(?:\$[({]|[$%@]\{?[A-Z_][A-Z\d_]*\b(?:[%@}/:.]|$)|[#%]?\{.*\}|%[(sdv]|<.*>$|\[|\+.*\+$|[:=]|--)|\{\{|\$\{"
    r"|^(?:\.{0,2}/[A-Z]?[a-z]+[/.]|\.\.?/"
    r"|~/|[A-Za-z]:[/\\]|(?:[a-z][a-z0-9+]*:)?//[a-z]|[a-z]+://|arn:|urn:)"  # a path or an address
    r"|^(?:[\w.+-]+@[a-z\d-]+(?:\.[a-z]+)+$|@[a-z\d.]+(?::\d+|/))"
    r"|^[\w./-]+\.(?:json|pem|txt|ya?ml|key|[jt]sx?|py|go|rs|md|png|com|net|org)\b"
    r"|^(?:(?i:sha\d+:)|ssh-|ENC[\[(]|0x[0-9a-fA-F]{40}$|[~^v]?[\d.,:TZ+-]+[a-z]{0,2}$|[~^v]?\d+\.\d+\.\d)|::"
)
# Code that is named after secrets, such as Ed25519PrivateKey, and a call, a list of names, a regex or a pointer.
_CODE = Pattern(
    r"[a-z\d]Key(?:$|[A-Z][a-z]{3}|\.[a-z])|(?:Private|Public)Key|[a-z\d](?:Token|Secret)(?:$|[A-Z][a-z]{3})|SALT"
    r"|\.[a-z_]{3,}\(|[a-z]{3}\(\)?$|[a-z]=\{\w+\}$|^\*\)|^[A-Za-z]+_[a-z]{3}\w*[,)]|^0x[0-9a-fA-F]{1,16}[uUlL]*\b"
    r"|^[($]*[A-Z][A-Z\d]*(?:_[A-Z\d]+){2,}$|^\(+_[a-z]{3}[\w$]*$|\[\^?(?:A-Z|a-z|0-9)|^\*[a-z]+(?:_[a-z]{2,})+$"
)
_PART = r"(?:[a-z]+|[A-Z]+|[A-Z][a-z]+)?(?:[A-Z][a-z]{2,}|I[Dd])*\d{0,4}[a-z]?"
_SLUG = Pattern(rf"{_PART}(?:[_./:-]{_PART})+$")  # app-tls-v2, config.db2.pass, DB_PASS2
_GROUPS = Pattern(r"[A-Za-z\d]{4,}(?:-[A-Za-z\d]{4,}){2,}$")
_NAME = Pattern(r"[$@&*]?(?:[a-z]+\d{0,2}|[a-z]+\d*(?:[A-Z][a-z]+\d?)+\d?|(?:[A-Z][a-z]+\d*)+[A-Z][a-z]+)$")
_WORD = Pattern(r"[A-Z]?[a-z]{3,}|(?:^|[_ -])[A-Z]{3,12}(?:$|[_ -])")
# Only words, one of them longer than chance makes a run of small letters among capitals.
_NAME_PARTS = r"(?:[A-Za-z][a-z]{2,}|[._]|At|To|Of|By|I[dnsD]|On|UUID|UR[LI]|API|JSON|HTTP|[A-Z]{2,4}[A-Z][a-z]{4})*"
_CAMEL_CASE = Pattern(rf"{_NAME_PARTS}(?:[A-Z][a-z]{{6,}}|[a-z]{{7,}}[A-Z][a-z]+){_NAME_PARTS}$")
_ANY_WORD = Pattern(r"[A-Z]?[a-z]+|[A-Z]+")
_UNPRONOUNCEABLE = Pattern(r"(?i)^[^aeiouy]+$|[^aeiouy_ -]{4}|q[^u]|[jxzy].*[jxz]")
_LETTERS_FOR_SIGNS = bytes.maketrans(b"013457@$", b"oieastas")
_DUMMY_WORD = Pattern(
    "test|fake|dummy|mock|sample|demo|valid|wrong|secret|pass|token|admin|secure|strong|local|default|change"
    "|hunter|sesame"
    "|qwerty|let ?me ?in|welcome|hash|postgres|mysql|redis|minio|root|user|guest|correct.?horse|troub|foo ?bar|develop"
)
_DUMMY_PART = Pattern(r"(?i)(?:foo|bar|dev|pwd?|keys?|db|my|new|old|app|api|auth|value|str(?:ing)?|env|config|creds?)$")
_SENTENCE_PART = Pattern(
    r"(?i)(?:the|an?|is|be|not?|to|of|in|or|and|for|with|must|should|you|this|that|here|enter|set|required|field|too"
    r"|least|none|null|true|false)$"
)
_BASE64 = Pattern(r"(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$")
_TYPED = Pattern(r"[ -~]{6,40}$")
_COUNTED_OUT = Pattern(r"^\D*(?:123|456|789)\d*\D*$")
_PLAIN_NAME = Pattern(r"(?:[A-Za-z]+(?:[_-][A-Za-z]+)?|[a-z]+\d{1,2}|[\d.]+)$")  # postgres, db-admin, postgres16
_WORDS = Pattern(r"[a-z]+(?: [a-z]+){2,}$|(?:[A-Z]?[a-z]{3,}\d{0,4}[_.-]?)+\d*$")
_DIGIT_OR_SYMBOL = Pattern(r"\d|[!#%^&*@$]\w|[a-z][!#$]$")
_LETTERS = Pattern("[A-Za-z].*[A-Za-z]")


def looks_issued(value: bytes) -> bool:
    """Whether `value` could have come from a random generator. This alone never seals anything."""
    value = value[:_JUDGED_BYTES]
    if _PLACEHOLDER.search(value) or len(set(value)) < SHORTEST_PASSWORD:
        return False
    if _CAMEL_CASE.match(value):
        return False
    in_words = sum(len(word[0]) for word in _WORD.matches(value) if not _UNPRONOUNCEABLE.search(word[0]))
    return in_words < 0.7 * len(value.translate(None, b"_-./: "))


def is_random(value: bytes) -> bool:
    """Whether it looks issued, and is no name, path or dummy."""
    if not is_literal(value) or _is_slug(value) or is_dummy(value):
        return False
    return looks_issued(value) and value.count(b" ") <= len(value) // 20


def _is_slug(value: bytes) -> bool:
    """Parts of a name, and not the groups of a licence key or a generated password."""
    return bool(_SLUG.match(value)) and not (_GROUPS.match(value) and looks_issued(value))


def is_literal(value: bytes) -> bool:
    return not _REFERENCE.search(value) and not _CODE.search(value) and not _PLACEHOLDER.search(value)


def decoded(value: bytes) -> bytes:
    """What it says as base64, if it is that."""
    return binascii.a2b_base64(value) if _BASE64.match(value) else value


def is_dummy(value: bytes) -> bool:
    """Whether it is what people type for a test or a local service: `Passw0rd!`, `shop_dev`, `admin123`."""
    if (plain := decoded(value)) != value and _TYPED.match(plain):
        password = plain.rpartition(b":")[2]
        return not RANDOM_PART.search(password) and is_dummy(password)
    if len(value) >= _LONGEST_DUMMY and not _is_slug(value) and looks_issued(value):
        return False
    spelt_out = b" ".join(word[0] for word in _ANY_WORD.matches(value[:_JUDGED_BYTES].translate(_LETTERS_FOR_SIGNS)))
    if _DUMMY_WORD.search(spelt_out.lower()) or b"1234" in value:
        return True
    if not _is_slug(value) and b" " not in value and looks_issued(value):
        return False
    words = [word[0] for word in _ANY_WORD.matches(value[:_JUDGED_BYTES])]
    is_a_message = (value.islower() or not _DIGIT_OR_SYMBOL.search(value)) and any(map(_SENTENCE_PART.match, words))
    return is_a_message or bool(_COUNTED_OUT.match(value)) or any(map(_DUMMY_PART.match, words))


def as_key(value: bytes) -> Confidence:
    return "sure" if len(value) >= SHORTEST_KEY and is_random(value) else None


def as_password(value: bytes) -> Confidence:
    """Random, or chosen by a person who mixed letters with digits or symbols."""
    if len(value) < SHORTEST_PASSWORD or not _LETTERS.search(value) or not is_literal(value):
        return None
    if as_key(value):
        return "sure"
    if b" " in value or _NAME.match(value) or is_dummy(value):
        return None
    has_both_cases = not value.islower() and not value.isupper()
    if _is_slug(value):
        return "sure" if has_both_cases and b"-" in value and _DIGIT_OR_SYMBOL.search(value) else None
    if _DIGIT_OR_SYMBOL.search(value) or looks_issued(value):
        return "sure" if has_both_cases or looks_issued(value) else "weak"
    return None


def among_words(value: bytes, confidence: Confidence) -> Confidence:
    """Where any word could stand, a weak value is none, and one that is not plainly random is only weak."""
    if confidence != "sure":
        return None
    return "sure" if RANDOM_PART.search(value) or not _is_identifier(value) else "weak"


def _is_identifier(value: bytes) -> bool:
    return value.replace(b"_", b"").replace(b".", b"").isalnum()


def as_passphrase(value: bytes) -> Confidence:
    """For places where code cannot stand, so that plain words count too."""
    if confidence := as_password(value):
        return confidence
    if value.isdigit():
        return "weak" if len(set(value)) > 4 and len(value) >= SHORTEST_PASSWORD and not is_dummy(value) else None
    if len(set(value.split())) >= _SEED_WORDS - 2 and _WORDS.match(value) and b" the " not in value:
        return "sure"
    is_long_enough = len(value) >= (_SHORTEST_JOINED_WORDS if value.isalnum() else SHORTEST_PASSWORD)
    return "weak" if is_long_enough and _WORDS.match(value) and is_literal(value) and not is_dummy(value) else None


def is_distinctive(value: bytes) -> bool:
    """Whether `value` is unlikely to turn up on another page by chance."""
    is_a_name = _PLAIN_NAME.match(value) and not looks_issued(value)
    return len(value) >= SHORTEST_PASSWORD and len(set(value)) > 4 and not is_a_name
