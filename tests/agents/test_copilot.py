import pytest

from tests.agents.comparing import call_of, check_context, compare, texts
from tests.agents.drivers.copilot import Copilot
from tests.agents.model.script import ApiError, Call, Delegate, Read, Run, Say, Summary
from tests.agents.stories import check_file_work, file_work


@pytest.fixture
def agent(start):
    return start(Copilot)


def test_files_commands_and_a_subagent(agent, model, attach):
    model.play(*file_work(agent), Delegate("Count the zebras", [Run("echo nine"), Say("Nine")]), Say("All done"))
    agent.run("Fix the file", "--name", "My own title")
    debugger = attach(agent.transcript)
    compare(debugger.image, model, agent.prompts)
    check_file_work(debugger, agent)
    assert debugger.image.title == "My own title"


def test_a_skill_a_poll_and_a_long_file(agent, model, attach):
    agent.file(".github/skills/tea/SKILL.md", "---\nname: tea\ndescription: Brewing\n---\nSteep for three minutes.\n")
    long = agent.file("long.txt", "".join(f"line {number} of many\n" for number in range(20_000)))
    model.play(
        Call("skill", {"skill": "tea"}),
        Call("bash", {"command": "sleep 1; exit 4", "description": "Wait", "mode": "async", "shellId": "w"}),
        Call("read_bash", {"shellId": "w", "delay": 5}, fails=True),
        Read(long),
        Say("All done"),
    )
    agent.run("Make tea")
    debugger = attach(agent.transcript)
    image = debugger.image
    compare(image, model, agent.prompts)
    assert "".join(texts(image, "note")).count("Steep for three minutes.") == 1
    poll = call_of(image, model.turns[2])
    assert (poll.flag, image.command(poll)) == ("poll", "sleep 1; exit 4")
    assert debugger.ask("file long.txt")["certainty"] == "unknown"


def test_a_compaction_and_an_api_error(agent, model, attach):
    model.play(Run("seq 500"), Say("First answer"), Summary("In short"), ApiError("No such model"), Say("Third answer"))
    agent.run("First question")
    agent.execute(*agent.command("/compact", resume=True))
    agent.run("Second question", resume=True, check=False)
    agent.run("Third question", resume=True)
    image = attach(agent.transcript).image
    compare(image, model, agent.prompts)
    check_context(image, model.turns)
