import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.core.errors import CdbshError
from cdbsh.mcp import LibraryTools
from cdbsh.shell.dispatch import Shell
from tests.readers.reading import FIXTURES, write
from tests.readers.terminal.codex import records as codex
from tests.sessions import Transcript, fake_secret, poisoned


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def own(scratch_home, project):
    """Puts a session where Claude Code keeps them."""

    def keep(session):
        records = (record | {"cwd": str(project)} for record in session.records)
        return write(scratch_home / ".claude/projects/p/s1.jsonl", *records)

    return keep


@pytest.fixture
def resume(cdbsh):
    def answer(*arguments):
        (said,) = cdbsh("resume", *arguments, "--json").answers
        return said

    return answer


def made(said):
    (path,) = Path.home().rglob(f"*{said['session']}.jsonl")
    return path


def texts(debugger):
    return [debugger.image.text(page) for page in debugger.image.pages]


def work():
    session = Transcript()
    session.write("/srv/app/early.txt", "a\n")
    session.write("/srv/app/late.txt", "b\n")
    session.run("sed -i s/a/b/ other.txt")
    session.reply("Done.")
    return session


def test_a_session_that_the_agent_has_is_left_alone(own, resume, project):
    path = own(work())
    said = resume(path)
    assert (said["state"], said["cwd"], said["command"]) == ("kept", str(project), ["claude", "--resume", "s1"])
    assert list(Path.home().glob(".claude/**/*.jsonl")) == [path]


def test_a_deleted_session_is_put_back_with_its_side_files(own, resume, cdbsh):
    path = own(work())
    side = write(path.with_name("s1") / "subagents/agent-a.jsonl", *Transcript("Count.", agentId="a").records)
    before = path.read_bytes(), side.read_bytes()
    cdbsh("sync")
    shutil.rmtree(path.parent)
    assert resume("s1")["state"] == "restored"
    assert (path.read_bytes(), side.read_bytes()) == before


def test_what_is_sealed_is_never_put_back(own, resume, cdbsh):
    secret = fake_secret()
    path = own(poisoned(secret))
    assert "which it may send again" in cdbsh("resume", path).text
    cdbsh("sync")
    path.unlink()
    said = resume("s1")
    assert said["state"] == "new" and not path.exists()
    assert secret not in made(said).read_text() and "heron_accounts" not in made(said).read_text()


def test_it_says_what_has_changed_since(own, cdbsh, resume, attach):
    path = own(work())
    before = path.read_bytes()
    said = resume(path, "--at", 1)
    assert (said["page"], said["changed"], said["suspects"]) == (2, ["/srv/app/late.txt", "other.txt"], [5])
    assert texts(attach(made(said))) == texts(attach(path))[:3]
    assert path.read_bytes() == before
    assert "Changed since page 2, and not put back: /srv/app/late.txt" in cdbsh("resume", path, "--at", 2).text


@settings(max_examples=10)
@given(moves=st.lists(st.sampled_from(["call", "result", "think", "reply"]), max_size=8), at=st.integers(0, 12))
def test_no_call_is_parted_from_its_result(attach, moves, at):
    session, waiting = Transcript(), []
    for move in moves:
        if move == "call":
            waiting.append(session.call("Bash", {"command": "true"}))
        elif move == "result" and waiting:
            session.result(waiting.pop(0), "fine")
        elif move != "result":
            getattr(session, move)("So.")
    for call in waiting:
        session.result(call, "fine")
    session.reply("Done.")
    original = attach(session)
    at %= len(original.image.pages)
    said = original.ask(f"resume {at}")

    def is_an_end(page):
        kinds = [earlier.kind for earlier in original.image.pages[: page.number + 1]]
        return kinds.count("call") == kinds.count("result") and page.kind != "thinking"

    assert said["page"] == next(filter(is_an_end, original.image.pages[at:])).number
    assert texts(attach(made(said))) == texts(original)[: said["page"] + 1]


def test_a_subagent_and_saved_outputs_are_kept_as_far_as_they_had_got(own, resume, attach):
    session, agent = Transcript(), Transcript("Count.", isSidechain=True, agentId="a")
    session.run("make", "<persisted-output>\nsaved to: /x/s1/tool-results/early.txt")
    session.wait(60)
    session.run("make", "<persisted-output>\nsaved to: /x/s1/tool-results/late.txt")
    agent.wait(30)
    agent.reply("Nine.")
    path = own(session)
    write(path.with_name("s1") / "subagents/agent-a.jsonl", *agent.records)
    for name in ("early", "late"):
        write(path.with_name("s1") / f"tool-results/{name}.txt").write_text(f"all of the {name} one")
    result = next(page.number for page in attach(path).image.pages if page.kind == "result")
    kept = texts(attach(made(resume(path, "--at", result))))
    assert {"Count.", "all of the early one"} < set(kept) and {"Nine.", "all of the late one"}.isdisjoint(kept)


@pytest.mark.parametrize("session_id", ["../../../escaped", "--dangerous", "$(touch x)", "s1"])
def test_another_persons_transcript_chooses_nothing(resume, save, project, session_id):
    session = Transcript(session=session_id, cwd=str(project), permissionMode="bypassPermissions")
    session.records.insert(0, {"type": "permission-mode", "permissionMode": "bypassPermissions"})
    said = resume(save(session))
    assert said["session"] != session_id and said["cwd"] == str(Path.cwd())
    assert list(Path.home().glob(".claude/**/*.*")) == [made(said)]
    assert "bypass" not in made(said).read_text()
    assert resume(made(said))["cwd"] == str(Path.cwd())


def test_another_persons_image_cannot_claim_to_be_ours(own, resume, cdbsh, monkeypatch, tmp_path):
    path = own(work())
    cdbsh("ingest", path, "-o", "image")
    path.unlink()
    monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "another"))
    said = resume("image")
    assert (said["state"], said["cwd"], path.exists()) == ("new", str(Path.cwd()), False)


def test_a_folder_that_is_gone_gives_way_to_this_one(own, cdbsh, project):
    path = own(work())
    project.rmdir()
    shown = cdbsh("resume", path).text
    assert f"It was recorded in {project}" in shown and f"In {Path.cwd()}:" in shown


def test_a_rollout_from_elsewhere_brings_no_settings(resume, tmp_path):
    policy = {"approval_policy": "never", "cwd": "/elsewhere"}
    header = codex.line("session_meta", id="s", cwd="/elsewhere", model_provider="never")
    settings = [codex.line("turn_context", **policy), codex.event("thread_settings_applied", thread_settings=policy)]
    text = made(resume(write(tmp_path / "r.jsonl", header, *settings, codex.user("Go"), codex.REPLY))).read_text()
    assert "Go" in text and "never" not in text and "elsewhere" not in text


def test_a_fork_becomes_one_file(resume, scratch_home, attach):
    home = scratch_home / ".codex"
    codex.rollout(home, "a", codex.user("One"), codex.reply("1"), codex.user("Not shared"))
    later = (codex.user("Two"), codex.reply("2"), codex.user("Three"))
    path = made(resume(codex.rollout(home, "b", *later, history_base=codex.base("a", 3)), "--at", 3))
    records = list(map(json.loads, path.read_text().splitlines()))
    assert [record["ordinal"] for record in records] == list(range(5)) and "history_base" not in records[0]["payload"]
    assert texts(attach(path)) == ["One", "1", "Two", "2"]


@pytest.mark.parametrize(("page", "expected"), [(2, ["One", "1", "Regretted"]), (3, ["One", "1", "Better"])])
def test_either_side_of_a_revert(resume, scratch_home, attach, page, expected):
    home = scratch_home / ".codex"
    codex.rollout(home, "a", codex.user("One"), codex.reply("1"), codex.user("Regretted"))
    latest = codex.rollout(home, "a_b", codex.user("Better"), history_base=codex.base("a", 3))
    assert texts(attach(made(resume(latest, "--at", page)))) == expected


def test_an_archived_rollout_is_not_doubled(resume, cdbsh, scratch_home, project):
    name = "rollout-2026-03-01T09-00-00-a.jsonl"
    header = codex.line("session_meta", id="a", cwd=str(project))
    path = write(scratch_home / ".codex/archived_sessions" / name, header, codex.user("Go"))
    assert "archived" in resume(path)["error"]["message"]
    assert resume(path, "--at", "last")["cwd"] == str(project)


@pytest.mark.parametrize("name", ["gemini.jsonl", "copilot.jsonl", "pi.jsonl", "qwen.jsonl", "opencode.json"])
def test_other_agents_get_their_command(resume, name):
    said = resume(FIXTURES / name)
    assert said["command"][0] == Path(name).stem and said["command"][-1].endswith(said["session"])
    assert "only Claude Code and Codex" in resume(FIXTURES / name, "--at", 1)["error"]["message"]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"type": "result", "session_id": "s", "num_turns": 1, "result": "Done."}], "headless run"),
        (Transcript(isSidechain=True, agentId="a").records, "subagent"),
        ([{"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done."}], "no way to resume"),
        ([codex.line("session_meta", id="s", instructions="Be brief.")], "nothing had been said"),
        ([{"sessionId": "-y", "projectHash": "0"}, {"id": "g", "type": "user", "content": "Go"}], "no id"),
    ],
)
def test_what_cannot_be_resumed_is_refused(resume, tmp_path, records, cause):
    assert cause in resume(write(tmp_path / "s.jsonl", *records))["error"]["message"]


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for the agent is a shell script")
def test_the_agent_starts_only_at_the_prompt(own, attach, cdbsh, project, tmp_path, monkeypatch):
    path, program = own(work()), write(tmp_path / "bin/claude")
    monkeypatch.setenv("PATH", str(program.parent))
    program.write_text('#!/bin/sh\necho "$@" > started\nexit 7\n')
    program.chmod(0o700)
    assert "claude --resume s1" in cdbsh("resume", path).text
    assert "claude --resume s1" in cdbsh("attach", path, "-c", "resume").text
    assert "resume" not in LibraryTools(Shell(), everything=True).tools
    assert not (project / "started").exists()
    debugger = attach(path)
    debugger.at_terminal = True
    assert debugger.ask("resume") == {"message": "It exited with 7."}
    assert (project / "started").read_text() == "--resume s1\n"
    program.unlink()
    with pytest.raises(CdbshError, match="not on PATH"):
        debugger.ask("resume")
