import difflib
import random
import re
import shutil
import subprocess

import pytest

from tests.sessions import Transcript

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git_apply(patch, folder):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True)
    return {file.name: file.read_bytes().decode() for file in folder.iterdir()}


@needs_git
@pytest.mark.parametrize("seed", range(6))
def test_git_applies_the_whole_session(attach, tmp_path_factory, seed):
    chance, folder, session, expected = random.Random(seed), tmp_path_factory.mktemp("tree"), Transcript(), {}

    def text():
        return "".join(chance.choices(["a\n", "b\r\n", "\n", "-- x\n", "é\x0c", "@@ \n"], k=chance.randint(1, 30)))

    for name in ("plain.txt", "with space.txt", "naïve.txt"):
        before, expected[name] = text(), text()
        (folder / name).write_bytes(before.encode())
        session.edit(f"/srv/app/{name}", before, expected[name], before=before)
    expected |= {"new.txt": text(), "empty.txt": ""}
    for name in ("new.txt", "empty.txt"):
        session.write(f"/srv/app/{name}", expected[name])
    session.edit("/srv/app/unseen\n--- a.txt", "x", "y")
    session.write("/etc/outside.conf", "x\n")
    session.run("./tidy.sh")
    debugger = attach(session)
    assert git_apply(debugger.screen("diff"), folder) == expected
    assert [file["path"] for file in debugger.ask("diff")["left_out"]] == ["unseen\n--- a.txt", "/etc/outside.conf"]


def test_a_diff_between_two_pages(attach):
    session = Transcript()
    session.write("/srv/app/a.txt", "one\n")
    session.edit("/srv/app/a.txt", "one", "two")
    session.edit("/srv/app/a.txt", "two", "three")
    debugger = attach(session)
    assert debugger.screen("diff a.txt 2 4").splitlines()[-3:] == ["@@ -1 +1 @@", "-one", "+two"]
    assert debugger.screen("diff a.txt 4").splitlines()[-2:] == ["-two", "+three"]


def test_a_file_that_cannot_be_rebuilt_shows_its_edits(attach):
    session = Transcript()
    session.edit("/srv/app/a.txt", "one", "two")
    answer = attach(session).ask("diff a.txt")
    assert (answer["exact"], answer["patch"]) == (False, "@@ page 1: edit @@\n-one\n+two\n")


def test_a_session_with_no_edit_says_so(attach):
    assert attach(Transcript()).screen("diff") == "No change was recorded.\n"


def edit_with_hunks(session, path, before, after):
    """An edit of one line, recorded as newer agents do: its hunks, and no copy of the file."""
    old = next(line for line, other in zip(before, [*after, ""], strict=False) if line != other)
    start = before.index(old)
    new = after[start : start + len(after) - len(before) + 1]
    header, *lines = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    hunk = {"oldStart": int(re.match(r"@@ -(\d+)", header)[1]), "lines": lines}
    arguments = {"file_path": path, "old_string": f"{old}\n", "new_string": "".join(f"{line}\n" for line in new)}
    session.tool("Edit", arguments, "Updated", details={"filePath": path, "structuredPatch": [hunk]})


def as_text(lines):
    return "".join(f"{line}\n" for line in lines)


@needs_git
@pytest.mark.parametrize("seed", range(12))
def test_hunks_alone_add_up_to_the_true_patch(attach, tmp_path_factory, seed):
    chance, folder, session = random.Random(seed), tmp_path_factory.mktemp("tree"), Transcript()
    lines = [chance.choice([f"row {number};", f"row {number};", "}", ""]) for number in range(60)]
    (folder / "rows.txt").write_text(as_text(lines))
    is_disturbed = seed % 2 == 1
    for step in range(12):
        place = chance.choice([index for index, line in enumerate(lines) if line.endswith(";")])
        after = [*lines[:place], *(f"new {step}.{n};" for n in range(chance.randint(1, 4))), *lines[place + 1 :]]
        edit_with_hunks(session, "/srv/app/rows.txt", lines, after)
        lines = after
        if is_disturbed and chance.random() < 0.5:
            session.run("./does-nothing.sh")
    debugger = attach(session)
    assert git_apply(debugger.screen("diff"), folder) == {"rows.txt": as_text(lines)}
    assert debugger.ask("diff")["exact"] is not is_disturbed


@needs_git
def test_what_a_formatter_did_between_two_hunks_joins_the_patch(attach, tmp_path_factory):
    folder, session = tmp_path_factory.mktemp("tree"), Transcript()
    first = [f"row {number};" for number in range(40)]
    (folder / "rows.txt").write_text(as_text(first))
    edit_with_hunks(session, "/srv/app/rows.txt", first, [*first[:20], "call(a, b);", *first[21:]])
    session.run("prettier -w rows.txt")
    formatted = [*first[:20], "call(", "a, b);", *first[21:]]
    last = [*formatted[:22], "changed;", *formatted[23:]]
    edit_with_hunks(session, "/srv/app/rows.txt", formatted, last)
    debugger = attach(session)
    assert git_apply(debugger.screen("diff"), folder) == {"rows.txt": as_text(last)}
    assert "# Not confirmed: rows.txt: page 3 ran a command" in debugger.screen("diff")


@pytest.mark.parametrize("command", ["sed -i s/a/b/ src/*.py", "./codemod", "echo x > other.txt", "rm unseen.py"])
def test_a_patch_is_not_exact_if_a_command_may_have_changed_more(attach, command):
    session = Transcript()
    session.run("pytest -q > /dev/null && git status")
    assert attach(session).ask("diff")["exact"]
    session.run(command)
    answer = attach(session).ask("diff")
    assert (answer["exact"], answer["suspects"]) == (False, [3])


@pytest.mark.parametrize(
    "command", ["git checkout -- a.txt", "git restore .", "git reset --hard", "git checkout a.txt"]
)
def test_work_that_git_took_back_is_left_out(attach, command):
    session = Transcript()
    session.edit("/srv/app/a.txt", "one", "two", before="one\n")
    session.run("git commit -am two")
    session.edit("/srv/app/a.txt", "two", "three", before="two\n")
    session.write("/srv/app/untracked.txt", "stays\n")
    session.run(command)
    answer = attach(session).ask("diff")
    assert re.findall(r"(?m)^[-+]\w+", answer["patch"]) == ["-one", "+two", "+stays"]
    assert not answer["exact"]


@needs_git
def test_here_documents_moves_and_removals_are_followed(attach, tmp_path_factory):
    session = Transcript()
    session.write("/srv/app/tmp/scratch.py", "pass\n")
    session.write("/srv/app/a.txt", "one\n")
    session.run("cat >> a.txt <<'END'\n$two\nEND\nmv a.txt b.txt && rm -r tmp")
    session.run("cat > c.txt <<END\nthree\nEND")
    assert git_apply(attach(session).screen("diff"), tmp_path_factory.mktemp("tree")) == {
        "b.txt": "one\n$two\n",
        "c.txt": "three\n",
    }


def test_a_worktree_is_patched_as_its_repository(attach):
    session = Transcript()
    session.run("git worktree add -b fees ../elsewhere main")
    for path in (
        "/srv/elsewhere/a.txt",
        "/srv/app.worktrees/x/b.txt",
        "/srv/app.worktrees/y/b.txt",
        "/srv/other/c.txt",
    ):
        session.write(path, "new\n")
    answer = attach(session).ask("diff")
    assert [(file["path"], file["worktree"]) for file in answer["files"]] == [
        ("a.txt", "/srv/elsewhere"),
        ("b.txt", "/srv/app.worktrees/x"),
    ]
    assert [file["path"] for file in answer["left_out"]] == ["/srv/app.worktrees/y/b.txt", "/srv/other/c.txt"]


def test_stat_counts_lines(attach):
    session = Transcript()
    session.edit("/srv/app/a.txt", "one", "1\n2", before="one\nend\n")
    assert attach(session).screen("diff --stat").splitlines() == [
        "a.txt  +2  -1",
        "1 file changed, 2 lines added, 1 removed.",
    ]


def test_tabs_that_a_hunk_shows_as_spaces_are_put_back(attach):
    session, path = Transcript(), "/srv/app/a.ts"
    hunk = {"oldStart": 5, "lines": ["   if (x) {", "-    one();", "+    two();", "   }"]}
    arguments = {"file_path": path, "old_string": "\t\tone();", "new_string": "\t\ttwo();"}
    session.tool("Edit", arguments, "Updated", details={"filePath": path, "structuredPatch": [hunk]})
    assert attach(session).ask("diff")["patch"].endswith(" \tif (x) {\n-\t\tone();\n+\t\ttwo();\n \t}\n")


def test_indentation_that_only_a_hunk_shows_is_not_confirmed(attach):
    session = Transcript()
    edit_with_hunks(session, "/srv/app/a.ts", ["one;", "  two;"], ["1;", "  two;"])
    assert "may stand for tabs" in attach(session).ask("diff")["assumed"][0]["reason"]


def test_many_doubts_are_summed_up_so_that_the_patch_is_in_sight(attach):
    session = Transcript()
    for name in "abc":
        session.write(f"/srv/app/{name}.py", "pass\n")
        session.run(f"black {name}.py")
    debugger = attach(session)
    assert debugger.screen("diff").startswith("# As last edited: 3 files. `diff --stat` names them")
    assert "# As last edited: b.py: page 7 ran a command" in debugger.screen("diff b.py")


def test_a_file_that_was_read_is_not_taken_to_be_new(attach):
    session = Transcript()
    session.run("cat a.txt", "[truncated]")
    session.run("cat > a.txt <<'EOF'\nnew\nEOF")
    diff = attach(session).ask("diff")
    assert (diff["patch"], [file["path"] for file in diff["left_out"]]) == ("", ["a.txt"])


@pytest.mark.parametrize(("command", "removed"), [("sed -i s/one/two/ a.txt", "-one"), ("git pull", "-two")])
def test_a_change_starts_with_a_command_that_names_the_file(attach, command, removed):
    session = Transcript()
    session.run("cat a.txt", "one\n")
    session.run(command)
    session.edit("/srv/app/a.txt", "two", "three", before="two\n")
    assert attach(session).ask("diff")["patch"].splitlines()[-2:] == [removed, "+three"]


def test_a_patch_says_when_it_has_more_than_the_edits(attach):
    session = Transcript()
    session.edit("/srv/app/a.txt", "one", "1", before="one\ntwo\nthree\n")
    session.edit("/srv/app/b.txt", "one", "1", before="one\n")
    session.run("git checkout main")
    session.edit("/srv/app/a.txt", "two", "2", before="one\ntwo\n")
    debugger = attach(session)
    assert [file["path"] for file in debugger.ask("diff")["not_only_edits"]] == ["a.txt"]
    assert "# Not only edits: a.txt: by page 7 " in debugger.screen("diff")


def test_an_edit_with_no_result_is_not_taken_for_no_change(attach):
    session = Transcript()
    session.call("Write", {"file_path": "/srv/app/a.txt", "content": "one\n"})
    screen = attach(session).screen("diff")
    assert "Left out: a.txt: its edit has no recorded result; `x 1` shows it." in screen
    assert "No change" not in screen


@pytest.mark.parametrize("options", ["-i s/one/two/", "-i '' s/one/two/", "-i .bak -e s/one/two/ -e s/x/y/"])
def test_a_file_that_only_sed_changed_is_named_and_patched_once_seen_again(attach, options):
    session = Transcript()
    session.run("cat a.txt", "one\n")
    session.run(f"sed {options} a.txt")
    assert [file["path"] for file in attach(session).ask("diff")["left_out"]] == ["a.txt"]
    session.run("cat a.txt", "two\n")
    assert attach(session).ask("diff")["patch"].splitlines()[-2:] == ["-one", "+two"]


def test_a_range_has_the_edits_within_it(attach):
    session = Transcript()
    session.write("/srv/app/a.txt", "one\n")
    for old, new in (("one", "two"), ("two", "three"), ("three", "four")):
        session.edit("/srv/app/a.txt", old, new)
    assert attach(session).screen("diff a.txt 3-5").splitlines()[-2:] == ["-one", "+three"]


def test_a_line_that_claude_code_deletes_leaves_no_blank_line(attach):
    session = Transcript()
    session.edit("/srv/app/a.txt", "two", "", before="one\ntwo\nthree\n")
    assert attach(session).ask("diff")["patch"].endswith(" one\n-two\n three\n")


@pytest.mark.parametrize("command", ["cp template.txt a.txt", "git mv old.txt a.txt", "sort -o a.txt a.txt"])
def test_a_file_that_a_command_made_before_its_first_edit_is_not_confirmed(attach, command):
    session = Transcript()
    session.run(command)
    session.edit("/srv/app/a.txt", "one", "1", before="one\n")
    assert "before it was seen" in attach(session).ask("diff")["assumed"][0]["reason"]


def test_indentation_is_not_guessed_in_a_file_that_has_both_kinds(attach):
    session, path = Transcript(), "/srv/app/a.sh"
    hunk = {"oldStart": 1, "lines": ["     unseen", "-  one", "-  two", "+three", " end"]}
    arguments = {"file_path": path, "old_string": "\tone\n  two", "new_string": "three"}
    session.tool("Edit", arguments, "Updated", details={"filePath": path, "structuredPatch": [hunk]})
    debugger = attach(session)
    assert "unseen" not in debugger.ask("file a.sh")["text"]
    assert "may stand for tabs" in debugger.ask("diff")["assumed"][0]["reason"]
