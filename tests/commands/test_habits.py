"""What someone who knows gdb would try."""

import pytest

from cdbsh.core.errors import CdbshError, UsageError
from tests.sessions import Transcript


@pytest.fixture
def debugger(attach):
    session = Transcript("Build it.")
    session.run("cd /srv/app/tools && uv run pytest -q 2>&1 | tail -5", "1 failed", error=True)
    session.tool("Bash", {"command": "cd /srv/app && make", "description": "Build the tools"}, "no rule", error=True)
    session.reply(" ")
    session.reply("It does not build.")
    debugger = attach(session)
    debugger.ask("start")
    return debugger


def test_until_goes_to_something_or_past_the_calls(debugger):
    assert [debugger.ask(line)["page"] for line in ("until error", "until no rule", "until")] == [2, 4, 5]


def test_a_temporary_breakpoint_is_hit_once(debugger):
    debugger.ask("tbreak error")
    assert debugger.ask("continue")["page"] == 2
    with pytest.raises(CdbshError, match="no breakpoint"):
        debugger.ask("continue")


def test_info_frame_names_the_prompt_and_the_turn(debugger):
    frame = debugger.ask("info frame 3")
    assert (frame["prompt"]["page"], frame["turn"]["page"], frame["left_view_at"]) == (0, 3, None)


def test_a_script_cannot_start_a_shell(debugger):
    for line in ("shell true", "!true"):
        with pytest.raises(UsageError, match="at the prompt"):
            debugger.ask(line)


def test_bt_names_the_command_that_matters_and_drops_an_empty_reply(debugger):
    rows = debugger.screen("bt", 100).splitlines()[1:]
    assert [row.split(" B  ")[1] for row in rows] == [
        "Build it.",
        "error pytest -q",
        "error Build the tools",
        "It does not build.",
    ]
