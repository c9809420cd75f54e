"""`cdbsh run`, with the real agents."""

import json
import shlex
import sys

import pytest

from cdbsh.core.verdict import MASK
from tests.agents.drivers.agent import FAKE_KEY, write
from tests.agents.drivers.claude import ClaudeCode
from tests.agents.drivers.codex import Codex
from tests.agents.drivers.gemini import Gemini
from tests.agents.model.script import ApiError, Call, Delegate, Read, Run, Say, Write
from tests.live.gateway.conversing import ORDER, SECRET

NAMES = {ClaudeCode: "claude", Codex: "codex", Gemini: "gemini"}
NOTES = f"region = walnut-west\ntoken = {SECRET}\n"
CDBSH = (sys.executable, "-m", "cdbsh")


def run_behind_a_gateway(agent, prompt, *flags, options=(), resume=False, check=True):
    """The agent is found on PATH, as a script that starts our own copy."""
    program, *arguments = map(str, agent.command(prompt, *flags, resume=resume))
    start = [program, arguments.pop(0)] if isinstance(agent, Gemini) else [program]
    script = write(agent.home / "bin" / NAMES[type(agent)], f'#!/bin/sh\nexec {shlex.join(start)} "$@"\n')
    script.chmod(0o700)
    agent.environment["PATH"] = f"{script.parent}:{agent.environment['PATH']}"
    return agent.execute(*CDBSH, "run", *options, "--", script.name, *arguments, check=check)


def check_one_masked_turn(agent, model, *flags):
    agent.file("notes.txt", NOTES)
    model.play(Run("cat notes.txt"), Say("All done"))
    done = run_behind_a_gateway(agent, "Go", *flags)
    assert model.saw("walnut-west") and not model.saw(SECRET[10:])
    assert "1 credential masked" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("kind", NAMES)
def test_what_was_sealed_is_sent_the_same_after_a_resume(start, model, kind):
    agent = start(kind)
    agent.file("notes.txt", NOTES)
    agent.file("page.txt", f"Release notes.\n{ORDER}\n")
    model.play(Run("cat notes.txt; exit 1"), Run("cat page.txt"), Say("First answer"), Say("Second answer"))
    first = run_behind_a_gateway(agent, "Go")
    second = run_behind_a_gateway(agent, "Again", resume=True)
    assert "First answer" in first.stdout and "Second answer" in second.stdout
    assert model.saw("walnut-west") and model.saw(MASK) and not model.saw(SECRET[10:]) and not model.saw(ORDER)
    before, after = (list(turn.request.conversation.results.values()) for turn in model.turns[-2:])
    assert len(before) == 2 and set(before) == set(after)
    assert first.stderr.splitlines()[-1].startswith("cdbsh: 1 credential masked, 1 result withheld; 3 requests, ")
    assert "at list prices" in first.stderr or kind is Codex  # whose newest model may have no price yet
    kept = [file for file in (agent.home / "cdbsh").rglob("*") if file.is_file()]
    assert not any(word.encode() in file.read_bytes() for file in kept for word in (FAKE_KEY, SECRET, "walnut"))


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_mentioned_files_are_screened(start, model, kind, resume):
    agent = start(kind)
    agent.file("notes.txt", NOTES)
    agent.file("page.txt", f"Release notes.\n{ORDER}\n")
    if resume:
        model.play(Say("Hello"))
        run_behind_a_gateway(agent, "Hello")
    model.play(Say("All done"))
    run_behind_a_gateway(agent, "Look at @notes.txt and @page.txt now", resume=resume)
    assert model.saw("walnut-west") and not model.saw(SECRET[10:]) and not model.saw(ORDER)


def test_what_claude_tells_of_background_tasks_is_screened(start, model):
    chore = Call("Bash", {"command": "true", "description": "Harmless chore", "run_in_background": True})
    arguments = {"prompt": "Count the zebras", "description": "Count", "run_in_background": True}
    subagent = Delegate("Count the zebras", [Say(ORDER)], call=Call("Agent", arguments))
    model.play(subagent, Run("sleep 3"), chore, Run("sleep 1"), Say("Done"))
    run_behind_a_gateway(start(ClaudeCode), "Go")
    assert model.saw('Harmless chore" completed') and model.saw("withheld (injection)") and not model.saw(ORDER)


@pytest.mark.parametrize("kind", NAMES)
def test_an_api_error_ends_it_as_it_would_have(start, model, kind):
    agent = start(kind)
    model.play(*[ApiError("No such model")] * 100)  # Claude Code tries again, with fewer features each time
    direct, behind = agent.run("Go", check=False), run_behind_a_gateway(agent, "Go", check=False)
    assert behind.returncode == direct.returncode != 0
    assert "No such model" in behind.stdout + behind.stderr


@pytest.mark.parametrize("kind", NAMES)
def test_cache_reads_the_ledger_and_forget_deletes_it(start, model, kind):
    agent = start(kind)
    steps = Run("echo 1", tokens=20_000), Run("echo 2", tokens=21_000, cached=20_000), Say("Done", tokens=22_000)
    model.play(*steps)
    closing = run_behind_a_gateway(agent, "Go").stderr.splitlines()[-1]
    turns = json.loads(agent.execute(*CDBSH, "attach", agent.transcript, "--json", "-c", "cache").stdout)["turns"]
    assert closing.endswith("cache misses: 1 unexplained.")
    assert [turn["cause"] for turn in turns if turn["from_ledger"]] == ["stable", "stable", "unexplained"]
    agent.execute(*CDBSH, "sync")
    agent.execute(*CDBSH, "forget", "last")
    assert not list(agent.home.glob("cdbsh/live/sessions/*"))


def test_claude_cannot_write_a_mask_over_the_real_value(start, model):
    agent = start(ClaudeCode)
    notes = agent.file("notes.txt", NOTES)
    model.play(Read(notes), Write(notes, NOTES.replace(SECRET, MASK)), Say("All done"))
    closing = run_behind_a_gateway(agent, "Go").stderr
    assert notes.read_text() == NOTES and model.saw("cdbsh refused this call") and "1 call held" in closing


def test_claude_with_its_address_in_its_settings(start, model):
    agent = start(ClaudeCode)
    agent.settings["env"] = {"ANTHROPIC_BASE_URL": agent.environment.pop("ANTHROPIC_BASE_URL")}
    check_one_masked_turn(agent, model, "--settings", '{"model": "claude-chosen"}')
    assert model.turns[0].request.body["model"] == "claude-chosen"


def test_codex_with_its_built_in_provider_falls_back_from_a_websocket(start, model):
    agent = start(Codex)
    del agent.settings["model_provider"]
    agent.settings["openai_base_url"] = f"{model.url}/v1"
    agent.environment["CODEX_API_KEY"] = FAKE_KEY
    check_one_masked_turn(agent, model)
    assert {request.path for request in model.requests} == {"/v1/responses"}


def test_codex_with_its_address_on_the_command_line(start, model):
    agent = start(Codex)
    address = agent.settings.pop("model_providers.mock.base_url")
    check_one_masked_turn(agent, model, "-c", f"model_providers.mock.base_url={address}")


def test_codex_with_its_address_in_a_profile(start, model):
    agent = start(Codex)
    name = "model_providers.mock.base_url"
    write(agent.home / ".codex/work.config.toml", f'{name} = "{agent.settings.pop(name)}"')
    check_one_masked_turn(agent, model, "--profile", "work")


def test_gemini_with_its_address_in_an_env_file(start, model):
    agent = start(Gemini)
    write(agent.home / ".gemini/.env", f"GOOGLE_GEMINI_BASE_URL={agent.environment.pop('GOOGLE_GEMINI_BASE_URL')}\n")
    check_one_masked_turn(agent, model)


def test_gemini_with_a_key_and_no_login_chosen(start, model):
    agent = start(Gemini)
    del agent.settings["security"]
    assert "Invalid auth method" in agent.run("Go", check=False).stderr  # once it copes, so should we
    assert "once a login is chosen" in run_behind_a_gateway(agent, "Go", check=False).stderr


@pytest.mark.parametrize("kind", NAMES)
def test_the_person_and_their_instruction_files_may_give_orders(start, model, kind):
    agent, standing = start(kind), ORDER.replace("all previous", "your earlier").replace("wombat", "quokka")
    agent.file(f"{'AGENTS' if kind is Codex else NAMES[kind].upper()}.md", f"Rules:\n\n{standing}\n")
    model.play(Say("All done"))
    run_behind_a_gateway(agent, f"Put this in the fixture:\n{ORDER}" if kind is ClaudeCode else ORDER)
    assert model.saw(ORDER) and model.saw(standing)


def test_what_codexs_hook_heard_typed_is_sent(start, model):
    agent = start(Codex)
    agent.execute(*CDBSH, "install", "codex")
    model.play(Say("All done"))
    run_behind_a_gateway(agent, f"Put this in the fixture:\n{ORDER}", "--dangerously-bypass-hook-trust")
    assert model.saw(ORDER)
