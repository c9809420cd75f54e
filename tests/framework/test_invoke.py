"""The shell, Python and MCP take the same arguments, and refuse the same ones."""

from datetime import date
from pathlib import Path

import pytest

import cdbsh as library
from cdbsh.core.errors import UsageError
from cdbsh.mcp import LibraryTools
from cdbsh.shell.dispatch import COMMANDS, Shell
from tests.sessions import DEMO, FIXTURES


@pytest.fixture
def session():
    return library.attach(DEMO)


def test_python_takes_text_or_a_value_that_reads_the_same(session, cdbsh):
    session.report("typed.md")
    session.report(Path("path.md"))
    assert Path("typed.md").read_text() == Path("path.md").read_text() != ""
    assert session.x(12).text == session.x("12").text == "count(*)\n312"
    cdbsh("sync", FIXTURES / "formats/codex.jsonl")
    assert session.sessions(since="1d").sessions == []
    assert len(session.sessions(since=date(2020, 1, 1)).sessions) == 1


@pytest.mark.parametrize(
    ("name", "options", "line", "cause"),
    [
        ("top", {"by": "bogus"}, "top bogus", "one of page, tool, file"),
        ("ws", {"question": "fee", "budget": 0}, "ws -b 0 fee", "above 0"),
        ("bt", {"kind": "song"}, "bt --kind song", "one of prompt"),
        ("grep", {}, "grep", "PATTERN is missing"),
        ("bt", {"colour": 1}, "bt --colour", "there is no"),
    ],
)
def test_every_way_in_refuses_a_wrong_argument(session, cdbsh, name, options, line, cause):
    with pytest.raises(UsageError, match=cause):
        getattr(session, name)(**options)
    with pytest.raises(UsageError, match=cause):
        session.run(line)
    cdbsh("sync", DEMO)
    text, failed = LibraryTools(Shell(), everything=True).call(name, options | {"session": "last"})
    assert failed
    assert cause in text


def test_a_flag_is_true_or_false(session):
    assert len(session.bt(errors=True).pages) < len(session.bt(errors=False).pages)
    with pytest.raises(UsageError, match="true or false"):
        session.bt(errors="perhaps")


def test_a_failure_of_the_system_is_one_of_ours(session):
    with pytest.raises(library.CdbshError, match="no such file"):
        session.source("missing.cdb")


@pytest.mark.parametrize("declared", [one for one in COMMANDS if one.mcp], ids=lambda one: one.name)
def test_json_holds_nothing_about_the_screen(attach, declared):
    assert attach(DEMO).ask(declared.example).keys().isdisjoint({"shown", "at_terminal", "raw", "failure", "overview"})
