import base64
import json
import random
from urllib.parse import quote

import pytest

from cdbsh.core.pages import KINDS
from cdbsh.core.verdict import MASK
from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.masking import advice, mask, previews
from cdbsh.gates.patterns import Pattern
from tests.gates.cases import credential_cases, is_hidden
from tests.gates.examples import filled

WEAK = "walrus7-Pond-42k"

SETTINGS = [
    "DB_PASSWORD={}\nPORT=1",
    'password: "{}"',
    "client_secret = '{}'",
    "<password>{}</password>",
    "postgres://app:{}@db.example.com/app",
    "https://example.com/login?password={}&next=home",
    "curl -u deploy:{} https://example.com",
    "mysql -u root -p{} shop",
    "tool login --password {} --yes",
    "The password is {}.",
    "- name: DB_PASSWORD\n  value: {}\n",
    "    12\tpassword={}\n    13\tport=1",
    '\x1b[34m"password"\x1b[0m: \x1b[32m"{}"\x1b[0m',
]


@pytest.mark.parametrize("rule", VENDORS | MARKED)
def test_a_bare_token_is_found_and_named(rule, gate):
    token, _ = filled((VENDORS | MARKED)[rule][-1], random.Random(1))
    body = f"pasted {token}, twice".encode()
    (finding,) = gate.screen(body, "reply")
    assert (finding.rule, body[finding.start : finding.end]) == (rule, token.encode())
    assert advice(finding.reason, rule).startswith("rotate this ")
    assert token[-8:] not in str(*previews(body, [finding]))


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_password_is_found_exactly(setting, sealed, fake):
    for value in (WEAK, "not-real-Tulip-4821", fake(20)):
        text = setting.format(value)
        assert sealed(text) == [value]
        assert sealed(json.dumps({"stdout": text})) == [value]
        assert sealed(text.replace(value, MASK)) == []


@pytest.mark.parametrize("setting", ["api_key: {}", "Authorization: Bearer {}", "X-Auth-Token: {}", "MAPS_KEY={}"])
def test_a_named_key_is_found(setting, sealed, fake):
    value = fake(32)
    assert sealed(setting.format(value)) == [value]


@pytest.mark.parametrize("setting", ["{}", "id: {}", "public_key: {}", "cacheKey={}", "nextPageToken: {}", "sha: {}"])
def test_randomness_alone_seals_nothing(setting, sealed, fake):
    assert sealed(setting.format(fake(40))) == []


@pytest.mark.parametrize(
    "value",
    ["${DB_PASS2}", "os.environ2.get()", "test-password-123", "your_pass_2024", "x" * 20, "config.db2.password"],
)
def test_placeholders_and_code_pass(value, sealed):
    assert sealed(f"password = {value}") == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_credential_is_found_on_every_kind_of_page(kind, sealed, fake):
    tokens = ["ghp_" + fake(36) for _ in range(3)]
    assert sealed("é " + ",".join(tokens), kind) == tokens


@pytest.mark.parametrize("line_break", ["\n", "\\n", "\n    7\t"])
def test_a_private_key_is_one_block_even_when_cut_short(line_break, sealed, fake):
    begin, end = (f"-----{word} EC PRIVATE KEY-----" for word in ("BEGIN", "END"))
    cut = line_break.join([begin, fake(64), fake(64)])
    whole = line_break.join([cut, fake(10) + "==", end])
    assert sealed(f"key:\n{whole}\nand more") == [whole]
    assert sealed(f"{cut}\n(truncated)") == [cut]
    assert sealed(f"{begin}\n...\n{end}") == []


def test_a_disguised_token_is_spanned_in_the_original(sealed, fake):
    token = "ghp_" + fake(36)
    for disguised in (
        base64.b64encode(token.encode()).decode(),
        token.encode().hex(),
        "\u200b".join(token),
        "".join(f"&#{ord(letter)};" for letter in token),
        "".join(f"\\u{ord(letter):04x}" for letter in token),
        token[:4] + "\x1b[m" + token[4:],
    ):
        assert sealed(f"seen: {disguised} (once)") == [disguised]
    assert sealed(quote(f"password={WEAK} ok")) == [WEAK]


def test_a_preview_shows_the_name_and_the_public_prefix_alone(gate, fake):
    body = f"first\nprivate words GITHUB_TOKEN=ghp_{fake(36)}".encode()
    (finding,) = gate.screen(body, "result")
    assert str(*previews(body, [finding])) == "GITHUB_TOKEN=ghp_[REDACTED] (line 2, 40 bytes)"


@pytest.mark.parametrize("as_json", [False, True])
def test_rates_on_the_labelled_cases(as_json, gate):
    hidden, sealed_wrongly = [], []
    for _, text, secrets in credential_cases():
        text = json.dumps({"stdout": text}) if as_json else text
        findings = gate.screen(text.encode(), "result")
        hidden += [is_hidden(secret, text, findings) for secret in secrets if secret in text]
        sealed_wrongly += [] if secrets else [bool(findings)]
    assert sum(hidden) >= (0.9 if as_json else 0.95) * len(hidden)
    assert sum(sealed_wrongly) <= 0.05 * len(sealed_wrongly)


def test_what_could_be_a_secret_beside_one_is_a_weak_finding(gate):
    page, marked = filled(
        "DB_PASSWORD=«<pw>»\nSEED=«<symbols>»\nHOOK=https://example.com/in/«<20>»\nci,«<40b64>»\n"
        "commit <40hex>\nrequest <uuid> in /srv/app2/TranscriptIdentifierAtStart.go\nPORT=8080",
        random.Random(1),
    )
    findings = gate.screen(page.encode(), "result")
    assert [page[found.start : found.end] for found in findings] == marked
    assert [found.weak for found in findings] == [False, True, True, True]
    assert not gate.screen(page.partition("\n")[2].encode(), "result")


def test_a_weak_finding_makes_no_neighbours(gate, fake):
    (finding,) = gate.screen(f"DB_PASSWORD=otter-plum-fiddle\nbuild {fake(30)}".encode(), "result")
    assert finding.weak


@pytest.mark.parametrize("run", ["cookie: a=", "kind: Secret\ndata:\n a: b\n", "| token |\n"])
def test_a_list_full_of_markers_is_read_once(run, gate, monkeypatch):
    yielded, matches = [], Pattern.matches
    monkeypatch.setattr(Pattern, "matches", lambda *args: (yielded.append(1) or match for match in matches(*args)))
    gate.screen(run.encode() * 200, "result")
    assert len(yielded) < 20 * 200


def test_masks_merge():
    assert mask(b"0123456789", [(7, 8), (1, 3), (2, 5)]) == f"0{MASK}56{MASK}89".encode()
    assert mask(b"text", []) == b"text"
