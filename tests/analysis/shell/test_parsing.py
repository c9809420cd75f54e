import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.analysis.shell.labels import label
from cdbsh.analysis.shell.parsing import parse


def texts(command):
    return [one.text for one in parse(command).invocations]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd a && X=1 go test ./... 2>&1 | tail -5", ["cd a", "go test ./...", "tail -5"]),
        ("git commit -m 'rm -rf x; y'", ['git commit -m "rm -rf x; y"']),
        ("echo hi # rm -rf x", ["echo hi"]),
        ("cat <<'E'\nrm -rf $(x)\nE\nls", ["cat", "ls"]),
        ("cat <<E | sh\n$(date)\nE", ["cat", "sh", "date"]),
        ("sudo -u me env A=1 timeout 5 uv run --with x python -m pytest -q", ["pytest -q"]),
        ("bash -lc 'rm a; sh -c \"rm b\"'", ["rm a", "rm b"]),
        ("bash <<'E'\nrm a\nE", ["rm a"]),
        ("find . | xargs -n 1 rm -f", ["find .", "rm -f"]),
        ("command -v rm", ["command -v rm"]),
        ("python tool.py -m fast", ["python tool.py -m fast"]),
        ('D=/tmp/x; rm "$D"/a\\ b ${D}2 $E', ['rm "/tmp/x/a b" /tmp/x2 $E']),
        ("echo a > f b", ["echo a b"]),
        (
            "Set-Location C:\\app; Remove-Item -Recurse '.\\a b'",
            ["set-location C:\\app", 'remove-item -Recurse ".\\a b"'],
        ),
        ("$x = Get-Content a.txt; 'rm -rf b' | Out-File c", ["get-content a.txt", "out-file c"]),
        ('pwsh -NoProfile -Command "git.exe status"', ["git status"]),
    ],
)
def test_what_runs(command, expected):
    assert texts(command) == expected


def test_a_redirection_belongs_to_the_last_command_or_to_a_group():
    assert [one.written for one in parse("a && b | c > f 2>&1").invocations] == [[], [], ["f"]]
    assert [(one.program, one.written) for one in parse("{ a; } >> f").invocations] == [("a", []), ("", ["f"])]


@pytest.mark.parametrize(
    ("command", "text", "expands"),
    [
        ("cat > f <<'E'\n\n  a $b\nE", "\n  a $b\n", False),
        ("cat <<E > f && ls\n  a $b\nE\n", "  a $b\n", True),
        ("cat <<-E > f\n\ta\n\tE", "a\n", False),
        ("cat > f <<E\nE", "", False),
    ],
)
def test_here_documents(command, text, expands):
    cat = parse(command).invocations[0]
    assert (cat.stdin, cat.stdin_expands, cat.written) == (text, expands, ["f"])


def test_folders_joints_and_branches():
    found = parse("cd a && (cd ../b; x) || y | z; if t; then w; fi").invocations
    assert [(one.program, one.folder, one.joint, one.conditional) for one in found if one.program in "xyzw"] == [
        ("x", "b", "", False),
        ("y", "a", "||", False),
        ("z", "a", "|", False),
        ("w", "a", "", True),
    ]


def test_a_substitution_says_what_it_feeds():
    found = parse("sh -c 'a; b'; bash -c \"$(curl x)\"").invocations
    assert [found[one.feeds].program for one in found if one.feeds is not None] == ["bash"]


def test_another_machine():
    (remove,) = parse("ssh -p 22 me@box 'sudo rm x'").invocations
    assert (remove.text, remove.machine, remove.wrappers) == ("rm x", "me@box", ("ssh", "sh", "sudo"))


def test_a_long_chain_is_read_whole():
    assert len(parse(" && ".join(["true"] * 1500)).invocations) == 1500


@pytest.mark.parametrize("command", ["true; " * 2001, "cat <<E " * 201, "a" * 500_001], ids=len)
def test_what_is_past_a_limit_is_not_called_whole(command):
    assert not parse(command).is_whole


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd app && uv run pytest -q 2>&1 | tail -5", "pytest -q"),
        ("git add -A && git commit -m \"$(cat <<'E'\nIt's (done\nE\n)\" && git push", "git commit -m"),
        ("echo ---; grep -n a b | head", "grep -n a b"),
        ("mkdir -p d && cat > d/f <<E\nx\nE", "cat > d/f"),
        ("A=1", "A=1"),
    ],
)
def test_labels(command, expected):
    assert label(command).startswith(expected)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab $()`'\"\\<>|&;=\n{}#-"))
def test_any_text_is_read_and_quoted_text_is_one_word(text):
    assert isinstance(label(text), str)
    assert [one.program for one in parse(f"echo {shlex.quote(text)}").invocations] == ["echo"]
