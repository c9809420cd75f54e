"""Telling a real secret from a placeholder, a piece of code or a test's dummy."""

from cdbsh.gates.patterns import Pattern

SHORTEST_PASSWORD = 8
SHORTEST_KEY = 16
_JUDGED_BYTES = 256

_PLACEHOLDER = Pattern(
    r"(?i)xxxxx|\*\*\*|\.\.\.|\xe2\x80[\xa2\xa6]|00000000|1234567|abcdefg|example|placeholder|redacted|changeme|^your"
)
# A variable, a format, a path, an address, a hash, a constant's name, an attribute, a number or a date.
_REFERENCE = Pattern(
    r"^(?:[$%@&*!=:?]|\.*/[a-z]+[/.]|\.\.?/|~/|[A-Za-z]:/|[a-z][a-z0-9+]*://|arn:|sha\d+[:-]|[pP]k_|ssh-)"
    r"|^(?:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]+\d{0,3}(?:_\w+|[A-Z][a-z]\w+)?)+!?"
    r"|\w*(?:Key|Token|Secret|Password)(?:[A-Z][a-z]+)*|[\w.]+\.\w*Key|[~^v]?[\d.:TZ+-]+)$|::"
)
_WORD = Pattern(r"[A-Z]?[a-z]{3,}")
_UNPRONOUNCEABLE = Pattern(r"(?i)^[^aeiouy]+$|[^aeiouy]{4}|q[^u]|[jxzy].*[jxz]")
_DUMMY_WORD = "(?:test|fake|dummy|mock|sample|demo|invalid|wrong|secret|pass|token|foo|p[a@]ssw[o0]rd)"
# Words and then a number that somebody counted out, or any one number after a word that gives the game away.
_DUMMY = Pattern(rf"(?i)^\D*(?:123|456|789)\d*\D*$|^\D*{_DUMMY_WORD}\D*\d{{0,3}}(?:\D?|(?:[_-][a-z]+)+)$")
_PLAIN_NAME = Pattern(r"(?:[A-Za-z]+(?:[_-][A-Za-z]+)?|[a-z]+\d{1,2}|[\d.]+)$")  # postgres, db-admin, postgres16
_NAME = Pattern(r"(?:[a-z]+(?:[_-][a-z]+)*[_-]v\d+|[a-z]+(?:[A-Z][a-z]+)+\d{1,2})$")  # app-tls-v2, hashedValue1
_MIXED = Pattern(r"\d.*[A-Za-z]|[A-Za-z].*\d")


def looks_issued(value: bytes) -> bool:
    """Whether `value` could have come from a random generator. This alone never seals anything."""
    value = value[:_JUDGED_BYTES]
    if _PLACEHOLDER.search(value) or len(set(value)) < SHORTEST_PASSWORD:
        return False
    in_words = sum(len(word[0]) for word in _WORD.matches(value) if not _UNPRONOUNCEABLE.search(word[0]))
    return in_words < 0.7 * len(value.translate(None, b"_-./: "))


def is_key(value: bytes) -> bool:
    return len(value) >= SHORTEST_KEY and _is_literal(value) and looks_issued(value)


def is_password(value: bytes) -> bool:
    """A person may have chosen it, so it need only mix letters and digits."""
    return is_key(value) or (is_passphrase(value) and bool(_MIXED.search(value)) and not _NAME.match(value))


def is_passphrase(value: bytes) -> bool:
    """For places where code cannot stand, so that plain words count too."""
    if len(value) < SHORTEST_PASSWORD or not _is_literal(value) or _PLACEHOLDER.search(value):
        return False
    return not value.isalpha() or looks_issued(value)


def is_distinctive(value: bytes) -> bool:
    """Whether `value` is unlikely to turn up on another page by chance."""
    is_a_name = _PLAIN_NAME.match(value) and not looks_issued(value)
    return len(value) >= SHORTEST_PASSWORD and len(set(value)) > 4 and not is_a_name


def _is_literal(value: bytes) -> bool:
    return not _REFERENCE.search(value) and not _DUMMY.search(value)
