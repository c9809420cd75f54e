import base64
import json
import string
from urllib.parse import quote

import pytest

from cdbsh.core.pages import KINDS
from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.masking import advice, mask, previews

HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"
WEAK = "walrus7-Pond-42k"

# Rule: pieces, of which a number stands for that many random characters, and a pair names their alphabet too.
TOKENS = {
    "anthropic-key": ("sk-ant-", 90),
    "openrouter-key": ("sk-or-v1-", (64, HEX)),
    "openai-key": ("sk-proj-", 120),
    "model-api-key": ("sk-", 48),
    "groq-key": ("gsk_", 52),
    "xai-key": ("xai-", 80),
    "perplexity-key": ("pplx-", 48),
    "hugging-face-token": ("hf_", 34),
    "replicate-token": ("r8_", 37),
    "aws-key-id": ("AKIA", (16, UPPER)),
    "aws-bedrock-key": ("ABSK", 110),
    "google-api-key": ("AIza", 35),
    "google-oauth": ("ya29.", 100),
    "github-token": ("ghp_", 36),
    "gitlab-token": ("glpat-", 20),
    "npm-token": ("npm_", 36),
    "pypi-token": ("pypi-Ag", 120),
    "rubygems-key": ("rubygems_", (48, HEX)),
    "crates-token": ("cio", 32),
    "docker-token": ("dckr_pat_", 27),
    "slack-token": ("xoxb-", (12, string.digits), "-", 24),
    "slack-webhook": ("https://hooks.slack.com/", "services/T", 9, "/B", 9, "/", 24),
    "discord-webhook": ("https://discord.com/api/webhooks/", (18, string.digits), "/", 68),
    "stripe-key": ("sk_live_", 24),
    "sendgrid-key": ("SG.", 22, ".", 43),
    "shopify-token": ("shpat_", (32, HEX)),
    "digitalocean-token": ("dop_v1_", (64, HEX)),
    "heroku-key": ("HRKU-", 60),
    "fly-token": ("fo1_", 43),
    "supabase-key": ("sbp_", (40, HEX)),
    "vault-token": ("hvs.", 90),
    "databricks-token": ("dapi", (32, HEX)),
    "atlassian-token": ("ATATT3", 180),
    "linear-key": ("lin_api_", 40),
    "notion-token": ("ntn_", 46),
    "sentry-token": ("sntryu_", (64, HEX)),
    "grafana-token": ("glsa_", 41),
    "1password-token": ("ops_eyJ", 200),
    "doppler-token": ("dp.pt.", 43),
    "age-identity": ("AGE-SECRET-KEY-1", (58, UPPER)),
    "jwt": ("eyJ", 30, ".eyJ", 40, ".", 43),
    "azure-client-secret": (3, "8Q~", 34),
    "telegram-token": ((10, string.digits), ":A", 34),
    "twilio-key": ("SK", (32, HEX)),
    "terraform-token": (14, ".atlasv1.", 67),
}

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


def build(pieces, fake):
    return "".join(
        piece if isinstance(piece, str) else fake(piece) if isinstance(piece, int) else fake(*piece) for piece in pieces
    )


def test_every_vendor_is_tested():
    assert set(TOKENS) == {*VENDORS, *MARKED}


@pytest.mark.parametrize("rule", TOKENS)
def test_a_bare_token_is_found_and_named(rule, gate, fake):
    token = build(TOKENS[rule], fake)
    body = f"pasted {token}, twice".encode()
    (finding,) = gate.screen(body, "reply")
    assert (finding.rule, body[finding.start : finding.end]) == (rule, token.encode())
    assert advice(finding.reason, rule).startswith("rotate this ")
    assert token[-8:] not in str(*previews(body, [finding]))


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_password_is_found_exactly(setting, sealed, fake):
    for value in (WEAK, fake(20)):
        text = setting.format(value)
        assert sealed(text) == [value]
        assert sealed(json.dumps({"stdout": text})) == [value]
        assert sealed(text.replace(value, "[REDACTED]")) == []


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
    assert sealed(f"key:\n{whole}\n{fake(64)}") == [whole]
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


def test_masks_merge():
    assert mask(b"0123456789", [(7, 8), (1, 3), (2, 5)]) == b"0[REDACTED]56[REDACTED]89"
    assert mask(b"text", []) == b"text"
