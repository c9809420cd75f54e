import pytest

from tests.agents.comparing import check_context, check_whole, compare, texts
from tests.agents.drivers.gemini import Gemini
from tests.agents.model.script import ApiError, Call, Delegate, Run, Say, Summary
from tests.agents.stories import check_file_work, file_work


@pytest.fixture
def agent(start):
    return start(Gemini)


def test_files_commands_and_subagents(agent, model, attach):
    finishing = Delegate(
        "Count the zebras", [Run("echo nine"), Call("complete_task", {"result": {"response": "Nine"}})]
    )
    stalling = Delegate("Count the gnus", [Say("No idea"), Say("Still none")], fails=True)
    model.play(*file_work(agent), finishing, stalling, Say("All done"))
    agent.run("Fix the file")
    debugger = attach(agent.transcript)
    compare(debugger.image, model, agent.prompts)
    check_file_work(debugger, agent)
    assert len(texts(debugger.image, "prompt")) == 3


def test_a_compression(agent, model, attach):
    model.play(Run("seq 3000"), Say("First answer"))
    agent.run("First question")
    # It asks for the summary, and then for a better one.
    summary = Summary("<state_snapshot>In short</state_snapshot>")
    model.play(Run("echo $((6 * 7))th", tokens=995_000), summary, summary, Say("Second answer"))
    agent.run("Second question", resume=True)
    image = attach(agent.transcript).image
    compare(image, model, agent.prompts)
    check_context(image, model.turns)
    assert [image.pages[compaction.page].kind for compaction in image.compactions] == ["summary"]


def test_an_api_error_leaves_only_a_rewound_prompt(agent, model, attach):
    model.play(Say("First answer"), ApiError("No such model"), Say("Third answer"))
    agent.run("First question")
    agent.run("Second question", resume=True, check=False)
    agent.run("Third question", resume=True)
    image = attach(agent.transcript).image
    check_whole(image)
    check_context(image, model.turns)
    assert [image.text(page) for page in image.pages if page.rewound] == ["Second question"]
