from cdbsh.core.events import About, Skipped, Usage

STARTED = {"type": "thread.started", "thread_id": "t"}
MAKE = {"id": "item_0", "type": "command_execution", "command": "/bin/bash -lc 'make test'"}


def completed(**item):
    return {"type": "item.completed", "item": item}


def test_steps_and_totals(read):
    reading = read(
        *(STARTED, {"type": "turn.started"}, {"type": "item.started", "item": MAKE}),
        completed(**MAKE, aggregated_output="no", exit_code=2, status="failed"),
        completed(id="item_1", type="file_change", changes=[{"path": "/p/a", "kind": "update"}], status="completed"),
        completed(id="item_2", type="mcp_tool_call", server="db", tool="ask", error={"message": "x"}, status="failed"),
        completed(id="item_3", type="agent_message", text="Done."),
        {"type": "turn.completed", "usage": {"input_tokens": 90, "cached_input_tokens": 40, "output_tokens": 7}},
    )
    assert (reading.format, reading.of(About)[0].id, reading.of(Skipped)) == ("codex", "t", [])
    calls = [(call.action, call.label) for call in reading.entries("call")]
    assert calls == [("run", "make test"), ("edit", "/p/a"), ("", "")]
    outcomes = [(result.error, result.exit_code) for result in reading.entries("result")]
    assert outcomes == [(True, 2), (False, None), (True, None)]
    assert [(usage.input, usage.cache_read, usage.aside) for usage in reading.of(Usage)] == [(50, 40, True)]


def test_a_failed_turn_is_one_error(read):
    failed = {"type": "turn.failed", "error": {"message": "over quota"}}
    assert read(STARTED, {"type": "error", "message": "over quota"}, failed).texts("note") == ["over quota"]
    assert read(STARTED, failed).texts("note") == ["over quota"]


def test_the_runs_in_one_log_keep_their_calls_apart(read):
    run = STARTED, completed(**MAKE, exit_code=0)
    assert len({call.call_id for call in read(*run, *run).entries("call")}) == 2
