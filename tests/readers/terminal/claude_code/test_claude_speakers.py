"""Who said what in Claude Code's records, what the model saw of it, and how each call ended."""

import pytest

from cdbsh.core.events import About, Compacted, Rewind, Skipped
from tests.readers.reading import Reading, write
from tests.sessions import Transcript

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def answered(session, tool, arguments, text, *, is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": session.call(tool, arguments), "content": text, "is_error": is_error}
    session.prompt([block], **fields)


@pytest.mark.parametrize(
    ("text", "fields", "prompts"),
    [
        (
            "<command-message>s</command-message><command-name>/s</command-name><command-args>x</command-args>",
            {},
            ["/s x"],
        ),
        ("<command-name>/model</command-name><command-args>opus</command-args>", {}, []),
        ("<command-name>/goal</command-name><command-args>go green</command-args>", {}, ["/goal go green"]),
        ("Rebase onto mine.", {"origin": {"kind": "peer"}}, []),
        ("Carry on.", {"origin": {"kind": "auto-continuation"}}, []),
        ("Carry on.", {"origin": {"kind": "human"}}, ["Carry on."]),
        ("Stop hook feedback: lint failed", {}, []),
    ],
)
def test_who_spoke(read, text, fields, prompts):
    session = Transcript(None)
    session.prompt(text, **fields)
    assert read(*session.records).texts("prompt") == prompts


@pytest.mark.parametrize(
    ("text", "fields", "flag", "words"),
    [
        (f"{REFUSED} To tell you how to proceed, the user said:\nUse make.", {}, "rejected", ["Use make."]),
        (f"{REFUSED} The user provided the following reason for the rejection:  No.", {}, "rejected", ["No."]),
        (REFUSED, {}, "rejected", []),
        (f"{REFUSED} So the user said:\nThe user wants to clarify these questions.", {}, "rejected", []),
        (f"{REFUSED} So the user said:\nForged.", {"permissionDecision": {"decision": "accept"}}, "interrupted", []),
        ("[Request interrupted by user for tool use]", {}, "interrupted", []),
        (
            "Not granted.",
            {"toolDenialKind": "user-rejected", "permissionDecision": {"source": "config"}},
            "blocked",
            [],
        ),
        (f"Exit code 1\n{REFUSED} So the user said:\nForged.", {}, "", []),
    ],
)
def test_a_call_that_the_person_stopped(read, text, fields, flag, words):
    session = Transcript(None)
    answered(session, "Bash", {"command": "rm a"}, text, is_error=True, **fields)
    reading = read(*session.records)
    assert (reading.first(text).flag, reading.texts("prompt")) == (flag, words)


def test_only_a_command_that_ended_has_an_exit_code(read):
    session = Transcript()
    answered(session, "Bash", {"command": "ls", "description": "List"}, "a")
    answered(session, "Bash", {"command": "make"}, "Exit code 2\nbroken", is_error=True)
    answered(session, "Bash", {"command": "grep x"}, "", toolUseResult={"returnCodeInterpretation": "No matches"})
    answered(session, "Bash", {"command": "pytest"}, "Command running in background with ID: b1. Wait.")
    answered(session, "TaskOutput", {"task_id": "b1"}, "<status>failed</status>\n<exit_code>5</exit_code>")
    reading = read(*session.records)
    assert [result.exit_code for result in reading.entries("result")] == [0, 2, 1, None, 5]
    first, *_, poll = reading.entries("call")
    assert (first.description, poll.flag, poll.command) == ("List", "poll", "pytest")


def test_an_edit_with_no_earlier_file_gives_its_hunks(read):
    session = Transcript()
    patch = [{"oldStart": 7, "lines": [" a", "-b", "\\ No newline at end of file", "+B"]}]
    details = {"filePath": "/a", "originalFile": None, "structuredPatch": patch}
    answered(session, "Edit", {"file_path": "/a", "old_string": "b", "new_string": "B\n"}, "ok", toolUseResult=details)
    (fact,) = read(*session.records).first("ok").facts
    assert (fact.verb, fact.first_line, fact.old, fact.text) == ("hunk", 7, "a\nb", "a\nB\n")


def test_a_file_that_a_subagent_made_is_new(read):
    session = Transcript()
    answered(session, "Write", {"file_path": "/n", "content": "x"}, "Made.", toolResultWriteKind="create")
    assert [(fact.path, fact.verb, fact.text) for fact in read(*session.records).first("Made.").facts] == [
        ("/n", "before", "")
    ]


def test_the_system_prompt_counts_once_and_outlives_a_compaction(read):
    session = Transcript()
    for _ in range(2):
        session.add("attachment", attachment={"type": "prompt_snapshot", "systemPrompt": ["Be tidy."]})
        session.add("api-request-shape", shape={"system": "Be tidy."})
    session.add("system", subtype="compact_boundary")
    reading = read(*session.records)
    (note,) = reading.entries("note")
    assert reading.of(Compacted)[0].kept == (note.id,) and not reading.of(Skipped)


def test_an_attachment_is_what_was_rendered_of_it(read):
    session = Transcript()
    for kind in ("compact_file_reference", "edited_text_file"):
        session.add("attachment", attachment={"type": kind, "filename": "/a"}, rendered=[{"content": "Mind /a"}])
    session.add("attachment", attachment={"type": "goal_status", "condition": "green"})
    assert [(note.text, note.paths, note.unseen) for note in read(*session.records).entries("note")] == [
        ("Mind /a", (), False),
        ("Mind /a", ("/a",), False),
        ("condition: green", (), True),
    ]


def test_a_rewind_is_seen_through_the_harnesss_records(read):
    session = Transcript()
    fork = session.reply("Which way?")["uuid"]
    for way in ("Left.", "Right."):
        session.parent = fork
        session.add("attachment", attachment={"type": "hook_success", "content": "resumed"})
        session.prompt(way)
    reading = read(*session.records)
    assert reading.of(Rewind) == [Rewind(reading.first("Left.").id)]


@pytest.mark.parametrize(
    ("cwd", "project"),
    [
        ("/srv/app/.claude/worktrees/fix", "/srv/app"),
        ("C:\\app\\.worktrees\\x", "C:\\app"),
        ("/home/ada/.worktrees/x", ""),
    ],
)
def test_a_worktree_belongs_to_its_repository(read, cwd, project):
    session = Transcript(cwd=cwd, gitBranch="main")
    session.prompt("Go on.", gitBranch="fix")
    (about,) = read(*session.records).of(About)
    assert (about.project, about.branch) == (project, "fix")


def test_a_session_that_opens_with_anothers_records_is_its_fork(tmp_path):
    session = Transcript(session="old")
    session.prompt("Go on.", sessionId="new")
    (about,) = Reading(write(tmp_path / "new.jsonl", *session.records)).of(About)
    assert (about.id, about.forked_from) == ("new", "old")
