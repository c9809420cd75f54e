from tests.agents import packages
from tests.agents.comparing import compare
from tests.agents.drivers.qwen import Qwen
from tests.agents.model.script import ApiError, Call, Delegate, Edit, Read, Run, Say, Summary, Write

pytestmark = packages.needs_node(22)


def test_a_session(start, model, attach):
    qwen = start(Qwen)
    file, task = qwen.file("a.txt", "one\ntwo\n"), "Count the zebras"
    arguments = {"description": "Count", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False}
    model.play(
        Read(file, thinking="Look first.", cached=100),
        Edit(file, "two", "TWO"),
        Write(qwen.project / "n.txt", "new\n"),
        Run("echo broken; exit 3", fails=True),
        Delegate(task, [Run("ls"), Say("Nine.")], call=Call("agent", arguments)),
        Say("All done.", tokens=90_000),
        Summary("<state_snapshot>We shouted.</state_snapshot>"),
        ApiError("The walnut is cracked"),
    )
    qwen.run("Shout the second line")
    qwen.execute(*qwen.command("/compress", resume=True))
    qwen.run("Again", resume=True, check=False)
    debugger = attach(qwen.transcript)
    compare(debugger.image, model, qwen.prompts)
    assert len(debugger.image.compactions) == 1
    assert debugger.ask("file a.txt")["text"] == "one\nTWO\n"
    assert debugger.ask("file a.txt@2")["text"] == "one\ntwo\n"
