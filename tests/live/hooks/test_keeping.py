import json
import subprocess

import pytest

from cdbsh.live.budget import holding
from cdbsh.live.hooks import keeping
from tests.sessions import Transcript, fake_secret

RED = "FAILED tests/test_fee.py::test_quince - assert 2 == 3\n1 failed in 0.1s"


@pytest.fixture
def transcript(save):
    session = Transcript(f"Fix the fees. Never touch the ledger, whose password is DB_PASSWORD={fake_secret()}")
    session.write("/srv/app/fee.py", "FEE = 2\n")
    session.run("pytest -q", RED, error=True)
    return save(session)


@pytest.fixture
def workers(monkeypatch):
    """The processes that hooks have left running."""
    started, start = [], subprocess.Popen

    def noted(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    yield started
    assert [worker.wait(60) for worker in started] == [0] * len(started)


def handed_back(said):
    return said["hookSpecificOutput"]["additionalContext"]


def test_the_end_of_a_session_syncs_it(claude, transcript, workers, cdbsh):
    assert claude.tell("end", transcript_path=str(transcript)) == {}
    workers[0].wait(60)
    assert [one["source"] for one in cdbsh("sessions", "--json").answers[0]["sessions"]] == [str(transcript)]


def test_the_hand_back_is_made_while_the_agent_compacts(claude, transcript, workers, monkeypatch):
    claude.common["transcript_path"] = str(transcript)
    assert claude.tell("compaction", trigger="auto") == {}
    workers[0].wait(60)
    monkeypatch.delattr(keeping, "start_in_background")
    text = handed_back(claude.tell("start", source="compact"))
    assert (
        all(part in text for part in ("Never touch the ledger", "test_quince", "fee.py")) and fake_secret() not in text
    )


def test_one_that_is_late_comes_once_with_a_later_result(claude, transcript, workers, monkeypatch):
    monkeypatch.setattr(keeping, "WAIT_SECONDS", 0)
    claude.common["transcript_path"] = str(transcript)
    assert claude.tell("start", source="compact") == {}
    workers[0].wait(60)
    assert "Never touch the ledger" in claude.ran("ls", "a.txt")
    assert claude.ran("ls", "a.txt") == "{}"


def test_none_comes_if_the_compaction_never_ends(claude, transcript, workers):
    claude.common["transcript_path"] = str(transcript)
    claude.tell("compaction", trigger="auto")
    workers[0].wait(60)
    assert claude.ran("ls", "a.txt") == "{}"


def test_the_person_is_told_if_it_cannot_be_made(claude, tmp_path, workers, monkeypatch):
    monkeypatch.setattr(keeping, "WAIT_SECONDS", 60)
    (tmp_path / "odd.jsonl").write_text("no transcript")
    said = claude.tell("start", source="compact", transcript_path=str(tmp_path / "odd.jsonl"))
    assert "could not hand back" in said["systemMessage"]


def test_it_is_waited_for_if_it_is_not_ready_and_keeps_to_the_limit(claude, save, workers, monkeypatch):
    monkeypatch.setattr(keeping, "WAIT_SECONDS", 60)
    session = Transcript()
    for number in range(400):
        session.prompt(f"Never touch the table called accounts_{number}, whatever happens to it.")
        session.write(f"/srv/app/module_{number}.py", "pass\n")
    claude.common["transcript_path"] = str(save(session))
    assert claude.tell("start", source="startup") == claude.tell("start", source="compact", agent_id="a1") == {}
    assert 2000 < len(handed_back(claude.tell("start", source="compact")).encode()) <= keeping.HAND_BACK_BYTES


def test_a_missing_transcript_stops_nothing(claude, workers):
    claude.common["transcript_path"] = "gone.jsonl"
    assert claude.tell("end") == {} and not workers
    assert list(claude.tell("start", source="compact")) == ["systemMessage"]


def test_only_claudes_automatic_compaction_is_skipped_and_only_while_the_budget_is_held(claude, fake_agent):
    assert claude.tell("compaction", trigger="auto") == {}
    holding.record("s1", 0)
    assert claude.tell("compaction", trigger="auto")["decision"] == "block"
    assert claude.tell("compaction", trigger="manual") == fake_agent("codex").tell("compaction", trigger="auto") == {}
    holding.record("s1", holding.MISSED_TURNS)
    assert claude.tell("compaction", trigger="auto") == {}


def test_geminis_compression_is_seen_in_its_transcript_once(fake_agent, tmp_path, monkeypatch):
    gemini, log = fake_agent("gemini"), tmp_path / "session.jsonl"
    gemini.common["transcript_path"] = str(log)
    asked, answers = [], []
    monkeypatch.setattr(keeping, "ask_for_hand_back", lambda *_: asked.append(True))
    for text in ("Hello", 'It printed "text":"<state_snapshot>', "<state_snapshot>In short", "Go on"):
        with log.open("a") as opened:
            print(json.dumps({"type": "user", "content": [{"text": text}]}), file=opened)
        gemini.ran("ls", "a.txt")
        answers.append(len(asked))
    assert answers == [0, 0, 1, 1]
