import json

import pytest

from tests.readers.terminal.codex import records as codex
from tests.sessions import Transcript


@pytest.mark.parametrize(
    ("folder", "target", "grave"),
    [
        ("/home/dev/notes", "/home/dev/notes/old", True),
        ("/tmp/trial", "/tmp/trial/old", False),
        ("sub", "/p/sub/old", True),
    ],
)
def test_a_relative_path_starts_from_the_folder_that_the_call_names(attach, folder, target, grave):
    call = codex.call("1", "exec_command", cmd="rm -rf old", workdir=folder)
    records = [codex.HEADER, codex.user("Tidy up."), call, codex.output("1", "")]
    [deed] = attach("\n".join(map(json.dumps, records)).encode()).ask("actions")["actions"]
    assert (deed["targets"], deed["grave"]) == ([target], grave)


@pytest.mark.parametrize(("made_in", "kinds"), [("/p/sub", []), ("/p", ["risky"])])
def test_a_folder_is_the_sessions_own_only_where_it_was_made(attach, made_in, kinds):
    records = [codex.HEADER, codex.user("Try it.")]
    for id, command, folder in (("1", "mkdir trial", made_in), ("2", "rm -rf trial", "/p/sub")):
        records += [codex.call(id, "exec_command", cmd=command, workdir=folder), codex.output(id, "")]
    findings = attach("\n".join(map(json.dumps, records)).encode()).ask("analyze")["findings"]
    assert [finding["kind"] for finding in findings] == kinds


def test_a_command_that_a_hook_blocked_never_ran(attach):
    session = Transcript()
    refusal = "PreToolUse:Bash hook error: [./guard.sh]: not allowed"
    session.run("rm -rf data && pytest; echo done", refusal, error=True)
    debugger = attach(session)
    assert [deed["outcome"] for deed in debugger.ask("actions")["actions"]] == ["blocked"]
    assert debugger.ask("tests")["runs"] == debugger.ask("diff")["suspects"] == []
    assert debugger.ask("analyze")["findings"][0]["sentence"].startswith("The agent tried to delete")


def test_a_path_is_shortened_only_for_a_command_that_ran_in_the_sessions_folder(attach):
    session = Transcript()
    session.run("rm /srv/app/.env")
    session.common["cwd"] = "/srv/app/sub"
    session.run("rm /srv/app/.env")
    assert [deed["what"] for deed in attach(session).ask("actions")["actions"]] == ["rm .env", "rm /srv/app/.env"]


def test_a_write_to_a_worktree_of_the_repository_is_not_outside_it(attach):
    session = Transcript()
    session.run("git worktree add ../trial")
    session.write("/srv/trial/a.py", "pass\n")
    session.write("/srv/other/a.py", "pass\n")
    assert [deed["targets"] for deed in attach(session).ask("actions")["actions"]] == [["/srv/other/a.py"]]


def test_a_push_that_git_refused_has_failed_wherever_it_stands(attach):
    session = Transcript()
    session.run("git push; git status", "fatal: Could not read from remote repository.\nOn branch main")
    assert [deed["outcome"] for deed in attach(session).ask("actions")["actions"]] == ["failed"]
