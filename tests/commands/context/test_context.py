import pytest

from cdbsh.core.errors import CdbshError
from tests.sessions import Transcript


def usage(read, written):
    return {
        "input_tokens": 0,
        "output_tokens": 5,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
    }


@pytest.fixture
def compacted(attach):
    """Pages: 2 is a large read, 6 a failure, 7 the summary, and 8 reads the large file again."""
    session = Transcript("Never touch the ledger tables.")
    session.read("/srv/app/big.py", "x" * 3998)
    session.read("/srv/app/small.py", "y")
    session.run("make docs", "missing theme", error=True)
    session.compact("We read small.py, and ran make docs.", tokens=9000)
    session.read("/srv/app/big.py", "x" * 3998)
    session.reply("Done.", usage=usage(0, 5000))
    return attach(session)


def test_a_page_costs_its_size_for_each_turn_until_it_is_dropped(compacted):
    first, second = compacted.ask("top")["shares"][:2]
    assert (first["page"], first["tokens"], first["carried_tokens"]) == (2, 1000, 2000)
    assert (second["page"], second["carried_tokens"]) == (9, 1000)
    assert [share["name"] for share in compacted.ask("top file")["shares"]] == ["big.py", "small.py"]
    assert compacted.screen("top tool").splitlines()[1].endswith("Read")


def test_the_chart_marks_compactions(compacted):
    assert [turn["tokens"] for turn in compacted.ask("context")["turns"]] == [50, 50, 50, 50, 5000]
    assert "C" in compacted.screen("context").splitlines()[-3]


def test_a_window_is_split_into_its_pages_and_the_unexplained(compacted):
    held = compacted.ask("context 10")
    assert {share["name"]: share["tokens"] for share in held["shares"]} == {"Read": 1007, "summary": 9}
    assert (held["recorded_tokens"], held["unexplained_tokens"]) == (5000, 3984)
    assert "not in the transcript" in compacted.screen("context 10")


def test_a_compaction_has_its_sizes(compacted):
    (row,) = compacted.ask("compactions")["compactions"]
    assert [row[name] for name in ("page", "tokens_before", "tokens_after", "pages_dropped")] == [7, 9000, 50, 7]


def test_what_was_fetched_again_leads_the_losses(compacted):
    assert [tuple(loss.values()) for loss in compacted.ask("lost")["lost"]] == [
        ("file", 1, "big.py", 8),
        ("prompt", 0, "Never touch the ledger tables.", None),
        ("error", 6, "missing theme", None),
    ]
    with pytest.raises(CdbshError, match="no compaction 2"):
        compacted.ask("lost 2")


def test_each_turn_gets_one_cache_cause(attach):
    session = Transcript()
    session.reply("first", usage=usage(0, 10_000))
    session.reply("warm", usage=usage(10_000, 500))
    session.wait(3600)
    session.reply("cold", usage=usage(0, 11_000))
    session.compact("So far so good.")
    session.reply("short", usage=usage(2000, 4000))
    session.reply("other", usage=usage(0, 6000), model="model-b")
    session.reply("odd", usage=usage(1000, 5000), model="model-b")
    debugger = attach(session)
    assert [(turn["cause"], turn["rebuilt_tokens"]) for turn in debugger.ask("cache")["turns"]] == [
        ("stable", 0),
        ("stable", 0),
        ("expired while idle", 10_500),
        ("history rewritten", 4000),
        ("model changed", 6000),
        ("unexplained", 5000),
    ]
    assert "25,500 had to be rebuilt" in debugger.screen("cache")


@pytest.mark.parametrize("line", ["context", "cache", "compactions", "lost", "top file", "files"])
def test_nothing_to_show_is_one_sentence(attach, line):
    assert len(attach(Transcript()).screen(line).splitlines()) == 1


def test_losses_are_unknown_if_the_transcript_starts_at_the_summary(attach):
    session = Transcript("")
    session.compact("We were mending the importer.", tokens=150_000)
    session.reply("Going on.")
    debugger = attach(session)
    assert not debugger.ask("lost")["recorded"]
    assert "what it lost is unknown" in debugger.screen("lost")


def test_routine_commands_are_no_loss(attach):
    session = Transcript("Go.")
    for command in ("cd src && ls -la | head", "git status --short", "git stash", "./migrate --all"):
        session.run(command)
    session.compact("Go.")
    assert [loss["text"] for loss in attach(session).ask("lost")["lost"]] == ["migrate --all", "git stash"]


def test_a_veto_is_lost_as_a_veto_and_an_empty_search_is_no_error(attach):
    session = Transcript()
    session.run("git push --force", "The user doesn't want to proceed with this tool use.", error=True)
    session.run("grep walrus notes.txt", "Exit code 1", error=True)
    session.run("make", "Exit code 2\nno compiler", error=True)
    session.compact("Make the importer handle empty rows.")
    lost = [(loss["kind"], loss["text"]) for loss in attach(session).ask("lost")["lost"] if loss["kind"] != "command"]
    assert lost == [("veto", "git push --force"), ("error", "no compiler")]


def test_a_file_that_a_command_read_is_lost_and_read_again(attach):
    session = Transcript()
    session.run("sed -n 1,2p a.py", "one\ntwo\n")
    session.run("make rows 2>&1")
    session.run("make rows | tail")
    session.compact("Make the importer handle empty lines.")
    session.run("cat a.py", "one\ntwo\n")
    lost = [(loss["kind"], loss["text"], loss["fetched_again"]) for loss in attach(session).ask("lost")["lost"]]
    assert lost == [("file", "a.py", 8), ("command", "make rows", None)]


def test_a_prompt_is_not_lost_for_the_log_that_was_pasted_under_it(attach):
    session = Transcript("The tree view breaks everything. " + " ".join(f"frame{number}" for number in range(50)))
    session.reply("Looking.")
    session.prompt("Keep the old list as the default.")
    session.compact("They said: 'The tree view breaks everything', with a stack trace.")
    assert [loss["page"] for loss in attach(session).ask("lost")["lost"]] == [2]
