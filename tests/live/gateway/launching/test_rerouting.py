"""Where each agent would have gone. Nothing here connects to anything."""

import json
import os
from pathlib import Path

import pytest

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.launching import claude, codex, gemini

GATEWAY = "http://127.0.0.1:1"


@pytest.fixture(autouse=True)
def no_addresses(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "GOOGLE_", "CODE_ASSIST_"))]:
        monkeypatch.delenv(name)


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def usual(agent, *arguments, path="/", headers=()):
    return agent.rerouting(arguments).usual()(path, dict(headers))


def address(name):
    return {"env": {"ANTHROPIC_BASE_URL": f"https://{name}.example"}}


def test_claude_takes_the_strongest_setting(monkeypatch):
    assert usual(claude) == "https://api.anthropic.com"
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://variable.example/api/")
    assert usual(claude) == "https://variable.example/api"
    put(Path.home() / ".claude/settings.json", address("user"))
    assert usual(claude) == "https://user.example"
    put(Path(".claude/settings.local.json"), address("project"))
    assert usual(claude, "-p", "hi") == "https://project.example"
    assert usual(claude, "--setting-sources=user") == "https://user.example"
    assert usual(claude, "--settings", json.dumps(address("given"))) == "https://given.example"


def test_a_project_says_where_the_key_goes_only_once_it_is_trusted():
    put(Path(".claude/settings.json"), address("project"))
    put(Path(".env"), "GOOGLE_GEMINI_BASE_URL='https://project.example' # ours")
    for agent in claude, gemini:
        with pytest.raises(CdbshError, match="--upstream"):
            usual(agent)
    put(Path.home() / ".claude.json", {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}})
    assert usual(claude) == usual(gemini, "--skip-trust") == "https://project.example"


def test_claude_keeps_the_settings_that_it_was_given(tmp_path):
    given = ["-p", "hi", "--settings", '{"model": "m", "env": {"A": "b"}}', "--", "--settings"]
    *before, settings, end, word = claude.rerouting(given).through(GATEWAY, tmp_path).arguments
    assert [*before, end, word] == ["-p", "hi", "--", "--settings"]
    written = json.loads(Path(settings.removeprefix("--settings=")).read_text())
    assert list(written.pop("hooks")) == ["PreToolUse", "UserPromptSubmit"]
    assert written == {"model": "m", "env": {"A": "b", "ANTHROPIC_BASE_URL": GATEWAY}}


def test_an_agent_that_would_go_round_the_gateway_is_not_started(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    with pytest.raises(CdbshError, match="go round"):
        claude.rerouting([])
    with pytest.raises(CdbshError, match="cannot be given"):
        codex.rerouting(["--oss"])


def test_settings_that_cannot_be_parsed():
    put(Path.home() / ".codex/config.toml", "model = ")
    with pytest.raises(CdbshError, match="cannot be parsed"):
        codex.rerouting([])


def test_codex_goes_by_its_login():
    assert usual(codex) == "https://api.openai.com/v1"
    assert usual(codex, headers={"ChatGPT-Account-ID": "1"}) == "https://chatgpt.com/backend-api/codex"


def test_codex_goes_by_its_provider(tmp_path):
    lines = ['profiles.work.model_provider = "ours"', 'model_providers.ours.base_url = "https://ours.example/v1"']
    put(Path.home() / ".codex/config.toml", "\n".join(lines))
    assert usual(codex, "-p", "work") == usual(codex, "-cmodel_provider=ours") == "https://ours.example/v1"
    launch = codex.rerouting(["exec", "-c", "model_provider=ours", "hi"]).through(GATEWAY, tmp_path)
    assert launch.arguments[2:] == ["model_provider=ours", "-c", f'model_providers.ours.base_url="{GATEWAY}"', "hi"]


@pytest.mark.parametrize(
    ("path", "host"),
    [
        ("/v1beta/models/m:generateContent", "generativelanguage"),
        ("/v1internal:generateContent", "cloudcode-pa"),
        ("/v1beta1/publishers/google/models/m:generateContent", "aiplatform"),
        ("/v1beta1/projects/p/locations/us-east1/publishers/google/models/m:generateContent", "us-east1-aiplatform"),
    ],
)
def test_gemini_goes_by_its_login(path, host):
    assert usual(gemini, path=path) == f"https://{host}.googleapis.com"
