import random

import pytest

from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.shell.start import StartFolders
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.verdict import MASK
from tests.sessions import Transcript, fake_secret

APP = "/srv/app/src/app.py"


def edited_twice():
    """Pages: 1 reads, 3 and 5 edit."""
    session = Transcript()
    session.read(APP, "one\ntwo\nthree\n")
    session.edit(APP, "two", "2\n2.5")
    session.edit(APP, "three", "3")
    return session


def state(debugger, place):
    answer = debugger.ask(f"file {place}")
    return answer["certainty"], answer["text"]


def test_a_file_is_shown_as_it_was_after_each_step(attach):
    debugger = attach(edited_twice())
    assert state(debugger, "app.py@0") == state(debugger, "app.py@2") == ("exact", "one\ntwo\nthree\n")
    assert state(debugger, "app.py@3") == state(debugger, "src/app.py@4") == ("exact", "one\n2\n2.5\nthree\n")
    assert debugger.screen(f"file/r {APP}") == "one\n2\n2.5\n3\n"


def test_files_counts_only_calls_that_succeeded(attach):
    session = edited_twice()
    session.tool("Edit", {"file_path": APP, "old_string": "one", "new_string": "1"}, "refused", error=True)
    debugger = attach(session)
    assert debugger.ask("files")["files"] == [{"path": "src/app.py", "reads": [1], "edits": [3, 5]}]
    assert state(debugger, "app.py") == ("exact", "one\n2\n2.5\n3\n")


@pytest.mark.parametrize(
    ("command", "certainty"),
    [("pytest -q", "exact"), ("rm other.py", "exact"), ("black src", "unknown"), ("ls\n./tidy.sh", "unknown")],
)
def test_nothing_is_guessed_past_a_command_that_may_have_changed_the_file(attach, command, certainty):
    session = edited_twice()
    session.tool("Bash", {"command": command, "description": "Carry on"}, "")
    assert attach(session).ask("file app.py")["certainty"] == certainty


def test_an_unknown_file_is_shown_as_it_was_last_known(attach):
    session = edited_twice()
    session.run("git stash")
    debugger = attach(session)
    assert debugger.screen("file app.py").splitlines()[:3] == [
        "src/app.py at page 8: unknown. Page 7 ran a command that may have changed it.",
        "This is how it was last known, at page 6:",
        "    1  one",
    ]
    with pytest.raises(CdbshError, match="unknown at page 8"):
        debugger.ask("file/r app.py")


def test_a_silent_formatter_casts_doubt_on_files_of_the_same_kind(attach):
    session = Transcript()
    for name in ("a.py", "b.py", "c.md"):
        session.write(f"/srv/app/{name}", "x=1\n")
    session.edit("/srv/app/a.py", "1", "2", before="x = 1\n")
    debugger = attach(session)
    assert [state(debugger, place)[0] for place in ("b.py@4", "b.py", "c.md")] == ["exact", "unknown", "exact"]


def test_a_range_that_was_read_is_partial(attach):
    session = Transcript()
    shown = {"type": "text", "file": {"filePath": APP, "startLine": 40, "totalLines": 90}}
    session.tool("Read", {"file_path": APP}, "40\tforty\n41\tnext", details=shown)
    session.edit(APP, "next", "later")
    assert attach(session).screen("file app.py").splitlines() == [
        "src/app.py at page 4: partial. Only these lines were shown.",
        "   40  forty",
        "   41  later",
    ]


def test_windows_paths_work_with_either_slash(attach):
    session = Transcript(cwd="C:\\Work")
    session.write("c:\\work\\lib\\a.py", "first\n")
    session.write("C:\\Work\\test\\a.py", "second\n")
    debugger = attach(session)
    assert state(debugger, "lib\\a.py") == state(debugger, "C:/Work/lib/a.py") == ("exact", "first\n")
    with pytest.raises(CdbshError, match=r"could be lib/a\.py, test/a\.py"):
        debugger.ask("file a.py")


def test_blame_names_the_edit_behind_each_line(attach):
    session = edited_twice()
    assert attach(session).ask("blame app.py")["authors"] == [None, 3, 3, 5]
    session.run("./tidy.sh")
    session.edit(APP, "one", "1")
    session.read(APP, "# header\n1\n2\n2.5\n3\n")
    assert attach(session).ask("blame app.py")["authors"] == [None, 9, 3, 3, 5]
    assert attach(session).screen("blame app.py").splitlines()[1:3] == ["     -  1  # header", "     9  2  1"]


def test_a_file_with_a_credential_is_masked_and_not_exact(attach):
    session = edited_twice()
    session.edit("/srv/app/.env", "north", "south", before=f"REGION=north\nDB_PASSWORD={fake_secret()}\n")
    debugger = attach(session)
    assert state(debugger, ".env") == ("partial", f"REGION=south\nDB_PASSWORD={MASK}\n")
    assert state(debugger, "app.py")[0] == "exact"
    assert not debugger.ask("diff .env")["exact"]
    assert fake_secret() not in debugger.screen("diff") + debugger.screen("blame .env")
    with pytest.raises(SealedError):
        debugger.ask("file/r .env")


def test_a_credential_that_only_the_edits_together_make_is_masked(attach):
    session = Transcript()
    session.write("/srv/app/.env", "DB_PASSWORD=?\n")
    session.edit("/srv/app/.env", "?", fake_secret())
    assert state(attach(session), ".env") == ("partial", f"DB_PASSWORD={MASK}\n")


@pytest.mark.parametrize("seed", range(5))
def test_an_exact_file_is_the_true_one(attach, seed):
    chance, session, text = random.Random(seed), Transcript(), "line 0;\n"
    session.write(APP, text)
    truths = [text]
    for number in range(1, 30):
        old, roll = chance.choice(text.splitlines()), chance.random()
        after = text.replace(old, f"line {number};\n{old}")
        if roll < 0.2:
            session.read(APP, after := text)
        elif roll < 0.35:
            session.run(f"./script{number}")
        else:
            session.edit(APP, old, f"line {number};\n{old}", before=text if roll < 0.6 else None)
        truths.append(text := after)
    debugger = attach(session)
    answers = [state(debugger, f"app.py@{2 * step + 2}") for step in range(len(truths))]
    assert all(answer in (("exact", truth), ("unknown", None)) for answer, truth in zip(answers, truths, strict=True))
    assert sum(certainty == "exact" for certainty, _ in answers) > len(truths) / 2


def test_a_rewind_may_have_taken_the_files_back_too(attach):
    session = Transcript()
    session.reply("Ready.")
    fork = session.parent
    session.prompt("Write it.")
    session.write("/srv/app/a.py", "pass\n")
    session.parent = fork
    session.prompt("No, leave it.")
    answer = attach(session).ask("file a.py")
    assert (answer["certainty"], "follows a rewind" in answer["caveat"]) == ("unknown", True)


def test_the_first_and_the_last_known_version_need_no_page(attach):
    session = edited_twice()
    session.run("./tidy.sh")
    debugger = attach(session)
    assert state(debugger, "app.py@first") == ("exact", "one\ntwo\nthree\n")
    assert state(debugger, "app.py@last-known") == ("exact", "one\n2\n2.5\n3\n")
    assert debugger.ask("file app.py@last-known")["page"] == 6


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat > job.toml <<'END'\nn = $1\nEND", ("exact", "n = $1\n")),
        ("mkdir -p x && cd /srv/app && tee job.toml >/dev/null <<END\nn = 1\nEND", ("exact", "n = 1\n")),
        ("cat >> job.toml <<END\nn = 1\nEND", ("exact", "old\nn = 1\n")),
        ("rm job.toml", ("exact", "")),
        ("cat > job.toml <<END\nn = $1\nEND", ("unknown", None)),
        ("cat > job.toml <<END\nn = 1\nEND\n./tidy.sh", ("unknown", None)),
        ("test -f x || cat > job.toml <<END\nn = 1\nEND", ("unknown", None)),
        ("test -f x && rm job.toml; ls", ("unknown", None)),
        ("ssh host 'rm job.toml'", ("unknown", None)),
    ],
)
def test_a_command_is_followed_only_if_its_effect_is_sure(attach, command, expected):
    session = Transcript()
    session.write("/srv/app/job.toml", "old\n")
    session.run(command)
    assert state(attach(session), "job.toml") == expected


def test_a_relative_path_starts_where_the_shell_was_recorded_to_be(attach):
    session = Transcript()
    session.run("cd sub")
    session.common["cwd"] = "/srv/app/sub"
    session.run("cat > job.toml <<END\nnew\nEND")
    session.run("rm -r old")
    debugger = attach(session)
    assert state(debugger, "sub/job.toml") == ("exact", "new\n")
    assert debugger.ask("actions")["actions"][0]["targets"] == ["/srv/app/sub/old"]


def test_a_relative_path_is_not_trusted_in_a_call_that_was_sent_along_with_a_cd(attach):
    session = Transcript()
    session.write("/srv/app/job.toml", "old\n")
    calls = [session.call("Bash", {"command": line}) for line in ("cd sub", "cat > job.toml <<END\nnew\nEND")]
    for call in calls:
        session.result(call, "")
    assert state(attach(session), "job.toml") == ("unknown", None)


def test_nor_after_a_cd_if_no_folder_was_recorded(attach):
    session = Transcript()
    session.write("/srv/app/job.toml", "old\n")
    session.run("cd sub")
    session.run("cat > job.toml <<END\nnew\nEND")
    image = attach(session).image
    folders = StartFolders(image)
    calls = [page._replace(folder="") for page in image.pages if page.command]
    assert [folders.start_of(call, image.command(call)) for call in calls] == ["/srv/app", "$PWD"]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("cat a.py", "one\ntwo\n", ("exact", "one\ntwo\n")),
        ("sed -n '1,50p' a.py", "one\ntwo\n", ("exact", "one\ntwo\n")),
        ("sed -n '2,2p' a.py", "two\n", ("partial", f"{GAP}\ntwo\n{GAP}")),
        ("nl -ba a.py | sed -n '2,9p'", "     2\ttwo\n", ("partial", f"{GAP}\ntwo")),
        ("cat a.py", "one\n…90 tokens truncated…\nlast\n", ("unknown", None)),
        ("cat a.py", "<output>\none\n</output>\n", ("unknown", None)),
        ("nl -ba a.py | sed -n '2,9p'", "nl: a.py: No such file or directory\n", ("unknown", None)),
        ("cat a.py", "trimmed", ("unknown", None)),
    ],
)
def test_a_file_that_a_command_printed_is_known(attach, command, output, expected):
    session = Transcript()
    session.run(command, output)
    assert state(attach(session), "a.py") == expected


def test_a_note_that_only_mentions_a_file_casts_no_doubt(attach):
    session = edited_twice()
    session.add("attachment", attachment={"type": "compact_file_reference", "filename": APP})
    assert state(attach(session), "app.py")[0] == "exact"
    session.add("attachment", attachment={"type": "edited_text_file", "filename": APP, "snippet": "1\tuno"})
    assert state(attach(session), "app.py")[0] == "unknown"


def test_lines_that_a_moved_block_passes_are_not_blamed_on_the_move(attach):
    session = Transcript()
    session.write("/srv/app/a.txt", "a\nb\nc\nkept\nend\n")
    edits = [{"old_string": "a\nb\nc\n", "new_string": ""}, {"old_string": "end\n", "new_string": "a\nb\nc\nend\n"}]
    session.tool("MultiEdit", {"file_path": "/srv/app/a.txt", "edits": edits}, "Updated")
    blamed = attach(session).ask("blame a.txt")
    assert (blamed["text"].split()[0], blamed["authors"][0]) == ("kept", 1)


def test_a_command_that_ran_beside_a_formatter_does_not_show_the_file(attach):
    session = Transcript()
    formatter, look = (session.call("Bash", {"command": line}) for line in ("black a.py", "cat a.py"))
    session.result(formatter, "")
    session.result(look, "x=1\n")
    assert state(attach(session), "a.py") == ("unknown", None)


def test_a_command_in_the_background_is_suspected_again_when_it_is_waited_for(attach):
    session = Transcript()
    session.run("./migrate.sh", "Command running in background with ID: b1")
    session.read(APP, "one\n")
    session.tool("BashOutput", {"bash_id": "b1"}, "done")
    assert "waited for a command" in attach(session).ask("file app.py")["caveat"]


@pytest.mark.parametrize(("first", "certainty"), [("Agent", "unknown"), ("Glob", "exact")])
def test_an_unrecorded_subagent_may_work_on_until_it_is_heard_from(attach, first, certainty):
    session = Transcript()
    session.tool(first, {"prompt": "Tidy up."}, "Started.")
    session.read(APP, "one\n")
    session.tool("TaskOutput", {"task_id": "a1"}, "Tidied.")
    assert state(attach(session), "app.py")[0] == certainty


def test_a_file_that_is_moved_to_and_fro_keeps_its_text_and_its_authors(attach):
    session = Transcript()
    session.write("/srv/app/a.py", "one\n")
    for _ in range(3):
        session.run("mv a.py b.py")
        session.run("mv b.py a.py")
    blamed = attach(session).ask("blame a.py")
    assert (blamed["text"], blamed["authors"]) == ("one\n", [1])
