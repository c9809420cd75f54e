"""Scripts that any agent can play."""

from tests.agents.model.script import Edit, Read, Run, Write


def file_work(agent):
    """A read, an edit, a new file and a failing command."""
    old = agent.file("old.txt", "one\ntwo\n")
    return [
        Read(old, thinking="Look first"),
        Edit(old, "two", "TWO", cached=100),
        Write(agent.project / "new.txt", "fresh\n"),
        Run("echo broken; exit 3", fails=True),
    ]


def check_file_work(debugger, agent):
    """cdbsh rebuilds the files as they are on disk, and knows how the command ended."""
    for name in ("old.txt", "new.txt"):
        rebuilt = debugger.ask(f"file {name}")
        assert (rebuilt["certainty"], rebuilt["text"]) == ("exact", (agent.project / name).read_text())
    assert 3 in [page.exit_code for page in debugger.image.pages if page.error]
    assert debugger.image.cwd == str(agent.project)
