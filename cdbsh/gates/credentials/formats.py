"""Formats that have a place for a secret: URLs, headers, password files and statements."""

from collections.abc import Iterator

from cdbsh.gates.credentials.names import is_public
from cdbsh.gates.credentials.reading import (
    LONGEST_VALUE,
    UNLIKE_A_WORD,
    Candidate,
    CredentialRule,
    Judged,
    captured,
    following,
    group,
)
from cdbsh.gates.credentials.values import UUID, Confidence, as_key, as_passphrase, as_password, looks_issued
from cdbsh.gates.patterns import BREAK, LINE_NUMBER, Match, Pattern

_IN_URL = r"""[^\s/"'`\\<>{}\[\]]"""
_LOCAL_HOST = Pattern(r"@(?:[\w-]+|127\.0\.0\.1)(?:[^\w.-]|$)")
_LOGIN = Pattern(rf"\w:({_IN_URL}+)$")
_COOKIE = Pattern(r"""([\w.-]+)=([^\s;,"'`\\]*)""")
_COOKIES_END = Pattern(r"""[\n"'`\\]""")
_HARMLESS_COOKIE = Pattern(r"(?i)^_(?:g|fb|hj|pk)|[cx]srf|consent|^(?:path|domain|expires)$")


def _in_url(text: bytes, match: Match) -> Iterator[Judged]:
    """A service on this machine or in its containers often has plain words for a password."""
    value = group(match)
    is_local = _LOCAL_HOST.match(text, value.end)
    yield value, as_password(value.text) if is_local else as_passphrase(value.text)


def _before_host(text: bytes, match: Match) -> Iterator[Judged]:
    if login := _LOGIN.before(text, match.start()):
        yield Candidate(match.start() - len(login[1]), match.start(), login[1]), as_password(login[1])


def _in_header(text: bytes, match: Match) -> Iterator[Judged]:
    value = group(match)
    yield value, None if is_public(value.text, text, value.start) else as_key(value.text)


def _cookies(text: bytes, match: Match) -> Iterator[Judged]:
    start = match.start(1)
    end = _COOKIES_END.search(text, start, start + LONGEST_VALUE)
    for cookie in _COOKIE.matches(text, start, end.start() if end else start + LONGEST_VALUE):
        yield group(cookie), None if _HARMLESS_COOKIE.search(cookie[1]) else as_key(cookie[2])


def _as_hash(value: bytes) -> Confidence:
    return "sure" if len(value) >= len(b"$1$$") + 22 and looks_issued(value) else None


RULES = (
    CredentialRule(
        "url-password",
        marker=rf"""://[^\s/:"']*:({_IN_URL}+)@[\w\[$]|thin:\w+/({_IN_URL}+)@""",
        read=_in_url,
        fires=["postgres://app:«<pw>»@db.example.com/app", "redis://:«<3-words>»@a.example"],
        passes=["postgres://shop:shop_local@localhost/shop", "amqp://guest:${PW}@mq", "https://example.com:8080/@ana"],
    ),
    CredentialRule(
        "dsn-password",
        marker=r"@tcp\(",
        read=_before_host,
        fires=["app:«<pw>»@tcp(db:3306)/shop"],
        passes=["root:password@tcp(db:3306)/shop"],
    ),
    CredentialRule(
        "url-token",
        marker=r"https://(\w+)@[\w.-]+/[A-Za-z]",
        read=captured(as_key),
        fires=["https://«<40hex>»@git.example.com/team/app.git"],
        passes=["https://ana@git.example.com/team/app.git", "https://<32hex>@errors.example.com/42"],
    ),
    CredentialRule(
        "signed-url",
        marker=r"[?&;](?:X-Amz-|X-Goog-)?(?:[Ss]ignature|sig|hmac|code|jwt)=([\w%+/=~.-]+)",
        read=captured(as_key),
        fires=["https://example.com/a.zip?X-Amz-Signature=«<64hex>»", "https://example.com/a?sp=r&sig=«<43>%3D»&x=1"],
        passes=["https://example.com/a?sig=SIGNATURE_GOES_HERE", "https://example.com/?code=404"],
    ),
    CredentialRule(
        "authorization-header",
        marker=r"""(?:[Bb]earer |Basic |(?i:authorization)[\\"']*: *[\\"']*(?:[A-Za-z-]+ )?)"""
        r"([\w.~+/:|-]+[\dA-Z][\w.~+/:|-]*=*)",
        read=_in_header,
        fires=["Authorization: Bearer «<32>»", "authorization: «<40hex>»", '"Authorization": "SSWS «<42>»"'],
        passes=["Authorization: Bearer $API_TOKEN", "Basic Authentication2"],
    ),
    CredentialRule(
        "cookie",
        marker=r"""(?:(?i:cookie)[\\"']*[: ]| -b ) *[\\"']*()[\w.-]+=""",
        read=_cookies,
        reads_ahead=True,
        fires=["Cookie: theme=dark; sid=«<32>»", "Set-Cookie: id=«<40hex>»; Path=/; HttpOnly"],
        passes=["Cookie: theme=dark; csrftoken=<32>", "Set-Cookie: sid=abc123"],
    ),
    CredentialRule(
        "session-cookie",
        marker=rf"(?:(?:SESSID|SESSIONID|\.sid|_session)=|\t(?:TRUE|FALSE)\t\d+\t[\w.-]+\t)(){UNLIKE_A_WORD}",
        read=following(lambda value: None if UUID.match(value) else as_key(value)),
        fires=["JSESSIONID=«<32hex>»", "example.com\tTRUE\t/\tTRUE\t0\tid\t«<32>»"],
        passes=["agent_session=<uuid>", "db_session=make_session2()"],
    ),
    CredentialRule(
        "password-hash",
        marker=r"((?:\$(?:[156y7]|2[abxy]|apr1|argon2\w+|scrypt|pbkdf2[\w-]*|P)\$|pbkdf2_sha\d+\$|\{S?SHA\}"
        r"|SCRAM-SHA-256\$)[\w./+=$]+(?:[,:][\w./+$]+=[\w./+=$]*)*)",
        read=captured(_as_hash),
        fires=["root:«$6$<16>$<86>»:19700:0:::", "hash «$argon2id$v=19$m=4096,t=3,p=1$<22>$<43>»"],
        passes=["sed 's/(a)(b)/$1$2/'", "$2b$12$..."],
    ),
    CredentialRule(
        "password-file",
        marker=rf":(?:\d\d\d\d\d?|\*):[\w*-]+:[\w*.@-]+:(){UNLIKE_A_WORD}",
        read=following(as_password, after=rf"(?:^|{BREAK}|[\s\x22]){LINE_NUMBER}[\w.*-]+:[\d*]+:[\w*-]+:[\w*.@-]+:$"),
        fires=["db.example.com:5432:shop:app:«<pw>»"],
        passes=["hostname:5432:database:username:password", "fe80:0:1234:ab:cd:12ab34cd"],
    ),
    CredentialRule(
        "sql-password",
        marker=r"(?:IDENTIFIED|identified)(?: \w+ \w+)? (?:BY|by) ()",
        read=following(as_passphrase, after=r"(?i)\b(?:user|grant|role|group)\b"),
        fires=["CREATE USER app IDENTIFIED BY '«<symbols>»';"],
        passes=["CREATE USER app IDENTIFIED BY 'password';"],
    ),
)
