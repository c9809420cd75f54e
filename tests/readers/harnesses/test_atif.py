import pytest

from cdbsh.core.events import About, Compacted, Spawn, Usage
from tests.readers.reading import Reading, write


def trajectory(*steps, **fields):
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "a"}, "steps": list(steps)} | fields


def step(source, message, *results, **fields):
    return {"source": source, "message": message, "observation": {"results": list(results)}} | fields


def picture(path):
    return {"type": "image", "source": {"media_type": "image/png", "path": path}}


def test_a_result_that_names_no_call_takes_the_next_free_one(read):
    calls = [{"tool_call_id": name, "function_name": "f", "arguments": {}} for name in "ab"]
    results = {"content": "1"}, {"content": "2", "source_call_id": "a"}, {"content": "3"}
    reading = read(trajectory(step("agent", "", *results, tool_calls=calls)))
    assert [result.call_id for result in reading.entries("result")] == ["b", "a", ""]


def test_a_continuation_follows_one_compaction_and_repeats_nothing(read, tmp_path):
    copies = [step("user", text, is_copied_context=True) for text in ("task", "handover")]
    write(tmp_path / "next.json", trajectory(*copies, step("agent", "on"), continued_trajectory_ref="main.jsonl"))
    managed = step("system", "", extra={"context_management": {"type": "compaction"}})
    worked = step("agent", "", metrics={"prompt_tokens": 90})
    reading = read(trajectory(step("user", "task"), worked, managed, continued_trajectory_ref="next.json"))
    assert [reading.texts(kind) for kind in ("prompt", "summary", "reply")] == [["task"], ["handover"], ["on"]]
    assert reading.of(Compacted) == [Compacted(trigger="compaction", tokens_before=90)]


def test_subagents_are_in_files_or_embedded(read, tmp_path):
    write(tmp_path / "filed.json", trajectory(step("agent", "one")))
    references = {"subagent_trajectory_ref": [{"trajectory_path": "filed.json"}, {"trajectory_id": "inner"}]}
    embedded = [trajectory(step("agent", "two"), trajectory_id="inner")]
    reading = read(trajectory(step("agent", "", references), subagent_trajectories=embedded))
    assert [reply.thread for reply in reading.entries("reply")] == ["filed", "inner"]
    assert len(reading.of(Spawn)) == 2 and not reading.entries("result")


def test_no_path_leads_out_of_the_folder(tmp_path):
    outside = str(write(tmp_path / "outside.json", trajectory(step("user", "private"))))
    reference = {"subagent_trajectory_ref": [{"trajectory_path": outside}]}
    looked = step("user", [picture("in.png"), picture("../outside.json")], reference)
    main = write(tmp_path / "run/main.json", trajectory(looked, continued_trajectory_ref="../outside.json"))
    (main.parent / "in.png").write_bytes(b"\0\0\0")
    reading = Reading(main)
    assert [prompt.pictures for prompt in reading.entries("prompt")] == [("AAAA",)]
    assert set(reading.transcript.sources) == {"main.json", "in.png"}


def test_claude_codes_subagents_failures_and_folder(read):
    calls = [{"tool_call_id": "t", "function_name": "Agent", "arguments": {"prompt": "Count"}}]
    marks = {"tool_result_is_error": True, "tool_result_metadata": {"raw_tool_result": {"content": "No"}}}
    reading = read(
        trajectory(
            step("agent", "", {"content": "No\n\n[stdout]\nNo", "extra": marks}, tool_calls=calls),
            step("user", "Count", extra={"is_sidechain": True, "agent_id": "a1"}),
            agent={"extra": {"cwds": ["/app/src", "/app"], "git_branches": ["fix"]}},
        )
    )
    assert [(result.text, result.error) for result in reading.entries("result")] == [("No", True)]
    assert (reading.of(Spawn), reading.first("Count").thread) == ([Spawn("a1", "t")], "a1")
    assert reading.of(About) == [About(cwd="/app", branch="fix")]


@pytest.mark.parametrize("marks", [{"is_error": True}, {"success": False}, {"status": "error"}, {"exit_code": 2}])
def test_each_converters_mark_of_failure(read, marks):
    assert read(trajectory(step("agent", "", {"content": "No", "extra": marks}))).first("No").error


def test_recorded_dollars_and_cache_writes(read):
    metrics = {"prompt_tokens": 100, "cost_usd": 0.5, "extra": {"cache_write_tokens": 60}}
    (usage,) = read(trajectory(step("agent", "Yes", metrics=metrics))).of(Usage)
    assert (usage.input, usage.cache_write, usage.usd) == (40, 60, 0.5)


def test_harbors_own_line_marks_a_failure_and_is_not_the_result(read):
    assert read(trajectory(step("agent", "", {"content": "No\n\n[error] tool reported failure"}))).first("No").error


def test_claude_codes_harness_is_not_the_person(read):
    steps = step("user", "Go"), step("user", "<task-notification>Done</task-notification>")
    assert read(trajectory(*steps, agent={"name": "claude-code"})).texts("prompt") == ["Go"]
