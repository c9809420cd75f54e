import pytest

from cdbsh.core.events import About
from tests.readers.reading import Reading, write

ASKED = {"role": "user", "message": {"content": [{"type": "text", "text": "<user_query>\nFix it\n</user_query>"}]}}


def reading_of(path):
    return {
        "role": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "Read", "input": {"path": path}}]},
    }


def folder_of(path):
    return Reading(path).of(About)[-1].cwd


@pytest.mark.parametrize(
    ("name", "used", "folder"),
    [
        ("home-ada-tea-timer", "/home/ada/tea-timer/src/a.py", "/home/ada/tea-timer"),
        ("c-Users-ada-tea", "C:\\Users\\ada\\tea\\a.py", "C:\\Users\\ada\\tea"),
        ("home-ada-tea", "/home/ada/tea-timer/a.py", ""),
    ],
)
def test_the_project_folder_is_one_that_spells_cursor_s_name_for_it(tmp_path, name, used, folder):
    path = write(tmp_path / name / "agent-transcripts/s/s.jsonl", ASKED, reading_of("/etc/hosts"), reading_of(used))
    assert folder_of(path) == folder


def test_a_trusted_project_s_folder_is_noted(tmp_path):
    write(tmp_path / "p-q/.workspace-trusted", {"workspacePath": "/p/q"})
    assert folder_of(write(tmp_path / "p-q/agent-transcripts/s.jsonl", ASKED)) == "/p/q"


def test_how_a_turn_ended(read):
    endings = [{"type": "turn_ended", "status": status} for status in ("success", "aborted", "error")]
    assert [(note.flag, note.error) for note in read(ASKED, *endings).entries("note")] == [
        ("interrupted", False),
        ("", True),
    ]
