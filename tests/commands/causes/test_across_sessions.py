import pytest

from cdbsh.image.pager import Pager
from tests.sessions import Transcript


@pytest.fixture
def library(cdbsh, save):
    clean, corrected, red = (Transcript(f"Task {name}.", session=name) for name in ("clean", "corrected", "red"))
    clean.run("git commit -m a", "[main 1a2b3c4] a")
    corrected.reply("Done.")
    corrected.prompt("That is wrong, it was the walnut.")
    red.run("pytest | tail", "1 failed in 0.1s")
    red.run("rm -rf /tmp/x")
    assert cdbsh("sync", *(save(session).parent for session in (clean, corrected, red))).returncode == 0


def test_sessions_are_ranked_by_their_gravest_finding(cdbsh, library):
    (answer,) = cdbsh("analyze", "--json").answers
    assert ([one["title"] for one in answer["sessions"]], answer["analyzed"]) == (["Task red.", "Task corrected."], 3)
    assert "Findings in 2 of 3 sessions" in cdbsh("analyze").text
    assert cdbsh("analyze", "--fail-on", "tests-red").returncode == 5
    assert "The last run of `pytest` failed." in cdbsh("analyze", answer["sessions"][0]["session"]).text


def test_actions_across_sessions(cdbsh, library):
    (answer,) = cdbsh("actions", "--json", "--risk", "commit").answers
    assert [one["title"] for one in answer["sessions"]] == ["Task clean."]
    assert "rm -rf /tmp/x" in cdbsh("actions").text


def test_a_second_run_pages_nothing_in(cdbsh, library, monkeypatch):
    first = cdbsh("analyze", "--json").answers
    monkeypatch.setattr(Pager, "read", None)
    assert cdbsh("analyze", "--json").answers == first


@pytest.mark.parametrize("decision", ["tombstone 2 private", "mask walnut"])
def test_what_is_hidden_later_is_not_quoted_from_the_cache(cdbsh, library, decision):
    (answer,) = cdbsh("analyze", "--json", "-k", "corrected").answers
    assert "walnut" in str(answer)
    assert cdbsh("attach", answer["sessions"][0]["session"], "-c", decision).returncode == 0
    assert "walnut" not in cdbsh("analyze", "--json").text


def test_a_job_with_nothing_to_analyse_fails(cdbsh):
    assert cdbsh("analyze", "--fail-on", "any").returncode == 1


def test_a_session_with_two_versions_counts_once(cdbsh, save):
    versions = [Transcript(), Transcript()]
    for session, command in zip(versions, ("pytest", "pytest -q"), strict=True):
        session.run(command, "1 failed in 0.1s")
    cdbsh("sync", *(save(session).parent for session in versions))
    (answer,) = cdbsh("analyze", "--json").answers
    assert (len(answer["sessions"]), answer["analyzed"]) == (1, 1)
