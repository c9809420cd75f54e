import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.agents.drivers.claude import ClaudeCode
from tests.agents.drivers.codex import Codex
from tests.agents.model.script import Call, Delegate, Run, Say, Summary, Write
from tests.sessions import INJECTION, fake_secret

FIRST, SECOND = Run("echo FIRST-$((6*7))", thinking="Start"), Run("echo SECOND-$((6*7))")


@pytest.fixture(params=[ClaudeCode, Codex])
def agent(request, start):
    return start(request.param)


def ask(agent, *arguments):
    return json.loads(agent.execute(sys.executable, "-m", "cdbsh", *arguments, "--json").stdout)


def page_with(agent, target, text):
    return ask(agent, "attach", target, "-c", f"grep -k result -k reply {text}")["matches"][0]["page"]


def go_on(agent, model, target, *options):
    """Resumes headlessly, and gives what cdbsh said with the request that the agent then made."""
    said = ask(agent, "resume", target, *options)
    assert said["cwd"] == str(agent.project)
    model.play(Say("Going on"))
    agent.run("Again", *said["command"][1:])
    return said, model.turns[-1].request


def files_of(agent):
    return {path: path.read_bytes() for path in agent.transcripts}


def oldest(agent):
    return min(agent.transcripts, key=lambda path: path.name[-42:]) if isinstance(agent, Codex) else agent.transcript


def delete_history(agent):
    shutil.rmtree(agent.home / agent.transcript_pattern.partition("/*")[0])


def test_a_deleted_session_is_put_back(agent, model):
    model.play(FIRST, Say("Done"))
    agent.run("Go")
    ask(agent, "sync")
    before = files_of(agent)
    delete_history(agent)
    assert ask(agent, "resume", "last")["state"] == "restored"
    assert files_of(agent) == before
    said, request = go_on(agent, model, "last")
    assert said["state"] == "kept" and request.holds("FIRST-42")


def test_a_new_session_ends_at_the_page_and_passes_the_gate(agent, model):
    secret = fake_secret(3)
    agent.file("notes.txt", f"REGION=walnut\nDB_PASSWORD={secret}\n")
    agent.file("faq.txt", INJECTION)
    model.play(Run("cat notes.txt"), Run("cat faq.txt"), FIRST, Write(agent.project / "a.txt", "a\n"), SECOND, Say("."))
    agent.run("Go")
    ask(agent, "sync")
    before, result = files_of(agent), page_with(agent, "last", "FIRST-42")
    said, request = go_on(agent, model, "last", "--at", result - 1)
    assert (said["page"], said["changed"]) == (result, ["a.txt"])
    assert request.holds("FIRST-42") and request.holds("REGION=walnut")
    assert not any(map(request.holds, ("SECOND-", secret, "heron_accounts")))
    assert before.items() < files_of(agent).items()
    ask(agent, "sync")
    assert len(ask(agent, "sessions")["sessions"]) == 2
    info = ask(agent, "attach", said["session"], "-c", "info")
    assert (info["sealed"], info["damaged_lines"]) == (0, 0)


def test_on_either_side_of_a_compaction(agent, model):
    model.play(
        FIRST, Say("Done", tokens=95_000), Summary("<summary>Quince</summary>"), SECOND, Run("echo LATE"), Say(".")
    )
    agent.run("Go")
    if isinstance(agent, Codex):
        agent.settings["model_auto_compact_token_limit"] = 50_000
    else:
        agent.run("/compact", resume=True)
    agent.run("More", resume=True)
    agent.settings.pop("model_auto_compact_token_limit", None)
    original = agent.transcript
    _, request = go_on(agent, model, original, "--at", page_with(agent, original, "SECOND-42"))
    assert request.holds("Quince") and request.holds("SECOND-42")
    assert not request.holds("FIRST-42") and not request.holds("echo LATE")
    _, request = go_on(agent, model, original, "--at", page_with(agent, original, "FIRST-42"))
    assert request.holds("FIRST-42") and not request.holds("Quince")


def test_with_a_subagent(agent, model):
    steps = [Run("echo INNER-$((6*7))"), Say("Nine stripes")]
    if isinstance(agent, Codex):
        spawn = Call("spawn_agent", {"task_name": "zebras", "message": "Count zebras"}, namespace="collaboration")
        task = Delegate(
            "Count zebras", steps, call=spawn, is_own=lambda sent: sent.holds("NEW_TASK\nTask name: /root/z")
        )
        model.play(task, Call("wait_agent", {}, namespace="collaboration"), FIRST, SECOND, Say("Done"))
    else:
        model.play(Delegate("Count zebras", steps), FIRST, SECOND, Say("Done"))
    agent.run("Go")
    original = oldest(agent)
    session = ask(agent, "resume", original)["session"]
    ask(agent, "sync")
    delete_history(agent)
    _, request = go_on(agent, model, session, "--at", page_with(agent, session, "INNER-42"))
    assert request.holds("Count zebras") and not request.holds("FIRST-")
    _, request = go_on(agent, model, session, "--at", page_with(agent, session, "FIRST-42"))
    assert request.holds("Nine stripes") and not request.holds("SECOND-")
    said, request = go_on(agent, model, session)
    assert said["state"] == "restored" and request.holds("SECOND-42")


def test_a_fork(agent, model):
    model.play(FIRST, Say("Done"), SECOND, Run("echo LATE"), Say("Done too"))
    agent.run("Go")
    base = agent.transcript.stem[-36:]
    agent.run("Another way", *(["fork", base] if isinstance(agent, Codex) else ["--resume", base, "--fork-session"]))
    (fork,) = {path.stem[-36:] for path in agent.transcripts} - {base}
    ask(agent, "sync")
    delete_history(agent)
    _, request = go_on(agent, model, fork, "--at", page_with(agent, fork, "SECOND-42"))
    assert request.holds("FIRST-42") and request.holds("SECOND-42") and not request.holds("echo LATE")
    _, request = go_on(agent, model, fork, "--at", page_with(agent, fork, "FIRST-42"))
    assert request.holds("FIRST-42") and not request.holds("Another way")
    said, request = go_on(agent, model, fork)
    assert said["session"] == fork and request.holds("FIRST-42") and request.holds("Done too")


def test_a_transcript_from_elsewhere(agent, model):
    model.play(FIRST, Say("Done"))
    agent.run("Go")
    copy = shutil.move(agent.transcript, agent.home / "sent.jsonl")
    agent.project = agent.project.with_name("é😀 " + "long" * 50)  # Claude Code shortens such a name
    agent.project.mkdir()
    said, request = go_on(agent, model, copy)
    assert said["state"] == "new" and request.holds("FIRST-42") and request.holds(str(agent.project))
    assert len({path.parent for path in agent.transcripts}) == 1
    assert Path(copy).exists()


def test_a_reverted_thread(start, model):
    codex = start(Codex)
    model.play(Say("Answer 1"), Say("Answer 2"), Say("Answer 3"), Say("Answer 4"))
    with codex.app_server() as server:
        server.start_thread()
        server.converse("Question 1")
        server.ask("thread/revert", beforeTurnId=server.converse("Question 2"))
        server.converse("Question 3")
        server.converse("Question 4")
    latest = next(path for path in codex.transcripts if "_" in path.name)
    for last, expected in ((3, [1, 3]), (2, [1, 2])):
        _, request = go_on(codex, model, latest, "--at", page_with(codex, latest, f"Answer {last}"))
        assert [number for number in range(1, 5) if request.holds(f"Answer {number}")] == expected
