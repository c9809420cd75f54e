from cdbsh.core.events import Compacted, Rewind, Skipped, Spawn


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
    assert (reading.of(Compacted), reading.texts("summary")) == ([Compacted(tokens_before=900)], ["so far"])
    assert (reading.of(Rewind), reading.of(Skipped)) == ([Rewind(reading.first("a").id)], [Skipped("session.novelty")])
