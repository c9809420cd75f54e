import json
import sys

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from cdbsh.live.hooks import settings
from cdbsh.live.hooks.dialect import AGENTS, dialect_of
from cdbsh.live.hooks.entry import Hook

THEIRS = {"type": "command", "command": "notify-me"}


def settings_with(content, agent="claude"):
    file = dialect_of(agent).settings_file()
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    return file


@pytest.mark.parametrize("name", AGENTS)
def test_install_tests_itself_and_uninstall_leaves_nothing(cdbsh, scratch_home, name):
    done = cdbsh("install", name)
    assert done.returncode == 0 and "Self-test passed" in done.text and f"cdbsh run -- {name}" in done.text
    assert not settings.install(Hook(name))
    assert "are out of" in cdbsh("uninstall", name).text and "has no hooks" in cdbsh("uninstall", name).text
    assert [path.name for path in scratch_home.iterdir()] == ["state"]


def test_a_failed_self_test_is_an_error(cdbsh, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    assert (done := cdbsh("install", "codex")).returncode == 3 and "cdbsh uninstall codex" in done.error


@pytest.mark.parametrize(
    ("name", "content"), [("claude", b'{"disableAllHooks": true}'), ("gemini", b'{"hooksConfig": {"enabled": false}}')]
)
def test_hooks_that_are_switched_off_do_not_pass(cdbsh, name, content):
    settings_with(content, name)
    assert (done := cdbsh("install", name)).returncode == 3 and "turns them off" in done.error


@examples(max_examples=40)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "model": st.text(max_size=5),
            "hooks": st.dictionaries(
                st.sampled_from(["PostToolUse", "Stop", "SessionEnd"]),
                st.lists(st.sampled_from([{"hooks": [THEIRS]}, {"matcher": "Bash", "hooks": []}, "odd"]), max_size=2),
            ),
        },
    ),
    st.sampled_from([2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_uninstall_gives_back_the_same_bytes(theirs, indent, line_end):
    before = (json.dumps(theirs, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end).encode()
    file = settings_with(before)
    settings.install(Hook("claude"))
    settings.install(Hook("claude", page_out=5000))
    assert file.read_text().count("-m cdbsh hook claude --page-out 5000") == file.read_text().count("cdbsh hook") == 6
    settings.uninstall("claude")
    assert file.read_bytes() == before


def test_what_the_person_adds_later_stays():
    settings.install(Hook("claude"))
    file = dialect_of("claude").settings_file()
    changed = json.loads(file.read_text()) | {"model": "b"}
    changed["hooks"]["PostToolUse"][0]["hooks"].append(THEIRS)
    file.write_text(json.dumps(changed))
    (file.parent / "skills" / "mine").mkdir()
    settings.uninstall("claude")
    assert json.loads(file.read_text()) == {"hooks": {"PostToolUse": [{"hooks": [THEIRS]}]}, "model": "b"}
    assert [path.name for path in (file.parent / "skills").iterdir()] == ["mine"]


@pytest.mark.parametrize("content", [b'{"a": 1, // mine\n}', b"[]", b'{"hooks": []}', b'{"a": "\xff"}'])
@pytest.mark.parametrize("program", ["install", "uninstall"])
def test_a_file_that_cannot_be_parsed_is_untouched(cdbsh, content, program):
    file = settings_with(content)
    assert (done := cdbsh(program, "claude")).returncode == 1 and "was left as it is" in done.error
    assert file.read_bytes() == content and list(file.parent.iterdir()) == [file]


def test_a_link_and_its_permissions_stay_and_the_agents_variable_is_honoured(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (real := tmp_path / "dotfile.json").write_bytes(b'\xef\xbb\xbf{"description": "mine"}')
    real.chmod(0o640)
    (tmp_path / "hooks.json").symlink_to(real)
    settings.install(Hook("codex"))
    assert (tmp_path / "hooks.json").is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert list(json.loads(real.read_text())) == ["description", "hooks"]
