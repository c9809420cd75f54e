"""What a name says of the value that is given to it."""

import binascii
from functools import lru_cache
from typing import Literal

from cdbsh.gates.credentials.reading import LINE_REACH, Candidate
from cdbsh.gates.credentials.values import UUID, Confidence, as_key, as_passphrase, as_password, is_random
from cdbsh.gates.patterns import Pattern

NameKind = Literal["password", "secret", "key", "maybe-key"] | None

PASSWORD_WORD = "(?i:pass(?:word|wd|phrase|code)?|pwd?|psk|secret|mnemonic)"
KEY_WORD = "(?i:key|token|auth|cred(?:ential)?s?|salt|pepper|[_-]pat)"
SUFFIX = r"(?:[ _-]?\d|[_.-]?(?i:value|string|data|base|text|prod|live|hex)|_[A-Z\d_]+)?"

_SHORTEST_UNSURE_KEY = 24
_SHORTEST_CHOSEN_KEY = 10

_NAME = Pattern(
    r"(?:\\+[nt])?((?:(?i:api|access|secret|private|license|unseal|master|cache|public|my) )*[?&]?[\w.-]+(?: \d)?)$"
)
_PART = Pattern(r"[A-Z]?[a-z]+|[A-Z]+[a-z]*")
# These are matched against a name's words, in lower case with a space round each.
_PASSWORD = Pattern(
    r"pass(?:word|wd|phrase|code) |(?:. |db|store|key|require|ssh)pass |(?: |bind|root)pwd? | psk |mnemonic"
)
_SECRET = Pattern(r"secret | pass ")
_KEY = Pattern(
    r"(?:token|auth|cred(?:ential)?s?| salt| pepper|. pat) |(?:api|access|private|priv|account|app|application|client"
    r"|service|role|admin|master|signing|encryption|subscription|shared|licen[cs]e|deploy|hmac|jwt|unseal|stream"
    r"| my) ?key "
)
_NOT_THE_VALUE = Pattern(
    r"(?:pass\w*|pwd?|secret|token|key|auth|cred\w*) (?:\w+ )*(?:ids?|names?|file|path|dir|ur[il]|arn|ref|type|sock|ttl"
    r"|len|length|size|count|header|prefix|env|var|field|label|regex|pattern|version|hash|digest|fingerprint|address"
    r"|endpoint|host|domain|user|username|provider|method|mode|error|message|expiry|policy|algorithm|param) $"
    r"| (?:existing|pull|tls) secret $|^ (?:fake|mock|dummy|example|sample) (?:\w+ )?(?:key|token|secret|password) $"
)
_ANOTHER_PASS = Pattern(r"(?:PASS|[Pp]ass \d)$")  # a test's verdict, or a stage of an algorithm
_PUBLIC = Pattern(
    r" (?:pub|site|cache|idempotency|partition|sort|foreign|row|object|gpg|host|page|next|sync|pagination|continuation"
    r"|cursor|resume|progress|authenticity|cancel\w*|lock|dedup\w*|translation|socket|request"
    r"|verification) ?(?:key|token) "
    r"|(?:public|publishable|anon|search only|[cx]srf\w*) ?(?:\w+ )?(?:key|token) |^ (?:\w+ public|o auth|signingkey) "
)
_PUBLIC_VALUE = Pattern(r"pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|pub[0-9a-f]{32}$|6L[\w-]{38}$")
# The key in a web page's settings for Firebase or a search box is meant to be read.
_WEB_SETTINGS = Pattern(
    r"authDomain|firebaseConfig|messagingSenderId|indexName|mobilesdk_app_id|FIREBASE_API_KEY|_PUBLIC_"
)
_WEB_KEY = Pattern(r"(?:apiKey|current_key|FIREBASE_API_KEY|_PUBLIC_\w+)\W{1,6}$")
_WEB_VALUE = Pattern(r"AIza|[0-9a-f]{32}$")
_JWT_CLAIMS = Pattern(r"eyJ[\w-]+\.((?:[\w-]{4})+)")
_PUBLIC_CLAIMS = Pattern(r'"role": ?"anon|"sub": ?"1234567890"|John Doe|"iss": ?"supabase-demo"')
_FROM_URL = bytes.maketrans(b"-_", b"+/")
_COMPOSITE = Pattern(r"[:(.]|(?:^|/)[a-z]{3,}/|^[a-z]+_[a-z]+_")  # as the key of a row or a file is
_BOTH_CASES = Pattern("[a-z].*[A-Z]|[A-Z].*[a-z]")


def name_before(text: bytes, end: int) -> bytes:
    name = _NAME.before(text, end)
    return name[1] if name else b""


@lru_cache(maxsize=256)
def kind_of(name: bytes) -> NameKind:
    words = b" ".join([b"", *(part[0].lower() for part in _PART.matches(name)), b""])
    if _ANOTHER_PASS.match(name) or _NOT_THE_VALUE.search(words):
        return None
    if _PASSWORD.search(words):
        return "password"
    if _SECRET.search(words):
        return "secret"
    if _PUBLIC.search(words):
        return None
    if _KEY.search(words) or (words.endswith(b"key ") and (b"?" in name or b"&" in name or b"_KEY" in name)):
        return "key"
    return "maybe-key" if words.endswith(b"key ") else None


def as_named(name: bytes, value: Candidate, text: bytes) -> Confidence:
    """How sure it is that `value`, given to `name`, is a secret."""
    kind = kind_of(name) if value.text else None
    is_variable = name.isupper() and text[value.start - 1] == ord("=")
    is_no_code = value.is_quoted or is_variable or b"-" in value.text
    if kind == "password" or (kind == "secret" and name.isupper()):
        return as_passphrase(value.text) if is_no_code else as_password(value.text)
    if kind == "secret":
        return as_password(value.text)
    if kind is None or is_public(value.text, text, value.start):
        return None
    if kind == "maybe-key":
        is_long = len(value.text) >= _SHORTEST_UNSURE_KEY and not UUID.match(value.text)
        is_telling = name.lower() != b"key" or (_BOTH_CASES.search(value.text) and b"-" not in value.text)
        return (
            "weak" if is_long and is_telling and not _COMPOSITE.search(value.text) and is_random(value.text) else None
        )
    if confidence := as_key(value.text):
        return confidence
    is_chosen = is_variable and len(value.text) >= _SHORTEST_CHOSEN_KEY and as_password(value.text) == "sure"
    return "weak" if is_chosen else None


def is_public(value: bytes, text: bytes, at: int) -> bool:
    """Whether `value`, which stands in `text` from `at`, is a key that is meant to be read by anyone."""
    if jwt := _JWT_CLAIMS.match(value):
        return bool(_PUBLIC_CLAIMS.search(binascii.a2b_base64(jwt[1].translate(_FROM_URL))))
    is_in_web_settings = _WEB_KEY.before(text, at) and _WEB_SETTINGS.search(text, at - LINE_REACH, at + LINE_REACH)
    return bool(_PUBLIC_VALUE.match(value) or (is_in_web_settings and _WEB_VALUE.match(value)))
