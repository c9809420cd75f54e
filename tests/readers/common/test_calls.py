import pytest

from cdbsh.core.pages import UNKNOWN_FOLDER, FileFact
from cdbsh.readers.common.calls import call
from cdbsh.readers.common.tools import exec_scripts
from cdbsh.readers.common.tools.outcomes import outcome

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n keep\n-old\n+new\n*** End Patch"
EDIT = FileFact("/p/a.py", "edit", "keep\nnew\n", "keep\nold\n")


def made(tool, arguments, cwd="/p"):
    return call(tool, arguments, "c", "main", None, cwd=cwd)


def test_a_patch_gives_a_fact_for_each_hunk_and_file():
    patch = (
        "*** Begin Patch\n*** Add File: n.txt\n+one\n+\n*** Delete File: /q/gone\n"
        "*** Update File: a\n*** Move to: b\n"
        "@@\n x\n\n-y\n@@ class A\n@@ def f\n-p\n+q\n*** End of File\n*** End Patch\n"
    )
    entry = made("apply_patch", patch)
    assert entry.paths == ("/p/n.txt", "/q/gone", "/p/a", "/p/b")
    assert entry.facts == (
        FileFact("/p/n.txt", "write", "one\n\n"),
        FileFact("/q/gone", "delete"),
        FileFact("/p/a", "edit", "x\n\n", "x\n\ny\n"),
        FileFact("/p/a", "edit", "q\n", "p\n"),
        FileFact("/p/a", "move", "/p/b"),
    )


def test_a_hunk_that_could_go_anywhere_is_not_replayed():
    entry = made("apply_patch", "*** Begin Patch\n*** Update File: a\n@@\n+more\n*** End Patch")
    assert (entry.action, entry.paths, entry.facts) == ("edit", ("/p/a",), ())


@pytest.mark.parametrize(
    ("tool", "arguments", "cwd"),
    [
        ("apply_patch", {"input": PATCH}, "/p"),
        ("apply_patch", {"patchText": PATCH}, "/p"),
        ("shell", {"command": ["apply_patch", PATCH]}, "/p"),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"], "workdir": "/p"}, "/"),
        ("exec_command", {"cmd": f"cd p && apply_patch <<PATCH\n{PATCH}\nPATCH"}, "/"),
    ],
)
def test_a_patch_is_an_edit_however_it_is_sent(tool, arguments, cwd):
    assert made(tool, arguments, cwd).facts == (EDIT,)


@pytest.mark.parametrize(
    "command",
    [
        f"cat <<'EOF'\n{PATCH}\nEOF",
        f"apply_patch <<'EOF'\n{PATCH}\nEOF\nmake",
        f"cd $DIR && apply_patch <<'EOF'\n{PATCH}\nEOF",
    ],
)
def test_a_command_that_does_more_than_patch_is_a_command(command):
    assert made("bash", {"command": command}).action == "run"


@pytest.mark.parametrize(
    ("path", "cwd", "full"),
    [("./s/../a", "/p", "/p/a"), ("s/a", "C:\\p", "C:\\p\\s\\a"), ("D:\\a", "C:\\p", "D:\\a"), ("a", "", "a")],
)
def test_one_file_has_one_name(path, cwd, full):
    assert made("read", {"path": path}, cwd).paths == (full,)


@pytest.mark.parametrize("flag", [{"replaceAll": True}, {"allow_multiple": True}, {"expected_replacements": 2}])
def test_an_edit_may_apply_everywhere(flag):
    assert made("edit", {"path": "a", "old_string": "x", "new_string": "y"} | flag).facts[0].everywhere


@pytest.mark.parametrize(
    ("header", "body", "failed"),
    [
        ("Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\n", "no", True),
        ("Command: echo é\nChunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 4\nOutput:\n", "", False),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\n", "Exit code: 1\nExit Code: 1", False),
        ("Script failed\nWall time 0.1 seconds\nOutput:\n", "boom", True),
        (
            "Script completed\nWall time 1 seconds\nOutput:\n",
            '{"chunk_id":"a","wall_time_seconds":1,"exit_code":1}',
            True,
        ),
        ("", '{"output":"no","metadata":{"exit_code":127,"duration_seconds":0.1}}', True),
        ("", "no\n<shellId: 6 completed with exit code 128>", True),
        ("", "Exit Code: 1\n<exited with exit code 0>", False),
        ("", "it ended with exit code 1", False),
    ],
)
def test_a_command_fails_by_its_exit_code(header, body, failed):
    assert outcome(header + body, is_command=True) == (failed, len(header.encode()))


def test_a_file_that_ends_like_a_failure_is_not_one():
    assert outcome("Exit Code: 1", is_command=False) == (False, 0)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        (["/bin/zsh", "-lc", "ls; pwd"], "ls; pwd"),
        (["C:\\Windows\\powershell.exe", "-NoProfile", "-Command", "dir"], "dir"),
        (["python3", "-c", "rm = 1"], "python3 -c 'rm = 1'"),
        (["git", "commit", "-m", "Tidy; rm -rf old"], "git commit -m 'Tidy; rm -rf old'"),
    ],
)
def test_words_mean_the_same_as_a_line(words, command):
    assert made("shell", {"command": words}).command == command


@pytest.mark.parametrize("name", ["workdir", "working_directory", "dir_path", "directory"])
def test_a_command_starts_in_the_folder_that_its_call_names(name):
    assert made("bash", {"command": "ls", name: "sub"}).folder == "sub"
    assert made("bash", {"command": "ls", "description": f"List\n{name}: sub"}).folder == ""


@pytest.mark.parametrize(
    ("objects", "folder"),
    [
        (['{cmd: "ls"}'], ""),
        (['{cmd: "ls", workdir: "/a"}', '{"workdir":"/a","cmd":"pwd"}'], "/a"),
        (['{cmd: "ls", workdir: "/a"}', '{cmd: "pwd"}'], UNKNOWN_FOLDER),
        (['{cmd: "ls", workdir: root}'], UNKNOWN_FOLDER),
        (['{cmd: "ls", workdir}'], UNKNOWN_FOLDER),
    ],
)
def test_the_folder_of_a_script_is_that_of_all_its_commands(objects, folder):
    script = "\n".join(f"await tools.exec_command({one});" for one in objects)
    assert exec_scripts.described(made("exec", script), "/p").folder == folder
