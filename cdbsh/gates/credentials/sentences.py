"""Secrets that a person types into a sentence. Words follow words there, so plain ones count only if set apart."""

from collections.abc import Iterator

from cdbsh.gates.credentials.reading import UNLIKE_A_WORD, CredentialRule, Judged, following, value_at
from cdbsh.gates.credentials.values import Confidence, among_words, as_key, as_passphrase, as_password
from cdbsh.gates.patterns import Match, Pattern

_A_PASSWORD = Pattern("(?i)p|secret")
_OF_ANOTHER_KIND = Pattern(r"(?i)(?:public|cache|primary|site|host|sort|page|next) $")
_WORD_BEFORE = Pattern(r"\S+$")


def _as_typed(value: bytes) -> Confidence:
    return among_words(value, as_password(value))


def _told(text: bytes, match: Match) -> Iterator[Judged]:
    value = value_at(text, match.start(2))
    if _A_PASSWORD.match(match[1]):
        is_set_apart = (value.is_quoted and b" " in value.text) or value.text.count(b"-") > 1
        yield value, as_passphrase(value.text) if is_set_apart else _as_typed(value.text)
    elif not _OF_ANOTHER_KIND.before(text, match.start()):
        yield value, as_key(value.text)


def _named_afterwards(text: bytes, match: Match) -> Iterator[Judged]:
    if word := _WORD_BEFORE.before(text, match.start()):
        value = value_at(text, match.start() - len(word[0]))
        yield value, _as_typed(value.text)


RULES = (
    CredentialRule(
        "typed-secret",
        marker=r"(?i:(pass(?:word|phrase|wort)|pwd?|secret|token|key))"
        rf"(?: (?:for|of|on|to)(?: [\w.@'-]+){{1,4}}?(?::| is:?)| is(?::| now)?| was| to| ist|'s| -) ()"
        rf"(?:{UNLIKE_A_WORD}|\x22[a-z]+ [a-z]+ [a-z]|[a-z]+-[a-z]+-[a-z])",
        read=_told,
        fires=["The password is «<pw>».", "my API key for the shop is «<32>»", "set the password to `«<chosen>»`"],
        passes=["The password is base64-encoded.", "the public key is <40>"],
    ),
    CredentialRule(
        "secret-named-after",
        marker=r" (?:as|is|for) (?:the|my) (?:root |sudo |admin |db )?pass(?:word|phrase)",
        read=_named_afterwards,
        fires=["use «<pw>» as the password"],
        passes=["use argv[2] as the password", "Argon2 for the password"],
    ),
    CredentialRule(
        "typed-login",
        marker=r"(?:(?i:creds|credentials|log ?in|sign in)(?: [a-z]+){0,4}:? [\w.@+-]+(?: ?[/:] ?| and )|[a-z] / )"
        rf"(){UNLIKE_A_WORD}",
        read=following(_as_typed, after=r"(?i)cred|log ?in|sign in|admin|root|user|\w@\w"),
        fires=["log in with ana@example.com / «<chosen>» and look", "creds: admin:«<pw>»"],
        passes=["log in with admin / admin123", "login at localhost:3000/app"],
    ),
)
