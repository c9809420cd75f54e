import json

import pytest

from cdbsh.core.events import About, Compacted, Entry, Rewind, Skipped, Usage
from cdbsh.core.pages import FileFact
from tests.readers.reading import Reading
from tests.readers.terminal.codex.records import HEADER, PICTURE, REPLY, counted, event, item, line, reply, used, user


def test_a_result_is_what_the_model_saw_and_its_event_gives_the_exit_code(read):
    ended = event("exec_command_end", call_id="c", exit_code=1, aggregated_output="all of it")
    reading = read(HEADER, ended, item("function_call_output", call_id="c", output="some of it"))
    assert [(result.text, result.error) for result in reading.entries("result")] == [("some of it", True)]


@pytest.mark.parametrize("prose", ["apply_patch verification failed: no such lines", "aborted by user after 3s"])
def test_a_refusal_is_an_error(read, prose):
    assert read(HEADER, item("custom_tool_call_output", call_id="c", output=prose)).first(prose).error


def test_each_kind_of_call_and_output(read):
    reading = read(
        HEADER,
        item("web_search_call", action={"query": "tea"}),
        item("tool_search_call", call_id="t", arguments={"query": "mail"}),
        item("tool_search_output", call_id="t", tools=[{"name": "send"}]),
        item("custom_tool_call", call_id="x", name="exec", input='text(await tools.exec_command({cmd: "ls -l"}));'),
        item("custom_tool_call_output", call_id="x", output=[{"type": "input_text", "text": "a"}, PICTURE]),
    )
    calls = [(call.action, call.label) for call in reading.entries("call")]
    assert calls == [("fetch", "tea"), ("", "mail"), ("run", "ls -l")]
    assert [(one.text, one.pictures) for one in reading.entries("result")] == [("name: send", ()), ("a", ("AAAA",))]


def test_injected_text_is_not_a_prompt(read):
    reading = read(
        HEADER,
        item("message", role="developer", content="rules"),
        user("# AGENTS.md instructions for /p", "<environment_context>x</environment_context>"),
        user("<skill>s</skill><turn_aborted>t</turn_aborted>"),
        user("# Context from my IDE setup:\ntabs\n## My request for Codex:\nfix <skill> tags"),
    )
    sources = [note.tool for note in reading.entries("note")]
    assert sources == ["developer", "AGENTS.md", "environment_context", "skill", "turn_aborted", "editor"]
    assert reading.texts("prompt") == ["fix <skill> tags"]


def test_usage_counts_once_however_often_it_is_recorded(read):
    again = line("token_usage_record", usage=used(100))
    reading = read(
        *(HEADER, event("token_count", info=None), REPLY, counted(100, 100), again, counted(7, 100)),
        *(user("more"), REPLY, line("token_usage_record", usage=used(200)), counted(200, 300)),
    )
    assert reading.order() == ["About", "Usage", "reply", "prompt", "Usage", "reply"]
    assert [usage.input for usage in reading.of(Usage)] == [90, 190]


def test_a_compaction_keeps_prompts_and_does_not_repeat_them(read):
    compacted = line("compacted", message="", replacement_history=[user("look", PICTURE)["payload"]])
    reading = read(HEADER, user("old"), user("look", PICTURE), REPLY, counted(100, 100), compacted)
    assert reading.of(Compacted) == [Compacted(tokens_before=105, kept=(reading.first("look").id,))]
    assert [entry.pictures for entry in reading.of(Entry) if entry.pictures] == [("AAAA",)]
    assert not reading.entries("summary")


def test_a_rollback_counts_only_the_turns_that_stand(read):
    back = event("thread_rolled_back", num_turns=1)
    reading = read(HEADER, user("a"), user("b"), user("<turn_aborted>t</turn_aborted>"), back, back, back)
    assert reading.of(Rewind) == [Rewind(reading.first(text).id) for text in "ba"]


def test_a_fork_goes_by_its_first_header(read):
    fork = line("session_meta", id="fork", cwd="/f", forked_from_id="s", source={"subagent": {}})
    named = event("thread_name_updated", thread_id="s", thread_name="the parent's")
    assert read(fork, HEADER, named, user("a")).of(About) == [About("fork", "/f", forked_from="s")]


def test_a_deleted_file_has_a_pre_image(read):
    ended = event("patch_apply_end", call_id="c", success=True, changes={"/p/a": {"type": "delete", "content": "x"}})
    reading = read(HEADER, ended, item("custom_tool_call_output", call_id="c", output="ok"))
    assert reading.first("ok").facts == (FileFact("/p/a", "before", "x"),)


def test_records_that_run_together_and_unknown_ones(save):
    records = [HEADER, user("a"), line("novelty"), item("novel_item"), line("world_state")]
    reading = Reading(save("".join(map(json.dumps, records)).encode()))
    assert reading.texts("prompt") == ["a"]
    assert reading.of(Skipped) == [Skipped("novelty"), Skipped("novel_item")]


def marked(*blocks):
    message = user(*(text for _, text in blocks))
    kinds = {"content_item_kinds": [kind for kind, _ in blocks]}
    message["payload"]["internal_chat_message_metadata_passthrough"] = kinds
    return message


def developer(text):
    return item("message", role="developer", content=[{"type": "input_text", "text": text}])


def test_the_marks_of_a_message_outrank_its_wording(read):
    reading = read(HEADER, marked(("goals.continuation", "Go on."), ("user.text", "<skill>mine</skill>")))
    assert [(entry.kind, entry.tool) for entry in reading.of(Entry)] == [("note", "continuation"), ("prompt", "")]


def test_the_system_prompt_counts_once(read):
    header = line("session_meta", id="s", base_instructions={"text": "Be tidy."})
    tools = item("additional_tools", role="developer", tools=[{"name": "exec"}])
    reading = read(header, tools, developer("Be tidy."), user("a"))
    assert [note.tool for note in reading.entries("note")] == ["system prompt", "tools"]
    assert not reading.transcript.main.damaged


def test_the_header_gives_the_branch_and_the_project(read):
    header = line("session_meta", id="s", cwd="/p/.worktrees/w", git={"branch": "tea"})
    assert [(about.branch, about.project) for about in read(header, user("a")).of(About)] == [("tea", "/p")]


@pytest.mark.parametrize("before", [[], [event("error", message="over quota")]])
def test_a_failed_turn_is_one_error(read, before):
    reading = read(HEADER, user("a"), *before, event("task_complete", error={"message": "over quota"}))
    assert [(note.text, note.error) for note in reading.entries("note")] == [("over quota", True)]


@pytest.mark.parametrize("marker", [[], [user("<turn_aborted>x</turn_aborted>")], [developer("<turn_aborted>x")]])
def test_a_stopped_turn_is_flagged_once(read, marker):
    reading = read(HEADER, user("a"), *marker, event("turn_aborted", reason="interrupted"))
    assert [note.flag for note in reading.entries("note")] == ["interrupted"]


def test_responses_of_one_size_count_apart_if_their_ids_differ(read):
    first, second = (line("token_usage_record", usage=used(100), response_id=name, model="m") for name in "ab")
    reading = read(HEADER, REPLY, first, counted(100, 100), REPLY, second, counted(100, 200))
    assert [(usage.response_id, usage.model) for usage in reading.of(Usage)] == [("a", "m"), ("b", "m")]


def test_a_compaction_has_one_summary_and_adds_what_is_new(read):
    written = reply("So far") | {"metadata": {"compaction_output": True}}
    history = [record["payload"] for record in (developer("old"), user("Read: So far"), developer("new"))]
    reading = read(
        HEADER, developer("old"), written, line("compacted", message="Read: So far", replacement_history=history)
    )
    assert [entry.text for entry in reading.of(Entry)] == ["old", "Read: So far", "new"]
    assert reading.of(Compacted)[0].kept == (reading.first("old").id,)
