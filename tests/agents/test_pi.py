import pytest

from tests.agents import packages
from tests.agents.comparing import check_context, check_whole, compare
from tests.agents.drivers.agent import write
from tests.agents.drivers.pi import Pi
from tests.agents.model.script import ApiError, Call, Run, Say, Summary
from tests.agents.stories import check_file_work, file_work

pytestmark = packages.needs_node(22, 19)

# What a person does with /tree.
REWINDER = """export default pi => pi.registerCommand("undo", {handler: (_, context) => context.navigateTree(
  context.sessionManager.getBranch().findLast(entry => entry.message?.role === "user").id, {summarize: false}
)})"""


@pytest.fixture
def agent(start):
    agent = start(Pi)
    agent.settings["compaction"] = {"keepRecentTokens": 10}
    return agent


def test_files_and_commands_in_the_session_and_in_the_output(agent, model, attach):
    model.play(*file_work(agent), Say("All done"))
    printed = agent.run("Fix the file", "--mode", "json", f"@{agent.file('hint.txt', 'A hint')}").stdout
    for debugger in (attach(agent.transcript), attach(printed.encode())):
        compare(debugger.image, model, agent.prompts)
        check_file_work(debugger, agent)
        assert all(turn.usd for turn in debugger.image.turns)


def test_a_compaction_an_api_error_and_a_fork(agent, model, attach):
    model.play(Run("seq 500"), Say("First answer"))
    agent.run("First question")
    summaries = Summary("In short"), Summary("This turn so far")
    model.play(Run("echo $((6 * 7))th", tokens=995_000), *summaries, ApiError("No such model"))
    printed = agent.run("Second question", "--mode", "json", resume=True, check=False).stdout
    original = attach(agent.transcript).image
    model.play(Say("Third answer"))
    agent.run("Third question", "--fork", agent.transcript)
    fork = attach(agent.transcript).image
    compare(fork, model, agent.prompts)
    check_context(fork, model.turns)
    assert [turn.response_id for turn in fork.turns[:-1]] == [turn.response_id for turn in original.turns]
    assert len(attach(printed.encode()).image.compactions) == 1


def test_the_calls_that_a_script_makes(agent, model, attach):
    script = """
        await tools.write({path: "new.txt", content: "fresh"})
        await tools.bash({command: "cat new.txt"})
        try { await tools.bash({command: "echo broken; exit 3"}) } catch {}
    """
    model.play(Call("codemode", {"code": script}), Say("All done"))
    printed = agent.run("Make a file", "--tools", "+codemode", "--mode", "json").stdout
    for debugger in (attach(agent.transcript), attach(printed.encode())):
        check_whole(debugger.image)
        assert debugger.ask("file new.txt")["text"] == "fresh"
        assert [debugger.image.label(page) for page in debugger.image.pages if page.error] == ["echo broken; exit 3"]


def test_a_rewind(agent, model, attach):
    write(agent.home / ".pi/agent/extensions/undo.js", REWINDER)
    model.play(Say("First answer"), Say("Second answer"), Say("Third answer"))
    prompts = ["First question", "Second question", "Third question"]
    agent.execute(*agent.command(prompts[0]), prompts[1], "/undo", prompts[2])
    image = attach(agent.transcript).image
    compare(image, model, prompts)
    check_context(image, model.turns)
    assert [image.text(page) for page in image.pages if page.rewound] == ["Second question", "Second answer"]
