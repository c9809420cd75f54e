"""Plain API messages, and the two agents whose transcripts are made of them."""

import pytest

from cdbsh.core.events import About, Compacted, Usage
from tests.readers.reading import Reading, write


def said(role, content, **fields):
    return {"role": role, "content": content} | fields


def test_a_request_log_gives_each_message_once(read):
    history = [said("system", "be brief"), said("user", "go"), said("assistant", "ok"), said("user", "go")]

    def exchange(length):
        answer = {"id": str(length), "choices": [{"message": history[2]}], "usage": {"prompt_tokens": length}}
        return {"request": {"messages": history[:length]}, "response": answer}

    reading = read(exchange(2), exchange(4))
    assert reading.order() == ["note", "prompt", "Usage", "reply", "prompt", "Usage", "reply"]
    assert reading.first("be brief").tool == "system prompt"


def test_chained_requests_do_not_repeat_so_nothing_is_dropped(read):
    request = {"model": "m", "instructions": "be brief", "input": "go"}
    reading = read(request, request | {"previous_response_id": "r"})
    assert (reading.format, reading.order()) == ("openai-responses", ["note", "prompt", "prompt"])


def test_anthropic_blocks(read):
    picture = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    results = [{"type": "tool_result", "tool_use_id": "a"}, {"type": "tool_result", "tool_use_id": "b"}]
    results[1] |= {"content": [picture], "is_error": True}
    used = {"input_tokens": 5, "cache_read_input_tokens": 90}
    reading = read(
        said("user", [*results, {"type": "text", "text": "<system-reminder>r</system-reminder>go on"}]),
        said("assistant", [{"type": "compaction", "content": "so far"}], usage=used),
    )
    assert [(one.pictures, one.error) for one in reading.entries("result")] == [((), False), (("AAAA",), True)]
    assert (reading.texts("prompt"), reading.texts("summary")) == (["go on"], ["so far"])
    assert reading.of(Compacted) and reading.of(Usage)[0].input == 5


@pytest.mark.parametrize("arguments", ['{"a": ', '{"a":' * 700 + "1" + "}" * 700], ids=["torn", "deep"])
def test_an_old_function_call_with_broken_arguments(read, arguments):
    call = said("assistant", None, function_call={"name": "f", "arguments": arguments})
    reading = read([said("user", "go"), call, said("function", "ok", name="f")])
    assert reading.first(arguments).call_id == reading.first("ok").call_id == "f"


def test_mini_swe_tells_its_user_messages_apart(read):
    command = said("assistant", "```bash\nls\n```")
    messages = [
        *(said("user", "task"), said("assistant", command["content"] * 2), said("user", "One action, please.")),
        *(command, said("user", "It timed out."), command, said("user", "Interrupted by user: stop")),
        *(command, said("user", "the diff")),
    ]
    reading = read({"trajectory_format": "mini-swe-agent-1", "info": {"submission": "the diff"}, "messages": messages})
    results = [(bool(result.call_id), result.error, result.unseen) for result in reading.entries("result")]
    assert results == [(False, True, False), (True, True, False), (True, False, True)]
    assert reading.texts("prompt") == ["task", "stop"]


def test_cursor_unwraps_prompts_and_finds_subagents(tmp_path):
    def asked(text):
        return {"role": "user", "message": {"content": [{"type": "text", "text": text}]}}

    write(tmp_path / "s/subagents/child.jsonl", asked("task"))
    reading = Reading(write(tmp_path / "s/s.jsonl", asked("<files>a</files>\n<user_query>\ngo\n</user_query>")))
    assert [(prompt.text, prompt.thread) for prompt in reading.entries("prompt")] == [("go", "main"), ("task", "child")]
    assert reading.texts("note") == ["<files>a</files>"]


@pytest.mark.parametrize(
    ("asked", "used", "seconds"),
    [
        ({}, {"input_tokens_details": {"cache_write_tokens": 0}}, 1800),
        ({"prompt_cache_options": {"ttl": "12h"}}, {"input_tokens_details": {"cache_write_tokens": 9}}, 43_200),
        ({"prompt_cache_retention": "24h"}, {}, 86_400),
        ({}, {"cache_creation": {"ephemeral_1h_input_tokens": 9}}, 3600),
        ({}, {}, 0),
    ],
)
def test_the_caches_lifetime(read, asked, used, seconds):
    response = said("assistant", "ok", usage={"input_tokens": 50} | used)
    (usage,) = read({"request": {"messages": [said("user", "go")]} | asked, "response": response}).of(Usage)
    assert usage.cache_seconds == seconds


def mini_run(*messages, **fields):
    return {"trajectory_format": "mini-swe-agent-1.1", "messages": [said("user", "task"), *messages]} | fields


def test_a_mini_swe_run_keeps_its_id_as_it_grows_and_shares_it_with_no_other(read):
    first, second = (said("assistant", "Thinking.", extra={"timestamp": time}) for time in (1, 2))
    runs = [mini_run(first), mini_run(first, said("user", "more")), mini_run(second)]
    short, grown, other = (read(run).of(About)[0].id for run in runs)
    assert short == grown != other


def test_mini_swe_gives_the_words_of_a_refusal_and_the_cost(read):
    refusal = "Commands not executed. The user rejected your commands with the following message: use ls"
    extra = {"cost": 0.25, "response": {"usage": {"prompt_tokens": 5}}}
    reading = read(mini_run(said("assistant", "```bash\nrm a\n```", extra=extra), said("user", refusal)))
    assert (reading.first(refusal).flag, reading.texts("prompt")) == ("rejected", ["task", "use ls"])
    assert reading.of(Usage)[0].usd == 0.25


@pytest.mark.parametrize(
    ("output", "error"),
    [("Ran into [Errno 2] No such file", True), ("ERROR:\nInvalid `path` parameter: a", True), ("ERROR: a log", False)],
)
def test_an_editor_fails_in_words(read, output, error):
    call = {"id": "c", "function": {"name": "str_replace_editor", "arguments": {"command": "view", "path": "a"}}}
    reading = read(said("assistant", "", tool_calls=[call]), said("tool", output, tool_call_id="c"))
    assert reading.first(output).error == error
