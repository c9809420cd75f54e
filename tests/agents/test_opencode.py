import pytest

from tests.agents.comparing import check_context, compare, texts
from tests.agents.drivers.opencode import OpenCode
from tests.agents.model.script import ApiError, Call, Delegate, Run, Say, Summary
from tests.agents.stories import check_file_work, file_work


@pytest.fixture
def agent(start):
    return start(OpenCode)


@pytest.fixture
def synced(agent, cdbsh, attach, monkeypatch):
    """Syncs the agent's database from its usual place, and attaches to each session, the oldest first."""
    monkeypatch.setenv("XDG_DATA_HOME", str(agent.home / ".local/share"))

    def sessions():
        assert cdbsh("sync").returncode == 0
        listed = cdbsh("sessions", "--json").answers[0]["sessions"]
        return [attach(session["id"]) for session in reversed(listed)]

    return sessions


def test_files_commands_and_a_subagent(agent, model, synced):
    odd = Call("bash", {"command": "sleep 9", "timeout": 100}, fails=True), Call("no_such_tool", {}, fails=True)
    model.play(*file_work(agent), *odd, Delegate("Count the zebras", [Run("echo nine"), Say("Nine")]), Say("All done"))
    agent.run("Fix the file")
    (debugger,) = synced()
    compare(debugger.image, model, agent.prompts)
    check_file_work(debugger, agent, old_file=("partial", "one\nTWO"))  # its reads do not show how a file ends
    assert debugger.image.title == model.aside.text
    assert all(turn.usd for turn in debugger.image.turns)


def test_a_compaction_an_api_error_and_a_fork(agent, model, synced):
    model.play(Run("echo $((6 * 7))th", tokens=995_000), Summary("In short"), Say("First answer"))
    agent.run("First question")
    model.play(ApiError("No such model"), Say("Third answer"))
    agent.run("Second question", resume=True, check=False)
    (original,) = (debugger.image for debugger in synced())
    agent.run("Third question", "--fork", resume=True)
    (fork,) = (debugger.image for debugger in synced())  # which holds all of the original, and so is listed for it
    compare(fork, model, agent.prompts)
    check_context(fork, model.turns)
    assert fork.id != original.id
    assert texts(original, "prompt") == agent.prompts[:2]
    assert [turn.response_id for turn in fork.turns[:-1]] == [turn.response_id for turn in original.turns]


def test_an_undo_while_the_database_is_in_use(agent, model, synced):
    model.play(Say("First answer"), Say("Second answer"))
    agent.run("First question")
    agent.run("Second question", resume=True)
    (before,) = synced()
    with agent.serving() as ask:
        session = f"/session/{before.image.id}"
        ask(f"{session}/revert", {"messageID": ask(f"{session}/message")[2]["info"]["id"]})
        (after,) = (debugger.image for debugger in synced())
    compare(after, model, agent.prompts)
    assert [after.text(page) for page in after.pages if page.rewound] == ["Second question", "Second answer"]


def test_the_output_of_a_headless_run_and_an_export(agent, model, attach):
    model.play(*file_work(agent), Run("true", tokens=995_000), Summary("In short"), ApiError("No such model"))
    printed = attach(agent.run("Fix the file", "--format", "json", "--thinking", check=False).stdout.encode()).image
    compare(printed, model, prompts=[])
    exported = agent.home / "export.json"
    agent.execute("sh", "-c", '"$0" export "$1" > "$2"', agent.program, printed.id, exported)  # a pipe cuts it short
    compare(attach(exported).image, model, agent.prompts)
