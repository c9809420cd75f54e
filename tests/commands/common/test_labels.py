import pytest

from tests.sessions import Transcript


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("curl -sSL -H 'Accept: application/json' https://example.com/a | jq .", "curl https://example.com/a …"),
        (
            "curl -H 'Accept: application/json' -X DELETE https://example.com/a",
            "curl -X DELETE https://example.com/a …",
        ),
        ("git stash && pytest -q | tail -5; echo ---; git stash pop", "git stash; pytest -q; git stash pop"),
        ("git status 2>&1", "git status"),
        ("cd src && rg -n 'one|two' .", 'rg -n "one|two" .'),
        ("env GOCACHE=/tmp/go-build GOFLAGS=-mod=mod go test ./...", "go test ./..."),
        ("SCRATCH=/tmp/trial-of-the-importer\nsleep 30\nmake rows", "make rows"),
        ("cat > /tmp/a.py <<'EOF'\nprint(1)\nEOF\npython /tmp/a.py", "python /tmp/a.py"),
        ("cat > a.py <<'EOF'\nprint(1)\nEOF\nls", "cat > a.py"),
    ],
)
@pytest.mark.parametrize("line", ["bt", "list", "why 1", "errors"])
def test_a_command_goes_by_the_part_that_matters(attach, line, command, shown):
    session = Transcript()
    session.run(command, "no", error=True)
    assert any(row.endswith(f" {shown}") for row in attach(session).screen(line).splitlines())


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("cd /home/dev/app && make", "make"),
        ('cd "/home/dev/app/" && make', "make"),
        ("cd ~/app && make", "make"),
        ("cd /home/dev/app/web && make", "cd web && make"),
        ("cd /home/dev/apple && make", "cd /home/dev/apple && make"),
    ],
)
def test_only_a_cd_to_the_sessions_own_folder_leaves_a_label(attach, command, label):
    session = Transcript(cwd="/home/dev/app")
    session.run(command)
    assert attach(session).ask("bt")["pages"][1]["label"] == label


def test_bt_leaves_out_notes_that_the_model_never_saw_unless_asked(attach):
    session = Transcript()
    for process in (1, 2):
        printed = {"type": "hook_success", "hookEvent": "PreToolUse", "content": "", "stderr": f"node {process} is old"}
        session.add("attachment", attachment=printed)
    debugger = attach(session)
    assert "is old" not in debugger.screen("bt")
    assert "Not shown: 2 repeated or unseen notes." in debugger.screen("bt")
    assert debugger.screen("bt --kind note").count("is old") == 2
    assert "Make the importer" in debugger.screen("bt 1")


@pytest.mark.parametrize("line", ["files", "diff --stat"])
def test_a_long_path_keeps_its_end_and_takes_the_room_there_is(attach, line):
    session, path = Transcript(), "packages/" * 9 + "importer.py"
    session.write(f"/srv/app/{path}", "pass\n")
    debugger = attach(session)
    [narrow] = [row for row in debugger.screen(line).splitlines() if "packages/importer.py" in row]
    assert narrow.startswith("…")
    assert len(narrow) <= 80
    assert path in debugger.screen(line, 160)
