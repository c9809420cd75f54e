import json
import shutil

import pytest

from cdbsh.core.verdict import Finding
from cdbsh.gates.chain import Chain
from cdbsh.library import shelf
from cdbsh.system import workers
from tests.sessions import DEMO, FIXTURES, Transcript


@pytest.fixture
def history(scratch_home):
    folder = scratch_home / ".claude/projects/-srv-app"
    folder.mkdir(parents=True)
    for day, (animal, project) in enumerate([("walrus", "/srv/zoo"), ("heron", "/srv/pond")]):
        session = Transcript(None, session=f"{animal}-id", cwd=project)
        session.wait(day * 86_400)
        session.prompt("<command-name>/clear</command-name>")
        session.prompt(f"Feed the {animal}.")
        session.run("cat diet", f"the {animal} eats {day + 3} xylophagous fish")
        (folder / f"{animal}.jsonl").write_bytes(session.bytes())
    return folder


def titles(ask, *options):
    return [session["title"] for session in ask("sessions", *options)["sessions"]]


def is_indexed(word):
    files = [shelf.library() / "catalog.sqlite", *(shelf.library() / "index").iterdir()]
    return any(word in file.read_bytes() for file in files)


def found(ask, *question):
    return "".join(part["text"] for part in ask("search", *question)["slices"])


def test_sessions_are_listed_newest_first_and_filtered(ask, history):
    assert ask("sync")["added"] == 2
    assert titles(ask) == ["Feed the heron.", "Feed the walrus."]
    assert titles(ask, "--project", "zoo") == titles(ask, "--until", "2026-03-09") == ["Feed the walrus."]
    assert titles(ask, "--since", "2026-03-10") == ["Feed the heron."]
    assert titles(ask, "--agent", "codex") == []


def test_the_agents_variable_moves_its_history(ask, history, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(shutil.move(history.parent.parent, tmp_path / "elsewhere")))
    assert ask("sync")["sessions"] == 2


def test_only_what_is_new_or_has_grown_is_taken(ask, history):
    ask("sync")
    assert (ask("sync")["added"], ask("sync")["updated"]) == (0, 0)
    with (history / "heron.jsonl").open("ab") as file:
        file.write(Transcript("And the quokka.", agentId="more").bytes())
    assert ask("sync") == {"added": 0, "updated": 1, "sessions": 2, "not_sessions": [], "failed": []}
    assert "And the quokka." in found(ask, "quokka")


def test_a_search_result_says_how_to_open_it(cdbsh, ask, history):
    ask("sync")
    shutil.rmtree(history)
    ask("sync")
    best = ask("search", "what", "eats", "fish,", "the", "walrus?")["slices"][0]
    assert best["text"] == "the walrus eats 3 xylophagous fish"
    assert best["command"] == f"cdbsh attach {best['session']} -c 'x 3:1'"
    for name in (best["session"][:6], "walrus-id"):
        assert best["text"] in cdbsh("attach", name, "-c", "x 3:1").text
    assert "heron" in cdbsh("attach", "last", "-c", "x 3").text
    assert "walrus" in cdbsh("attach", "last", "-c", "attach walrus", "-c", "x 3").text


def test_last_is_the_newest_session_even_if_it_came_after_the_sync(cdbsh, ask, history):
    ask("sync")
    newest = Transcript(None)
    newest.wait(9 * 86_400)
    newest.prompt("Feed the quokka.")
    (history / "quokka.jsonl").write_bytes(newest.bytes())
    assert "quokka" in cdbsh("attach", "last", "-c", "x 0").text


def test_the_history_is_not_taken_in_unasked(cdbsh, ask, history):
    ask("sync", DEMO)
    assert "C-1042" in cdbsh("attach", "last", "-c", "x 0").text
    assert len(titles(ask)) == 1


def test_exact_pattern_and_filtered_search(ask, history):
    ask("sync")
    assert found(ask, "-F", "eats 3") == found(ask, "-E", "-i", r"WALRUS e\w+") == "the walrus eats 3 xylophagous fish"
    assert found(ask, "-p", "pond", "-k", "result", "fish") == "the heron eats 4 xylophagous fish"
    assert ask("search", "-b", 10, "-F", "fish")["more"]


@pytest.mark.parametrize("rewritten", [Transcript("Something else.", session="walrus-id").bytes(), b""])
def test_a_rewritten_transcript_destroys_nothing(ask, history, rewritten):
    ask("sync")
    (history / "walrus.jsonl").write_bytes(rewritten)
    for _ in range(2):
        assert ask("sync")["sessions"] == 2
    assert "walrus eats" in found(ask, "walrus eats")


def test_a_rewrite_that_loses_no_page_keeps_no_copy(ask, history):
    ask("sync")
    (history / "walrus.jsonl").write_bytes((history / "walrus.jsonl").read_bytes().replace(b'": ', b'":'))
    assert ask("sync")["sessions"] == 2


def test_two_sessions_with_one_id_both_stay(ask, history):
    other = Transcript(None, session="walrus-id")
    other.wait(600)
    other.prompt("Wash the walrus.")
    (history / "other.jsonl").write_bytes(other.bytes())
    ask("sync")
    assert {"Wash the walrus.", "Feed the walrus."} < set(titles(ask))


def test_a_side_file_is_a_session_only_if_it_is_an_orphan(ask, tmp_path):
    shutil.copytree(DEMO.parent, tmp_path / "logs")
    (tmp_path / "logs/agent-lost.jsonl").write_bytes(Transcript(session="gone", isSidechain=True, agentId="z").bytes())
    (tmp_path / "logs/agent-idle.jsonl").write_bytes(
        Transcript("Warmup", session="gone", isSidechain=True, agentId="w").bytes()
    )
    assert ask("sync", tmp_path / "logs")["sessions"] == 2


def test_a_bad_file_is_reported_and_does_not_stop_the_rest(cdbsh, history):
    (history / "empty.jsonl").touch()
    (history / "torn.jsonl").write_bytes(b"\x1f\x8b\x08 not really gzip")
    done = cdbsh("sync")
    assert done.returncode == 1
    assert all(text in done.text for text in ("empty.jsonl", "torn.jsonl", "2 added"))


def test_forget_is_for_good(cdbsh, ask, history, scratch_home, tmp_path):
    shutil.copytree(DEMO.parent, history, dirs_exist_ok=True)
    ask("sync")
    cdbsh("attach", "demo", "-c", "ws legacy")
    assert cdbsh("forget", "demo").returncode == 0
    assert [
        file for file in (scratch_home / "state").rglob("*") if file.is_file() and b"legacy" in file.read_bytes()
    ] == []
    shutil.copy(DEMO, history / "archived.jsonl")
    assert ask("sync", history)["sessions"] == 2


def test_the_index_follows_a_tombstone_made_before_or_after_a_sync(cdbsh, ask, history):
    cdbsh("attach", history / "heron.jsonl", "-c", "tombstone 3 wrong")
    ask("sync")
    assert is_indexed(b"ylophagous")
    cdbsh("attach", history / "walrus.jsonl", "-c", "tombstone 3 wrong")
    assert found(ask, "fish") == ""
    assert not is_indexed(b"ylophagous")


def test_the_index_follows_stricter_rules(ask, history, monkeypatch):
    ask("sync")
    monkeypatch.setattr(Chain, "version", "stricter", raising=False)
    monkeypatch.setattr(Chain, "__init__", lambda self, names: None)
    monkeypatch.setattr(Chain, "clears", lambda self, bodies, kind: False)
    monkeypatch.setattr(
        Chain, "screen", lambda self, body, kind: [Finding("pollution", "fish", 0, 1)] * (b"fish" in body)
    )
    assert titles(ask) == ["Feed the heron.", "Feed the walrus."]
    assert found(ask, "fish") == ""
    assert [session["sealed"] for session in ask("sessions")["sessions"]] == [1, 1]
    assert not is_indexed(b"ylophagous")


def test_a_damaged_catalog_or_image_is_mended(cdbsh, ask, history):
    ask("sync")
    (shelf.library() / "catalog.sqlite").write_bytes(b"junk" * 2000)
    assert len(titles(ask)) == 2
    next((shelf.library() / shelf.id_of(history / "walrus.jsonl")).glob("swap.*")).write_bytes(b"junk")
    answer = ask("search", "fish")
    assert (len(answer["sessions"]), len(answer["damaged"])) == (1, 1)
    assert ask("sync")["updated"] == 1
    assert "walrus eats" in found(ask, "walrus eats")


def test_audit_can_fail_a_job(cdbsh, ask, history):
    ask("sync")
    assert cdbsh("audit", "--check").returncode == 0
    assert cdbsh("audit", "--check", DEMO).returncode == 3
    ask("sync", DEMO)
    assert [(one["page"], one["reason"]) for one in ask("audit")["findings"]][-1] == (22, "injection")


def test_export_gives_one_json_line_a_page(cdbsh, ask, history):
    ask("sync")
    rows = [json.loads(line) for line in cdbsh("export", "-p", "zoo").stdout.splitlines()]
    assert [(row["project"], row["kind"]) for row in rows] == [
        ("/srv/zoo", kind) for kind in ("note", "prompt", "call", "result")
    ]


def test_workers_give_the_same_library(ask, monkeypatch, tmp_path):
    def library():
        ask("sync", FIXTURES / "formats")
        return ask("sessions")["sessions"]

    alone = library()
    monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "parallel"))
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "BATCH_BYTES", 1)
    assert len(alone) > 10
    assert library() == alone
