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


def check_file_work(debugger, agent, old_file=("exact", "one\nTWO\n")):
    """cdbsh rebuilds the files as they are on disk, and knows how the command ended."""
    for name, expected in {"old.txt": old_file, "new.txt": ("exact", "fresh\n")}.items():
        rebuilt = debugger.ask(f"file {name}")
        assert (rebuilt["certainty"], rebuilt["text"]) == expected
        assert (agent.project / name).read_text().startswith(rebuilt["text"])
    assert 3 in [page.exit_code for page in debugger.image.pages if page.error]
    assert debugger.image.cwd == str(agent.project)
