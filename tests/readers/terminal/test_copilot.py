import pytest

from cdbsh.core.events import About, Compacted, Rewind, Skipped, Spawn, Usage
from cdbsh.core.pages import FileFact
from tests.readers.reading import Reading, write


def event(kind, **data):
    return {"type": kind, "data": data, "id": kind}


START = event("session.start", sessionId="s")


def test_a_failure_has_no_result_but_a_message(read):
    failed = event("tool.execution_complete", toolCallId="c", success=False, error={"message": "no such path"})
    assert read(START, failed).first("no such path").error


def test_subagents_are_told_apart_by_either_mark(read):
    reading = read(
        START,
        event("subagent.started", toolCallId="t") | {"agentId": "a"},
        event("assistant.message", content="inner") | {"agentId": "a"},
        event("tool.execution_start", toolCallId="c", toolName="grep", parentToolCallId="t"),
        event("tool.execution_complete", toolCallId="c", result={"content": "found"}),
        event("assistant.message", content="outer"),
    )
    assert [reading.first(text).thread for text in ("inner", "found", "outer")] == ["t", "t", "main"]
    assert reading.of(Spawn) == [Spawn("t", "t")]


def test_a_shared_picture_is_on_the_result_that_shows_it(read):
    shown = {"content": "look", "binaryResultsForLlm": [{"assetId": "p", "mimeType": "image/png"}]}
    asset = event("session.binary_asset", assetId="p", data="AAAA")
    reading = read(START, asset, event("tool.execution_complete", toolCallId="c", result=shown))
    assert reading.first("look").pictures == ("AAAA",)


def test_session_events(read):
    reading = read(
        *(START, event("user.message", content="a"), event("hook.start"), event("session.novelty")),
        event("session.compaction_complete", success=False),
        event("session.compaction_complete", success=True, preCompactionTokens=900, summaryContent="so far"),
        event("session.snapshot_rewind", upToEventId="user.message"),
    )
    assert reading.of(Compacted) == [Compacted(tokens_before=900, kept=(reading.first("a").id,))]
    assert reading.texts("summary") == ["so far"]
    assert (reading.of(Rewind), reading.of(Skipped)) == ([Rewind(reading.first("a").id)], [Skipped("session.novelty")])


def shutdown(since, tokens_in, tokens_out):
    metrics = {"m": {"usage": {"inputTokens": tokens_in, "outputTokens": tokens_out, "cacheReadTokens": 10}}}
    return event("session.shutdown", sessionStartTime=since, modelMetrics=metrics) | {"id": f"{since} {tokens_in}"}


def spent(reading):
    return [(turn.model, turn.input, turn.output, turn.aside) for turn in {u.id: u for u in reading.of(Usage)}.values()]


@pytest.mark.parametrize("resumed", [shutdown(1, 160, 7), shutdown(2, 70, 2)], ids=["running on", "starting again"])
def test_totals_add_only_what_is_not_counted(read, resumed):
    reading = read(START, event("assistant.message", content="a", outputTokens=5), shutdown(1, 100, 5), resumed)
    assert spent(reading) == [("m", 0, 5, False), ("m", 90, 0, True), ("m", 60, 2, True)]
    assert "only as totals" in reading.of(About)[-1].caveat


def test_a_request_s_own_record_counts_once(read):
    used = {"model": "m", "inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 10}
    answer = event("assistant.message", content="a", outputTokens=5)
    reading = read(START, event("session.usage_record", usage=used), answer, shutdown(1, 100, 5))
    assert (spent(reading), reading.of(About)[-1].caveat) == ([("m", 90, 5, False)], "")


def test_who_spoke(read):
    refusal = {"kind": "denied-interactively-by-user", "feedback": "use make"}
    reading = read(
        *(START, event("user.message", content="fix it")),
        event("user.message", content="keep going", isAutopilotContinuation=True),
        event("user.message", content="from a peer", source="agent-1"),
        event("permission.completed", toolCallId="c", result=refusal),
        event("tool.execution_complete", toolCallId="c", success=False, error={"message": "denied"}),
        event("abort", reason="user_initiated"),
    )
    assert (reading.texts("prompt"), reading.first("denied").flag) == (["fix it", "use make"], "rejected")
    assert [note.flag for note in reading.entries("note")] == ["", "", "interrupted"]


def test_a_rules_refusal(read):
    denied = event("tool.execution_complete", toolCallId="c", success=False, error={"message": "no", "code": "denied"})
    assert read(START, denied).first("no").flag == "blocked"


def test_what_is_recorded_again_counts_once(read):
    systems = [event("system.message", content=text) for text in ("a\nb\n", "a\nb\n", "a\nc\n")]
    skill = event("skill.invoked", content="Steep.\n"), event("user.message", content="<Steep.>", source="skill-tea")
    assert read(START, *systems, *skill).texts("note") == ["a\nb\n", "c\n", "Steep.\n", "<>"]


def test_a_view_without_line_numbers(read):
    shown = {"content": "7. a list\n", "detailedContent": "@@ -1,2 +1,2 @@\n 7. a list\n \n"}
    call = event("tool.execution_start", toolCallId="c", toolName="view", arguments={"path": "/a"})
    reading = read(START, call, event("tool.execution_complete", toolCallId="c", result=shown))
    assert reading.first("7. a list\n").facts == (FileFact("/a", "read", first_line=1, total_lines=2),)


def test_a_poll_has_the_command_that_it_waits_for(read):
    reading = read(
        *(START, event("tool.execution_start", toolCallId="c", toolName="bash", arguments={"command": "make"})),
        event("tool.execution_complete", toolCallId="c", result={"content": "<command with shellId: 4 is running>"}),
        event("tool.execution_start", toolCallId="d", toolName="read_bash", arguments={"shellId": "4"}),
    )
    assert [(call.command, call.flag) for call in reading.entries("call")] == [("make", ""), ("make", "poll")]


@pytest.mark.parametrize(("name", "title"), [("Tea", "Tea"), ("'Tea: hot'", "Tea: hot"), ("|-\n  Tea\n  hot", "")])
def test_the_title_lies_beside_the_file(tmp_path, name, title):
    path = write(tmp_path / "s/events.jsonl", event("session.start", sessionId="s", context={"branch": "fix"}))
    path.with_name("workspace.yaml").write_text(f"client_name: cli\nname: {name}\nuser_named: true\n")
    first, last = Reading(path).of(About)
    assert (first.branch, last.title) == ("fix", title)
