import pytest

from cdbsh.analysis.files.effects.suspects import ANY_FILE, names_changed
from cdbsh.analysis.shell.parsing import parse


def changed_by(command):
    return {name for invocation in parse(command).invocations for name in names_changed(invocation)}


@pytest.mark.parametrize(
    "command",
    [
        "cd src && grep -rn 'a > b; rm x' . | head -5",
        "sed -n '1,20p' app.py 2>&1",
        "env CI=1 timeout 60 go test ./...",
        "git -C repo log --oneline # then rm it",
        "git commit -F - <<'END'\nrm app.py\nEND",
        "npm run test:unit",
        'mysql -ushop -pword -e "select count(*) from accounts where a <> b"',
        "psql shop -c 'update accounts set tier = 1'",
        "docker ps && kubectl get pods && npm ls && tmux capture-pane -p",
    ],
)
def test_a_harmless_command_changes_nothing(command):
    assert changed_by(command) == set()


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("echo hi >> docs/notes.md", {"notes.md"}),
        ("rm -rf build/ old.py", {"build", "old.py"}),
        ("sed -i '' 's/a/b/' src/app.py", {"app.py"}),
        ("uv run black src tests", {"src", "tests"}),
        ("curl -sS -o page.html https://example.com", {"page.html"}),
        ("gofmt -w cmd/main.go && go vet ./...", {"main.go"}),
        ("cat > 'my file.txt' <<END\ngit reset\nEND\nls", {"my file.txt"}),
    ],
)
def test_a_writer_changes_what_it_names(command, names):
    assert changed_by(command) == names


@pytest.mark.parametrize(
    "command",
    [
        "git stash",
        "python migrate.py",
        "rm *.py",
        "gofmt -w .",
        "jest -u",
        "find . -delete",
        "ls | xargs rm",
        "make lint",
        "./rewrite.sh tests",
        "git checkout main",
        "psql -o rows.txt -c 'select 1'",
        "psql -c '\\copy accounts to rows.csv'",
        "mysql -e 'select 1 into outfile \"rows\"'",
    ],
)
def test_any_other_command_may_change_any_file(command):
    assert ANY_FILE in changed_by(command)
