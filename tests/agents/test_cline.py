from tests.agents.comparing import check_results, compare
from tests.agents.drivers.cline import Cline
from tests.agents.model.script import ApiError, Call


def test_a_session(start, model, attach):
    cline = start(Cline)
    file = str(cline.file("a.txt", "one\ntwo\n"))
    model.play(
        Call("read_files", {"files": [{"path": file}]}, thinking="Look first.", cached=100),
        Call("editor", {"path": file, "old_text": "two", "new_text": "TWO"}),
        Call("editor", {"path": file, "old_text": "absent", "new_text": "x"}, fails=True),
        Call("editor", {"path": str(cline.project / "n.txt"), "new_text": "new\n"}),
        Call("run_commands", {"commands": ["echo fine", "exit 3"]}, fails=True),
        Call("submit_and_exit", {"summary": "The second line is shouted.", "verified": True}),
    )
    model.aside = ApiError("The script is over")  # it would ask for ever a model that only talks
    cline.run("Shout the second line")
    debugger = attach(cline.transcript)
    compare(debugger.image, model, cline.prompts, without=[check_results])  # the model gets them inside JSON
    assert debugger.image.cwd == str(cline.project)
    assert [page.exit_code for page in debugger.image.pages if page.kind == "result" and page.action == "run"] == [3]
    assert debugger.ask("file n.txt")["text"] == "new\n"
