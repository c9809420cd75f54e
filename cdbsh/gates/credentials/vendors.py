"""The shapes of tokens that say who issued them."""

_ALNUM = "[A-Za-z0-9]"
_URL = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_HEX = "[0-9a-fA-F]"

# Rule: (what it is, the public start, the rest). A rest may be longer than its vendor's, never shorter.
VENDORS: dict[str, tuple[str, str, str]] = {
    "anthropic-key": ("Anthropic key", "sk-ant-", _URL + "{32,}"),
    "openrouter-key": ("OpenRouter key", "sk-or-", _URL + "{32,}"),
    "openai-key": ("OpenAI key", "sk-(?:proj|svcacct|admin)-", _URL + "{32,}"),
    "model-api-key": ("model provider's key", "sk-", _ALNUM + "{32,}"),
    "groq-key": ("Groq key", "gsk_", _ALNUM + "{40,}"),
    "xai-key": ("xAI key", "xai-", _ALNUM + "{40,}"),
    "perplexity-key": ("Perplexity key", "pplx-", _ALNUM + "{40,}"),
    "hugging-face-token": ("Hugging Face token", "hf_|api_org_", _ALNUM + "{30,}"),
    "replicate-token": ("Replicate token", "r8_", _ALNUM + "{32,}"),
    "aws-key-id": ("AWS access key", "A(?:KI|SI|BI|CC)A", r"[A-Z0-9]{16}\b"),
    "aws-bedrock-key": ("Amazon Bedrock key", "ABSK|bedrock-api-key-", _BASE64 + "{60,}"),
    "google-api-key": ("Google API key", r"AIza|AQ\.", _URL + "{35,}"),
    "google-oauth": ("Google OAuth credential", r"GOCSPX-|ya29\.", rf"(?:\w\.)?{_URL}{{24,}}"),
    "github-token": ("GitHub token", "gh[pousr]_|github_pat_", _ALNUM + r"{20}\w{10,}"),
    "gitlab-token": ("GitLab token", "gl(?:pat|dt|rt|ptt|cbt)-", rf"{_URL}{{20,}}(?:\.[0-9a-z]{{2,}})*"),
    "npm-token": ("npm token", "npm_", _ALNUM + "{36,}"),
    "pypi-token": ("PyPI token", "pypi-Ag", _URL + "{50,}"),
    "rubygems-key": ("RubyGems key", "rubygems_", _HEX + "{48,}"),
    "crates-token": ("crates.io token", "cio", _ALNUM + r"{32}\b"),
    "docker-token": ("Docker Hub token", "dckr_[po]at_", _URL + "{24,}"),
    "slack-token": ("Slack token", "xox[abeprs]-|xapp-", r"\d[A-Za-z0-9-]{20,}"),
    "slack-webhook": ("Slack webhook", r"https://hooks\.slack\.com/", r"[a-z]+/T\w+/[\w/]{24,}"),
    "discord-webhook": ("Discord webhook", r"https://discord\.com/api/webhooks/", rf"\d+/{_URL}{{40,}}"),
    "stripe-key": ("Stripe key", "[sr]k_(?:live|test)_|whsec_", _ALNUM + "{24,}"),
    "sendgrid-key": ("SendGrid key", r"SG\.", rf"{_URL}{{20,}}\.{_URL}{{40,}}"),
    "shopify-token": ("Shopify token", "shp(?:at|ca|pa|ss)_", _HEX + "{32,}"),
    "digitalocean-token": ("DigitalOcean token", "do[por]_v1_", _HEX + "{64,}"),
    "heroku-key": ("Heroku key", "HRKU-", _URL + "{36,}"),
    "fly-token": ("Fly.io token", "fo1_|fm2_", _BASE64 + "{40,}"),
    "supabase-key": ("Supabase key", "sbp_|sb_secret_", _URL + "{30,}"),
    "vault-token": ("Vault token", r"hv[sbr]\.", _URL + "{24,}"),
    "databricks-token": ("Databricks token", "dapi", _HEX + r"{32,}(?:-\d)?"),
    "atlassian-token": ("Atlassian token", "ATATT3", _BASE64 + "{60,}"),
    "linear-key": ("Linear key", "lin_api_", _ALNUM + "{32,}"),
    "notion-token": ("Notion token", "ntn_", _ALNUM + "{40,}"),
    "sentry-token": ("Sentry token", "sntry[us]_", _BASE64 + "{60,}"),
    "grafana-token": ("Grafana token", "glsa_|glc_", _BASE64 + "{32,}"),
    "1password-token": ("1Password token", "ops_eyJ", _BASE64 + "{60,}"),
    "doppler-token": ("Doppler token", r"dp\.(?:pt|st|sa|ct)\.", rf"(?:{_URL}+\.)?{_ALNUM}{{40,}}"),
    "age-identity": ("age identity", "AGE-SECRET-KEY-1", "[0-9A-Z]{50,}"),
    "jwt": ("JSON Web Token", "eyJ", rf"{_URL}{{8,}}\.ey{_URL}{{8,}}\.{_URL}{{16,}}"),
}

# Tokens that no prefix tells from ordinary words. Rule: (what it is, before, mark, after).
MARKED: dict[str, tuple[str, str, str, str]] = {
    "azure-client-secret": ("Azure client secret", r"[\w~.-]{3}\d", "Q~", r"[\w~.-]{31,}"),
    "telegram-token": ("Telegram bot token", r"\d{7,11}", r"\d:A", _URL + "{34,}"),
    "twilio-key": ("Twilio key", "", "SK[0-9a-f][0-9a-f]", r"[0-9a-f]{30}\b"),
    "terraform-token": ("Terraform Cloud token", _ALNUM + "{14}", r"\.atlasv1\.", _URL + "{60,}"),
}
