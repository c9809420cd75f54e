"""An open shell and the MCP server keep up with a transcript that grows."""

import json
import re

import pytest

from cdbsh.commands.common.rows import rows_of
from cdbsh.mcp import LibraryTools, describe
from cdbsh.render.layout import plain
from cdbsh.shell.commands import follow
from cdbsh.shell.commands.follow import Arrivals
from cdbsh.shell.dispatch import Shell
from tests.sessions import Transcript


@pytest.fixture
def session():
    made = Transcript()
    made.run("make", "built")
    return made


def test_the_shell_keeps_its_place_and_its_breakpoints(attach, save, session):
    path = save(session)
    debugger = attach(path)
    debugger.ask("frame 1")
    debugger.ask("break zebra")
    session.run("tail log", "the zebra arrived")
    path.write_bytes(session.bytes())
    assert debugger.ask("frame")["page"] == 1
    assert debugger.ask("continue")["page"] == 4
    assert debugger.ask("ws zebra")["slices"][0]["page"] == 4


def test_the_shell_outlives_a_sync_and_its_transcript(attach, cdbsh, save, session):
    path = save(session)
    debugger = attach(path)
    cdbsh("sync", path)
    assert debugger.ask("x 2")["text"] == "built"
    path.unlink()
    assert debugger.ask("x 2")["text"] == "built"


def test_follow_prints_each_step_until_a_breakpoint_or_an_interrupt(cdbsh, save, session, monkeypatch):
    path, outputs = save(session), ["one", "two", "zebra", "four"]

    def grow(_seconds):
        if not outputs:
            raise KeyboardInterrupt
        session.run(f"echo {outputs[0]}", outputs.pop(0))
        path.write_bytes(session.bytes())

    monkeypatch.setattr(follow, "sleep", grow)
    shown = cdbsh("attach", path, "-c", "break zebra", "-c", "follow").text
    assert re.findall(r"(\d→\d).*echo (\w+)", shown) == [("3→4", "one"), ("5→6", "two"), ("7→8", "zebra")]
    assert "Breakpoint 1" in shown.splitlines()[4]
    (followed,) = cdbsh("attach", path, "--json", "-c", "follow").answers
    assert ([row["page"] for row in followed["pages"]], followed["stop"]) == ([9, 10], None)


def test_mcp_opens_the_page_that_search_cites(cdbsh, save, session):
    path, tools = save(session), LibraryTools(Shell())
    cdbsh("sync", path)
    assert not tools.call("x", {"session": "last", "page": 2})[1]
    session.reply("The zebra arrived.")
    path.write_bytes(session.bytes())
    cdbsh("sync", path)
    assert "#3:1" in tools.call("search", {"question": "zebra"})[0]
    assert "zebra" in tools.call("x", {"session": "last", "page": 3})[0]


def test_mcp_says_how_to_get_the_rest_of_a_cut_answer(cdbsh, save):
    cdbsh("sync", save(Transcript("".join(f"line {number}\n" for number in range(9000)))))
    tools, lines, skip = LibraryTools(Shell()), [], ["0"]
    while skip:
        text, _ = tools.call("x", {"session": "last", "page": 0, "skip": skip[0]})
        lines += re.findall(r"(?m)^line (\d+)$", text)
        skip = re.findall(r"skip=(\d+)", text)
    assert lines == list(map(str, range(9000)))


def test_mcp_offers_few_tools_unless_asked_for_all():
    tools = LibraryTools(Shell()).tools
    listed = [describe(name, declared).model_dump(by_alias=True, exclude_none=True) for name, declared in tools.items()]
    assert len(tools) <= 10 < len(LibraryTools(Shell(), everything=True).tools)
    assert len(json.dumps(listed)) < 4 * 2000


def test_a_late_result_does_not_look_like_a_second_call_and_rows_line_up(attach):
    session = Transcript()
    session.run("make")
    image = attach(session).image
    prompt, call, result = (b"".join(plain(Arrivals(rows_of(image, [page])), 80)).decode() for page in range(3))
    assert prompt.index("Make") == call.index("make") == result.index("the result of 1")
