import json
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.gates.chain import Chain
from cdbsh.live.admission import Admission
from cdbsh.live.budget import holding
from cdbsh.live.budget.cutter import Cutter
from cdbsh.live.gateway.wire.dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES
from cdbsh.live.gateway.wire.view import RequestView

BUDGET = 4000
GATE = Chain()


def log(step, lines=40):
    return "".join(f"step {step}, line {line}: nothing of note, café\n" for line in range(lines))


def anthropic_step(step, result):
    thinking = {"type": "thinking", "thinking": f"thought {step}", "signature": "signed"}
    call = {"type": "tool_use", "id": f"t{step}", "name": "Bash", "input": {"command": f"make {step}"}}
    answer = {"type": "tool_result", "tool_use_id": f"t{step}", "content": result}
    return [{"role": "assistant", "content": [thinking, call]}, {"role": "user", "content": [answer]}]


def responses_step(step, result):
    return [
        {"type": "reasoning", "encrypted_content": f"thought {step}"},
        {"type": "function_call", "call_id": f"t{step}", "name": "shell", "arguments": json.dumps({"cmd": "make"})},
        {"type": "function_call_output", "call_id": f"t{step}", "output": result},
    ]


def chat_step(step, result):
    call = {"id": f"t{step}", "type": "function", "function": {"name": "shell", "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"t{step}", "content": result},
    ]


def gemini_step(step, result):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": "shell", "args": {"n": step}}, "thoughtSignature": "s"}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "shell", "response": {"output": result}}}]},
    ]


STEPS = {ANTHROPIC: anthropic_step, RESPONSES: responses_step, CHAT: chat_step, GEMINI: gemini_step}


def said(text, dialect=ANTHROPIC):
    return {"role": "user", "parts": [{"text": text}]} if dialect is GEMINI else {"role": "user", "content": text}


def history(steps, dialect=ANTHROPIC):
    messages = [said("Fix the build.", dialect)]
    for step in range(steps):
        messages += STEPS[dialect](step, log(step))
        if step % 10 == 5:
            messages.append(said(f"Mind rule {step}.", dialect))
    return messages


def request(messages, dialect=ANTHROPIC, **members):
    system = {dialect.system[0]: "Be careful."} if dialect.system else {}
    return RequestView(dialect, json.dumps({dialect.messages: messages, **system, **members}).encode())


def texts(view, kind):
    return [item.text for item in view.items if item.kind == kind]


def pairs_are_whole(view):
    calls, results = ([item.call_id for item in view.items if item.kind == kind] for kind in ("call", "result"))
    return calls == results


@pytest.fixture
def cutter(tmp_path):
    """Each call is a restart."""
    return lambda tokens=BUDGET, **options: Cutter(tokens, tmp_path / "thread", "s1", GATE, **options)


def test_a_request_under_the_budget_is_untouched(cutter):
    view = request(history(3))
    assert cutter().cut(view) == (view.body, "under")
    assert not holding.is_holding("s1")


@pytest.mark.parametrize("dialect", STEPS, ids=lambda dialect: dialect.name)
def test_cuts_are_rare_and_repeated_exactly_across_restarts(cutter, dialect):
    turns = []
    for steps in range(1, 40):
        view = request(history(steps, dialect), dialect)
        body, outcome = cutter().cut(view)
        sent = view.of(body)
        assert len(body) <= 4 * BUDGET
        assert pairs_are_whole(sent)
        assert all(texts(sent, kind) == texts(view, kind) for kind in ("system", "prompt"))
        assert texts(sent, "result")[-1] == log(steps - 1)
        assert cutter().cut(view).body == cutter().held(view) == body
        turns.append((outcome, [item.digest for item in sent.items]))
    outcomes = [outcome for outcome, _ in turns]
    assert set(outcomes) == {"under", "cut", "held"}
    assert outcomes.count("cut") <= 9
    assert all(now[: len(before)] == before for (_, before), (outcome, now) in pairwise(turns) if outcome != "cut")


def test_all_that_went_can_be_fetched(cutter):
    view = request(history(120))
    sent = "\n".join(texts(view.of(cutter().cut(view).body), "result"))

    def fetched(text):
        return "".join(Admission(GATE).fetch(one).decode() for one in re.findall(r"gate --fetch (\w+)", text))

    assert "steps before and after this one were left out" in sent
    within_reach = sent + fetched(sent) + fetched(fetched(sent))
    assert all(log(step) in within_reach for step in range(120))


def test_signed_thinking_goes_with_a_cut_and_later_thinking_stays(cutter):
    first = request(history(20))
    assert b"thought" not in cutter().cut(first).body
    body, outcome = cutter().cut(request(history(21)))
    assert (outcome, re.findall(rb"thought \d+", body)) == ("held", [b"thought 20"])


def test_unsigned_reasoning_stays_with_its_call(cutter):
    view = request(history(100, RESPONSES), RESPONSES)
    body = cutter().cut(view).body
    calls = [item.call_id[1:].encode() for item in view.of(body).items if item.kind == "call"]
    assert re.findall(rb"thought (\d+)", body) == calls
    assert 0 < len(calls) < 100


def test_a_cut_holds_when_the_agent_takes_out_its_own_thinking(cutter):
    body = cutter().cut(request(history(20))).body
    messages = history(20)
    for message in messages:
        if message["role"] == "assistant":
            del message["content"][0]
    assert cutter().cut(request(messages)) == (body, "held")


def test_a_side_request_or_a_rewind_loses_no_cut(cutter):
    live = cutter()
    early, late = (live.cut(request(history(steps))).body for steps in (12, 30))
    assert live.cut(request([said("Give this a title.")])).outcome == "under"
    assert live.cut(request(history(12))) == (early, "held")
    assert live.cut(request(history(30))) == (late, "held")


def test_a_rewritten_history_is_cut_afresh(cutter):
    cutter().cut(request(history(20)))
    assert cutter().cut(request([said("Another task."), *history(20)[1:]])).outcome == "cut"


def test_the_persons_words_in_a_result_and_unknown_blocks_stay(cutter):
    refusal = f"The tool use was rejected. To tell you how to proceed, the user said:\n{log('no')}"
    unknown = {"role": "assistant", "content": [{"type": "server_tool_use", "id": "x"}, {"type": "unheard_of"}]}
    messages = [said("Go."), *anthropic_step("a", refusal), unknown, *history(100)]
    view = request(messages)
    sent = json.loads(cutter().cut(view).body)["messages"]
    assert sent[2] == messages[2]
    assert unknown in sent


def test_a_system_message_is_still_followed_by_its_response(cutter):
    messages = history(100)
    messages.insert(5, {"role": "system", "content": "A reminder."})
    sent = json.loads(cutter().cut(request(messages)).body)["messages"]
    assert sent[sent.index(messages[5]) + 1]["content"][0]["id"] == "t2"


def test_a_repeated_reminder_goes_with_its_response(cutter):
    reminder, messages = {"role": "system", "content": "A reminder."}, [said("Go.")]
    for step in range(100):
        messages += [*anthropic_step(step, log(step)), reminder]
    view = request(messages)
    body, outcome = cutter().cut(view)
    roles = "".join(message["role"][0] for message in json.loads(body)["messages"])
    assert outcome == "cut"
    assert re.fullmatch("us?(aus)+", roles)
    assert texts(view.of(body), "result")[-2:] == [log(98), log(99)]


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        (f"<task-notification>{log('task')}</task-notification>", False),
        (f"<system-reminder>{log('note')}</system-reminder> And mind the tests.", True),
        (f"<system-reminder>The user sent a new message while you worked:{log('said')}</system-reminder>", True),
    ],
)
def test_a_note_may_go_unless_the_person_speaks_in_it(cutter, text, stays):
    view = request([*history(2), said(text), *history(100)[5:]])
    assert (said(text) in json.loads(cutter().cut(view).body)["messages"]) == stays


def test_a_picture_counts_as_a_picture_and_not_by_its_encoding(cutter):
    picture = {"type": "image", "source": {"type": "base64", "data": "A" * 100_000}}
    view = request([*history(2), *anthropic_step("p", [picture])])
    assert cutter().cut(view).outcome == "under"


def test_the_file_being_edited_outlasts_newer_logs(cutter):
    source = "".join(f"{n}\tdef handle_row_{n}(row): return parse_field(row, {n})\n" for n in range(30))
    read = anthropic_step("r", source)
    read[0]["content"][1].update(name="Read", input={"file_path": "rows.py"})
    view = request([said("Go."), *read, *history(9)[1:]])
    body, outcome = cutter().cut(view)
    assert outcome == "cut"
    assert any(text.endswith(source) for text in texts(view.of(body), "result"))


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (request(history(20, RESPONSES), RESPONSES, previous_response_id="r1"), "partial"),
        (request([*history(20), anthropic_step("late", "ok")[1]]), "unpaired"),
        (request([said(log("pasted", 600)), *anthropic_step(0, "ok"), *anthropic_step(1, "ok")]), "no-room"),
    ],
)
def test_on_doubt_the_request_goes_uncut_with_a_reason(cutter, view, reason):
    assert cutter().cut(view) == (view.body, reason)


def test_a_cut_that_cannot_be_kept_is_not_made(cutter, tmp_path):
    live, view = cutter(), request(history(20))
    (tmp_path / "thread").write_text("in the way")
    assert live.cut(view) == (view.body, "fault")


def test_a_damaged_record_costs_one_new_cut(cutter, tmp_path):
    view = request(history(20))
    body = cutter().cut(view).body
    assert b"nothing of note" not in (tmp_path / "thread" / "cuts").read_bytes()
    (tmp_path / "thread" / "cuts").write_bytes(b"\xc1")
    assert cutter().cut(view) == (body, "cut")


def test_the_agent_may_compact_after_a_few_turns_above_the_budget(cutter):
    live, messages = cutter(), history(20)
    live.cut(request(messages))
    messages.append(said(log("pasted", 600)))
    held = []
    for step in range(4):
        messages += anthropic_step(f"x{step}", "ok")
        assert live.cut(request(messages)).outcome == "over"
        held.append(holding.is_holding("s1"))
    assert held == [True, True, False, False]


def test_a_subagent_says_nothing_of_the_session(cutter):
    assert cutter(is_main=False).cut(request(history(20))).outcome == "cut"
    assert not holding.is_holding("s1")


def test_holding_lapses(monkeypatch):
    holding.record("s1", 0)
    assert holding.is_holding("s1")
    assert not holding.is_holding("s2")
    monkeypatch.setattr(holding, "FRESH_SECONDS", -1)
    assert not holding.is_holding("s1")


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a_name\n", "結果 ", "\ud83d", '"']), st.integers(0, 900)), min_size=8, max_size=20
    )
)
def test_any_conversation_keeps_its_pairs_and_its_newest_result(tmp_path_factory, results):
    live, messages = Cutter(1500, tmp_path_factory.mktemp("thread"), "", GATE), [said("Go.")]
    for step, (text, times) in enumerate(results):
        messages += anthropic_step(step, text * times)
        view = request(messages)
        body, outcome = live.cut(view)
        assert outcome != "fault"
        assert pairs_are_whole(view.of(body))
        assert texts(view.of(body), "result")[-1].endswith(text * times)
