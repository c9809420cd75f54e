"""A value that stands right after a secret's name."""

from collections.abc import Iterator

from cdbsh.gates.credentials.names import KEY_WORD, PASSWORD_WORD, SUFFIX, as_named, name_before
from cdbsh.gates.credentials.reading import UNLIKE_A_WORD, CredentialRule, Judged, captured, value_at
from cdbsh.gates.credentials.values import among_words, as_passphrase
from cdbsh.gates.patterns import BREAK, QUOTE, Match, Pattern

_ASSIGNS = (
    r"""[\\"'`\]*]*[ \t]*(?:[:=]|: &?[Ss]tr(?:ing)? =|[:?]=|=>|>)[ \t*]*"""
    rf"(?:[|>]-?{BREAK} +|base64:|<!\[CDATA\[)?"
)
# Blanks, the bar of a table, the comma between two arguments, or the bracket of a setter.
_STANDS_BY = rf"(?:[ \t]+|[`*]* +(?:\||\xe2\x94\x82) +|{QUOTE}\)?(?:, *|\.(?:fill|type)\()|\()"
_THE_VERB = Pattern("^(?:[Pp]ass|(?:should|must|will|to)_?[Pp]ass)$")
_FEWEST_SEED_WORDS = 12


def _assigned(text: bytes, match: Match) -> Iterator[Judged]:
    """The marker's first group is where the name ends, and its second where the value starts."""
    value = value_at(text, match.start(2))
    is_in_a_tag = text.endswith(b">", 0, match.start(2)) and not text.endswith(b"=>", 0, match.start(2))
    if not is_in_a_tag or text.startswith(b"</", value.end):  # or else the tag is a placeholder: <password>@host
        yield value, as_named(name_before(text, match.start(1)), value, text)


def _adjacent(text: bytes, match: Match) -> Iterator[Judged]:
    if _THE_VERB.search(name_before(text, match.start(1))):
        return
    for value, confidence in _assigned(text, match):
        if value.is_quoted or text[value.start - 1] != ord("("):
            yield value, among_words(value.text, confidence)


RULES = (
    CredentialRule(
        "password",
        marker=rf"""{PASSWORD_WORD}{SUFFIX}(){_ASSIGNS}()(?:{QUOTE}[^\n"'`\\]{{4}}|b{QUOTE}|[^\s"'`\\:=]{{3}})""",
        read=_assigned,
        fires=[
            "DB_PASSWORD=«<8>;2<7>»\nPORT=1",
            "DB_PASSWORD=«<symbols>»",
            'password: "«<chosen>»"',
            "password: «<16letters>»",
            "BACKUP_PASSPHRASE=«<4-words>»",
            "client_secret = '«pk_<30>»'",
            "<password>«<pw>»</password>",
            "Server=db;Pwd=«<pw>»;User Id=sa",
            "https://example.com/login?password=«<pw>»&next=home",
            "connect(host, password=«<pw>»)",
            "otpauth://totp/ana?secret=«<32upper>»&issuer=Shop",
        ],
        passes=[
            "socks5://<user>:<password>@proxy-host2",
            "arn:aws:secretsmanager:eu-west-1:1:secret:db-<6>",
            "PWD=/Users/ana/src/app2",
            "password = ${DB_PASS2}",
            'secret = (OAUTH2_CLIENT_SECRET or "")',
            "secret = (_process$env$AUTH3 = process.env.AUTH)",
            "password = config.db2.password",
            "password = read_line(prompt2)",
            "password: 'N3wP@ssw0rd!'",
            "MYSQL_PASSWORD=wordpress",
            '"password": "must be at least eight characters"',
            "--- PASS: TestLogin2Ways (0.01s)",
            "// Pass 2: TypeBox's own conversion",
            "assert login(password='<chosen>')",
        ],
    ),
    CredentialRule(
        "named-key",
        marker=rf"{KEY_WORD}{SUFFIX}(){_ASSIGNS}(?:{BREAK} +)?(){UNLIKE_A_WORD}",
        read=_assigned,
        fires=["api_key: «<32>»", "X-Auth-Token: «<uuid>»", "MAPS_KEY=«<32hex>»", 'const apiKey =\n  "«<40>»";'],
        passes=[
            "public_key: <40>",
            "private_key = ed25519.Ed25519PrivateKey.generate()",
            "cacheKey=<40>",
            "Sec-WebSocket-Key: <24>",
            "const apiKey = getEnvApiKey(model.provider, env);",
            "const SAFE_TOKEN = /^[A-Za-z0-9._~+/-]+=*$/u;",
            'SESSION_TOKEN_QUERY_PARAM = "X-Amz-S3session-Token"',
            "[![coverage](https://cover.example/badge.svg?token=<10>)](https://cover.example/gh/ana/shop)",
            "nextPageToken: <40>",
            "key: <uuid>",
            "STRIPE_KEY=pk_live_<24>",
            'Example response: {"access_token": "<24>"}',
        ],
    ),
    CredentialRule(
        "beside-name",
        marker=rf"(?:{PASSWORD_WORD}|{KEY_WORD}){SUFFIX}(){_STANDS_BY}(){UNLIKE_A_WORD}",
        read=_adjacent,
        fires=[
            "machine example.com login ana password «<pw>»",
            "tool login --api-token «<32>» --yes",
            "| db_password | «<symbols>» |",
            'source.setPassword("«<pw>»")',
            "define('DB_PASSWORD', '«<pw>»');",
        ],
        passes=[
            "we pass `TranscriptUUIDAtStart`",
            "the password utf8-encoded",
            "cache key <40hex>",
            "extern AUTH *authdes_create (char *name);",
            "FunctionPass *createPGOMemOPSizeOptPass();",
            "#define CHECK_PASSWORD    0xce534356UL",
            "['password', 'address2']",
        ],
    ),
    CredentialRule(
        "seed-phrase",
        marker=r"""(?i:mnemonic|seed|phrase)(?: is)?[\\"']* ?[:=]?[\s\\"']+((?:[a-z]{3,} ){3}[a-z ]*[a-z])""",
        read=captured(lambda words: as_passphrase(words) if len(words.split()) >= _FEWEST_SEED_WORDS else None),
        fires=["recovery phrase: «<12words>»"],
        passes=["seed the random number generator before each of the many runs that you make"],
    ),
)
