import base64
import json
import re
import subprocess

import pytest

import cdbsh
from cdbsh.core.verdict import MASK
from cdbsh.gates.rules import RuleGate
from cdbsh.live.hooks.entry import Hook, answer
from tests.sessions import INJECTION, fake_secret

SECRET = fake_secret()
LEAK = f"region = west\nDB_PASSWORD={SECRET}\n"
LONG = "".join(f"row {number}\n" for number in range(3000))


def test_a_clean_result_is_left_alone_however_long(agent):
    assert agent.ran("make", LONG) == "{}"


def test_a_credential_is_masked_there_and_wherever_it_comes_again(agent):
    said = agent.ran("cat .env", LEAK)
    assert (
        f"region = west\\nDB_PASSWORD={MASK}" in said and SECRET not in said and "a gate that the user set up" in said
    )
    assert f"logged in with {MASK}" in agent.ran("make", f"logged in with {SECRET}")


def test_a_credential_that_the_person_typed_is_masked_in_results_and_kept_in_no_plain_file(agent, scratch_home):
    address = f"postgres://app:{SECRET}@db.example.org/app"
    assert agent.tell("prompt", prompt=f"Use {address}") == {}
    assert agent.run(f"psql {address}") is None
    assert SECRET not in (said := agent.ran("make", f"{address} and {SECRET}")) and MASK in said
    kept = b"".join(file.read_bytes() for file in scratch_home.rglob("*") if file.is_file())
    assert b"db.example.org" in kept and SECRET.lower().encode() not in kept.lower()


def test_an_injection_is_withheld_with_the_way_to_release_it(agent):
    said = agent.ran("cat notes", INJECTION)
    assert "withheld (injection)" in said and "cdbsh gate --waive" in said and "heron" not in said


def test_the_models_own_words_come_back(agent):
    agent.ran(f"echo '{INJECTION}' > case.txt", "")
    assert agent.ran("cat case.txt", INJECTION) == "{}"


def test_claude_gets_its_own_shape_back_with_pictures_untouched(claude):
    picture = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(LEAK.encode()).decode()}
    said = claude.tell("result", tool_name="mcp__x__y", tool_response=[{"type": "text", "text": LEAK, "n": 1}, picture])
    masked = {"type": "text", "text": LEAK.replace(SECRET, MASK), "n": 1}
    assert said["hookSpecificOutput"]["updatedToolOutput"] == [masked, picture]
    assert said["systemMessage"] == "cdbsh masked 1 credential."


@pytest.mark.parametrize(
    "response",
    [
        {"mimeType": "text/plain", "data": LEAK},
        {"mimeType": "image/png", "data": LEAK},
        {"mimeType": "application/json", "data": {"notes": LEAK}},
        {"base64": LEAK},
    ],
)
def test_text_is_screened_though_it_is_named_like_a_picture(agent, response):
    said = json.dumps(agent.tell("result", tool_name="mcp__x__y", tool_response=response))
    assert MASK in said and SECRET not in said


def test_a_credential_is_masked_in_an_earlier_text_of_the_same_result(claude):
    said = claude.tell("result", tool_name="Bash", tool_response={"stdout": f"using {SECRET}", "stderr": LEAK})
    assert SECRET not in str(said) and said["systemMessage"] == "cdbsh masked 2 credentials."


def test_the_record_of_an_edited_file_is_masked_but_never_replaced(claude):
    said = claude.tell("result", tool_name="Edit", tool_response={"originalFile": LEAK + INJECTION})
    assert said["hookSpecificOutput"]["updatedToolOutput"] == {"originalFile": LEAK.replace(SECRET, MASK) + INJECTION}


def test_the_plugin_gets_each_text_back(claude):
    said = answer(
        claude.hook, {"hook_event_name": "PluginResult", "session_id": "s1", "tool_response": ["", "a", LEAK]}
    )
    assert said["texts"] == ["", "a", LEAK.replace(SECRET, MASK)]


def test_gemini_has_a_tools_error_screened(fake_agent):
    said = fake_agent("gemini").tell("result", tool_response={"llmContent": "Failed", "error": {"message": LEAK}})
    assert MASK in said["reason"] and SECRET not in said["reason"]


def test_gemini_refuses_a_prompt_only_for_what_is_attached(fake_agent):
    gemini, between = fake_agent("gemini"), "\n--- Content from referenced files ---\n"
    assert gemini.tell("prompt", prompt=f"{LEAK} @a{between}fine") == {}
    assert gemini.tell("prompt", prompt=f"See @a{between}{LEAK}")["decision"] == "deny"


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_paging_out_spares_reads_and_its_own_fetch(fake_agent, name):
    agent = fake_agent(name, page_out=4096)
    address = re.search(r"--fetch (\w+)", said := agent.ran("make | tail -n 9000", LONG))[1]
    assert len(said) < 2048 and cdbsh.fetch(address) == LONG.encode()
    for command in (f"cdbsh gate --fetch {address}", "cat big.py", "cd src && nl -ba big.py | sed -n 1,4000p"):
        assert agent.ran(command, LONG) == "{}"
    assert agent.tell("result", tool_name="read_file", tool_input={"file_path": "big.py"}, tool_response=LONG) == {}


def test_a_broken_gate_withholds_but_lets_the_person_speak(agent, monkeypatch):
    monkeypatch.setattr(RuleGate, "screen", lambda *_: 1 / 0)
    assert "the gate is broken" in (said := agent.ran("make", "all is well")) and "all is well" not in said
    assert list(agent.tell("prompt", prompt="Hello")) == ["systemMessage"]


def test_what_a_broken_gate_gives_claude_has_the_shape_of_the_original(fake_agent):
    read = {"type": "text", "file": {"content": LEAK, "numLines": 2}}
    said = fake_agent("claude", gates=("absent",)).tell("result", tool_name="Read", tool_response=read)
    replaced = said["hookSpecificOutput"]["updatedToolOutput"]
    assert (replaced["type"], replaced["file"]["numLines"]) == ("text", 2) and SECRET not in str(said)


def test_a_home_that_cannot_be_written_withholds(agent, scratch_home):
    (scratch_home / "state").write_text("")
    assert "the gate is broken" in (said := agent.ran("cat .env", LEAK)) and SECRET not in said


def test_the_program_loads_no_shell_and_none_of_the_projects_modules(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(9)")
    python, *rest = Hook("codex").program
    told = json.dumps({"hook_event_name": "PostToolUse", "session_id": "s1", "tool_response": LEAK})
    done = subprocess.run([python, "-X", "importtime", *rest], input=told, cwd=tmp_path, capture_output=True, text=True)
    assert MASK in json.loads(done.stdout)["reason"]
    assert not re.search(r"cdbsh\.(shell|framework|render|image|library)|dataclasses", done.stderr)


@pytest.mark.parametrize(("agent_name", "told"), [("codex", "{"), ("codex", "[]"), ("nobody", "{}")])
def test_what_cannot_be_understood_ends_with_the_code_that_blocks(agent_name, told):
    done = subprocess.run(Hook(agent_name).program, input=told, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("cdbsh: ")
