import json
import random
import string

import pytest

from cdbsh.core.pages import MAIN
from tests.agents.comparing import call_of, check_context, check_whole, compare, texts
from tests.agents.drivers.codex import Codex
from tests.agents.model.script import ApiError, Call, Delegate, Edit, Read, Run, Say, Summary, Write

DIRECT_MODEL = "gpt-5.5"


@pytest.fixture(params=["scripts", "direct"])
def codex(request, start):
    agent = start(Codex)
    if request.param == "direct":
        agent.settings["model"] = DIRECT_MODEL
    return agent


def first_rollout(agent):
    return min(agent.transcripts, key=lambda path: path.name[-42:])  # ids sort by time


def test_reads_edits_and_failures(codex, model, attach):
    path = codex.project / "a.txt"
    model.play(
        Write(path, "one\ntwo\n"),
        Read(path, thinking="Look first", tokens=9000, cached=4000),
        Edit(path, "two", "TWO"),
        Run("echo broken; exit 3", fails=True),
        Edit(path, "absent", "x", fails=True),
        Say("Done"),
    )
    codex.run("Fix it")
    session = attach(codex.transcript)
    image = session.image
    compare(image, model, codex.prompts)
    assert image.pages[call_of(image, model.turns[3]).partner].exit_code == 3
    assert session.ask("file a.txt")["text"] == path.read_text()
    notes = texts(image, "note")
    assert len(notes) == len(set(notes))


def test_a_script_that_hides_its_failure(start, model, attach):
    codex = start(Codex)
    patch = json.dumps("*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch")
    script = f'await tools.apply_patch({patch}); for (const cmd of ["true", "false"]) await tools.exec_command({{cmd}})'
    model.play(Call("exec", script, fails=True), Say("Done"))
    codex.run("Fix it")
    image = attach(codex.transcript).image
    compare(image, model, codex.prompts)
    call = call_of(image, model.turns[0])
    assert (call.paths, image.command(call)) == ((str(codex.project / "a.txt"),), "true\nfalse")


def test_a_script_that_outlasts_its_call(start, model, attach):
    codex = start(Codex)
    script = '// @exec: {"yield_time_ms": 100}\nawait tools.exec_command({cmd: "sleep 1; exit 5"})'
    model.play(Call("exec", script), Call("wait", {"cell_id": "1"}, fails=True), Say("Done"))
    codex.run("Build it")
    image = attach(codex.transcript).image
    compare(image, model, codex.prompts)
    wait = call_of(image, model.turns[1])
    assert (wait.flag, image.command(wait), image.pages[wait.partner].exit_code) == ("poll", "sleep 1; exit 5", 5)


def test_a_subagent(start, model, attach):
    codex = start(Codex)
    model.play(
        Run("exit 1", fails=True),
        Delegate(
            "Count zebras",
            [Run("echo nine"), Say("Nine")],
            call=Call("spawn_agent", {"task_name": "zebras", "message": "Count zebras"}, namespace="collaboration"),
            is_own=lambda request: request.holds("NEW_TASK\nTask name: /root/zebras"),
        ),
        Call("wait_agent", {}, namespace="collaboration"),
        Say("Done"),
    )
    codex.run("Fix it")
    compare(attach(first_rollout(codex)).image, model, codex.prompts)


def test_a_compaction(codex, model, attach):
    codex.settings["model_auto_compact_token_limit"] = 50_000
    model.play(Run("echo $((6 * 7))", tokens=95_000), Summary("It was forty-two"), Run("echo later"), Say("Done"))
    codex.run("Work it out")
    image = attach(codex.transcript).image
    compare(image, model, codex.prompts)
    assert len(image.compactions) == 1


def test_an_api_error(codex, model, attach):
    model.play(Run("true"), ApiError("The quota is spent"))
    codex.run("Fix it", check=False)
    image = attach(codex.transcript).image
    compare(image, model, codex.prompts)
    assert sum(page.error for page in image.pages) == 1


def test_a_fork_and_its_scrubbed_copy(start, model, attach, cdbsh, tmp_path):
    codex = start(Codex)
    token = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    codex.file("notes.txt", f"token = {token}\n")
    model.play(Run("cat notes.txt"), Say("First answer"))
    codex.run("First question")
    origin = codex.transcript
    model.play(Say("Second answer"))
    codex.run("Second question", "fork", origin.stem[-36:])
    fork = max(codex.transcripts, key=lambda path: path.name[-42:])
    image = attach(fork).image
    check_whole(image)
    assert texts(image, "prompt", MAIN) == codex.prompts
    assert [turn.window for turn in image.turns] == [model.turns[-1].input_tokens]

    (tmp_path / "copy").mkdir()
    cdbsh("scrub", fork, "-o", tmp_path / "copy" / fork.name)
    for path in (origin, fork):
        path.write_text((tmp_path / "copy" / path.name).read_text())
    model.play(Say("Third answer"))
    codex.run("Third question", "resume", fork.stem[-36:])
    request = model.turns[-1].request
    assert request.holds("First answer") and not request.holds(token)


def test_a_revert_and_a_title(start, model, attach, cdbsh, monkeypatch):
    codex = start(Codex)
    model.play(Say("Answer 1"), Say("Answer 2"), Say("Answer 3"))
    with codex.app_server() as server:
        server.start_thread()
        server.converse("Question 1")
        server.ask("thread/revert", beforeTurnId=server.converse("Question 2"))
        server.converse("Question 3")
        server.ask("thread/name/set", name="My own title")
    image = attach(next(path for path in codex.transcripts if "_" in path.name)).image
    compare(image, model, ["Question 1", "Question 2", "Question 3"])
    check_context(image, model.turns)

    monkeypatch.setenv("CODEX_HOME", str(codex.home / ".codex"))
    cdbsh("sync")
    assert [listed["title"] for listed in cdbsh("sessions", "--json").answers[0]["sessions"]] == ["My own title"]


def test_the_stream_of_a_headless_run(codex, model, attach, tmp_path):
    model.play(Run("exit 3", fails=True), Write(codex.project / "a.txt", "one\n"), Say("Done", thinking="Enough"))
    (tmp_path / "log.jsonl").write_text(codex.run("Fix it", "--json").stdout)
    image = attach(tmp_path / "log.jsonl").image
    check_whole(image)
    assert [(page.action, page.error) for page in image.pages if page.kind == "result"] == [
        ("run", True),
        ("edit", False),
    ]
    assert texts(image, "reply") == ["Done"]
    assert sum(turn.window for turn in image.turns) == sum(turn.input_tokens for turn in model.turns)


def test_a_call_that_the_person_turns_down(codex, model, attach):
    model.play(Run("rm -r notes", fails=True), Say("Left alone"))
    with codex.app_server() as server:
        server.start_thread(approvalPolicy="untrusted")
        server.converse("Tidy up")
    image = attach(codex.transcript).image
    compare(image, model, ["Tidy up"])
    assert [page.flag for page in image.pages if page.flag] == ["rejected"]


def test_a_turn_that_the_person_stops(codex, model, attach):
    model.play(Run("sleep 30", fails=True))
    with codex.app_server() as server:
        server.start_thread()
        turn = server.say("Wait")
        server.wait_for(lambda message: "commandExecution" in str(message.get("params", {}).get("item")))
        server.ask("turn/interrupt", turnId=turn)
        server.wait_for_the_turn()
    image = attach(codex.transcript).image
    check_whole(image)
    assert [page.kind for page in image.pages if page.flag == "interrupted"] == ["result", "note"]


def test_a_reviewer(start, model, attach):
    codex = start(Codex)
    model.play(Run("echo looking"), Say("No findings"))
    codex.run("Check the parser", "review")
    image = attach(first_rollout(codex)).image
    check_whole(image)
    assert call_of(image, model.turns[0]).thread != MAIN
    assert len(image.turns) == len(model.turns)
    assert texts(image, "prompt") == codex.prompts
