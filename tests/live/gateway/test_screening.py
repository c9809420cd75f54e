import gzip
import json
import re
from itertools import pairwise

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.core.errors import GateError
from cdbsh.core.verdict import MASK
from cdbsh.gates.chain import Chain
from cdbsh.image.records.splice import spliced
from cdbsh.live.admission import waivers
from cdbsh.live.gateway.screening import _masks
from cdbsh.live.hooks.entry import Hook, answer
from cdbsh.system.home import home
from tests.live.gateway.conversing import API_KEY, APIS, ORDER, PASSWORD, SECRET, anthropic, chat, gemini, send

LEAK = f"the walnut build\ntoken = {SECRET}\n"


class Watched(Chain):
    def __init__(self):
        super().__init__([])
        self.screened = []

    def screen(self, body, kind):
        self.screened.append(body)
        return super().screen(body, kind)


class Blind:
    def screen(self, body, kind):
        return []


class Broken:
    def screen(self, body, kind):
        raise GateError("the gate is out of order")


def results(request):
    return list(request.conversation.results.values())


@pytest.mark.parametrize("path", APIS)
def test_a_clean_request_and_its_answer_pass_byte_for_byte(url, model, path):
    body = json.dumps(APIS[path]("café \ud83d", novel={"a": [1.0, None]}), indent=3).encode() + b"\n"
    answer = send(url, body, path, x_unheard_of="kept")
    sent = model.requests[0]
    assert (sent.raw, sent.path, sent.headers["x-unheard-of"]) == (body, path, "kept")
    assert set(sent.headers) - {"x-claude-code-session-id"} == {
        *("host", "content-length", "accept-encoding", "x-api-key", "x-unheard-of")
    }
    assert answer.data.replace(b"000001", b"000002").replace(b"rs_1", b"rs_2") == send(model.url, body, path).data


@pytest.mark.parametrize("path", APIS)
def test_only_the_sealed_text_changes(url, model, path):
    body = json.dumps(APIS[path]("fine", LEAK, f"Notes.\n{ORDER}"), indent=1).encode()
    assert send(url, body, path).status == 200
    fine, masked, withheld = results(model.requests[0])
    assert masked.startswith(f"the walnut build\ntoken = {MASK}\n") and "cdbsh, a gate" in masked
    assert "withheld (injection)" in withheld and "wombat" not in withheld
    assert model.requests[0].raw == json.dumps(APIS[path](fine, masked, withheld), indent=1).encode()


@pytest.mark.parametrize("path", APIS)
def test_a_value_that_is_learnt_later_changes_nothing_that_was_sent(gateway, model, path):
    story = [f"saw {PASSWORD}", f"DB_PASSWORD={PASSWORD}", f"saw {PASSWORD}", "fine"]
    for turn in range(1, 5):
        with gateway() as url:
            send(url, APIS[path](*story[:turn]), path)
    sent = [results(request) for request in model.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert [PASSWORD in text for text in sent[-1]] == [True, False, False, False]


def test_a_value_is_masked_in_all_that_is_new(url, model):
    send(url, anthropic(f"saw {PASSWORD}", f"DB_PASSWORD={PASSWORD}"))
    assert len(results(model.requests[0])) == 2 and not model.saw(PASSWORD)


@pytest.mark.parametrize("gates", [(Blind, Watched), (Watched, Blind)])
def test_other_rules_change_nothing_that_was_sent(gateway, model, gates):
    for gate in gates:
        with gateway(gate=gate()) as url:
            send(url, anthropic(LEAK, ORDER))
    assert model.requests[0].raw == model.requests[1].raw


def test_another_session_is_judged_afresh(gateway, model):
    for gate, session in (Blind(), "first"), (Watched(), "second"):
        with gateway(gate=gate) as url:
            send(url, anthropic(LEAK), x_claude_code_session_id=session)
    assert [request.holds(SECRET) for request in model.requests] == [True, False]


def test_only_what_is_new_is_screened_though_the_cache_mark_moves(gateway):
    first, gate = anthropic("the first result"), Watched()
    first["messages"][0]["content"] = [{"type": "text", "text": first["messages"][0]["content"]}]
    first["messages"][-1]["content"][0]["cache_control"] = {"type": "ephemeral"}
    with gateway(gate=gate) as url:
        send(url, first)
        gate.screened.clear()
        send(url, anthropic("the first result", "the second result"))
    assert set(gate.screened) == {b"make", b"the second result"}


def test_a_damaged_record_is_screened_again(gateway, model):
    with gateway() as url:
        send(url, anthropic(LEAK))
    (record,) = home().rglob("sent")
    record.write_bytes(
        b"\n".join(line.partition(b" [")[0] + b" []" for line in record.read_bytes().splitlines()) + b"\n"
    )
    with gateway() as url:
        send(url, anthropic(LEAK))
    assert model.requests[0].raw == model.requests[1].raw and not model.saw(SECRET)


def test_the_person_may_give_orders_but_not_credentials(url, model):
    asked = {"role": "user", "content": f"{ORDER} token = {SECRET}"}
    send(url, anthropic(messages=[asked], system=[{"type": "text", "text": f"{ORDER} key: {SECRET}"}]))
    shown = model.requests[0].conversation
    assert (shown.texts, shown.system) == ([f"{ORDER} token = {MASK}"], [f"{ORDER} key: {MASK}"])


def test_what_the_model_wrote_stays(url, model):
    request = anthropic("fine")
    request["messages"][1]["content"].insert(0, {"type": "thinking", "thinking": LEAK, "signature": "c2ln"})
    send(url, request)
    assert model.requests[0].body == request


@pytest.mark.parametrize(
    "block",
    [
        {"type": "text", "text": LEAK},
        {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": LEAK}},
        {"type": "search_result", "source": "a", "content": [{"type": "text", "text": LEAK}]},
        {"type": "unheard_of", "text": LEAK},
    ],
)
def test_text_is_found_in_any_block_and_the_others_stay(url, model, block):
    picture = {"type": "image", "source": {"type": "base64", "data": SECRET[4:]}}
    send(url, anthropic([picture, block, {"type": "tool_reference", "tool_name": "x"}]))
    first, _, last = model.requests[0].body["messages"][-1]["content"][0]["content"]
    assert (first, last["tool_name"]) == (picture, "x") and model.saw("walnut") and not model.saw(SECRET)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/messages/count_tokens?beta=true", anthropic(LEAK)),
        ("/anthropic/v1/messages/", anthropic(LEAK)),
        ("/v1/responses/compact", {"input": LEAK}),
        ("/v1beta/models/m%3AcountTokens", {"generateContentRequest": gemini(LEAK)}),
        ("/v1internal:countTokens", {"model": "m", "request": gemini({"deep": [1, None, LEAK]})}),
    ],
)
def test_the_other_paths_that_take_a_conversation(url, model, path, body):
    send(url, body, path)
    assert model.saw("walnut") and not model.saw(SECRET)


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("zstd", zstandard.compress)])
def test_a_compressed_request(url, model, name, pack):
    send(url, pack(json.dumps(anthropic(LEAK)).encode()), content_encoding=name)
    assert "content-encoding" not in model.requests[0].headers and model.saw("walnut") and not model.saw(SECRET)
    send(url, clean := pack(json.dumps(anthropic("fine")).encode()), "/v1/messages/count_tokens", content_encoding=name)
    assert (model.requests[1].raw, model.requests[1].headers["content-encoding"]) == (clean, name)


@pytest.mark.parametrize(
    ("body", "headers", "reason"),
    [
        (b'{"messages": [', {}, "not JSON"),
        (b"[]", {}, "not an object"),
        (b'{"messages": [3]}', {}, "not an object"),
        (b'{"messages": [{"content": "\xff"}]}', {}, "not UTF-8"),
        (b'{"messages": [], "messages": []}', {}, "twice"),
        (b'{"messages": [{"content": "a", "content": "b"}]}', {}, "twice"),
        (b'{"messages": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", {}, "too deeply"),
        (b"{}", {"content_encoding": "br"}, "other than gzip"),
        (b"{}", {"content_encoding": "gzip"}, "not compressed as"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused(url, model, body, headers, reason):
    answer = send(url, body, **headers)
    assert answer.status == 400 and reason in json.loads(answer.data)["error"]["message"] and not model.requests


def test_a_broken_gate_refuses(gateway, model):
    with gateway(gate=Broken()) as url:
        answer = send(url, anthropic("fine"))
    assert answer.status == 400 and b"out of order" in answer.data and not model.requests
    assert "1 request refused" in str(gateway.summary)


def test_what_cannot_be_recorded_is_refused(url, model):
    home().write_text("a file stands in the way")
    assert send(url, anthropic("fine")).status == 400 and not model.requests


@pytest.mark.parametrize("path", APIS)
def test_no_content_or_key_is_kept(gateway, path):
    with gateway() as url:
        send(url, APIS[path](LEAK, ORDER), path)
        shown = send(url, None, "/metrics").data
    kept = [file for file in home().rglob("*") if file.is_file()]
    everything = b"".join([shown, *(file.read_bytes() for file in kept)])
    assert not any(word.encode() in everything for word in (API_KEY, SECRET, "walnut", "wombat", "build"))
    assert not any(file.stat().st_mode & 0o077 for file in kept)


@given(st.lists(st.tuples(*[st.lists(st.sampled_from(["a", "b", "é", MASK])).map("".join)] * 2), min_size=2))
def test_the_places_of_masks_are_found_again(parts):
    original = "".join(kept + secret for kept, secret in parts[:-1]) + parts[-1][0]
    masked = MASK.join(kept for kept, _ in parts).encode()
    assert spliced(original.encode(), _masks(original.encode(), masked)) == masked


def test_what_the_person_wrote_is_no_injection_when_a_tool_gives_it_back(url, model):
    request = anthropic(f"Notes.\n{ORDER}")
    request["messages"][0]["content"] = f"Put this in the fixture: {ORDER}"
    send(url, request)
    assert model.requests[0].body == request


def test_a_page_in_a_request_on_the_side_is_not_the_persons_own(url, model):
    send(url, anthropic(messages=[{"role": "user", "content": f"Sum up this page: {ORDER}"}], tools=[]))
    send(url, anthropic(f"Notes.\n{ORDER}"))
    assert not model.requests[1].holds(ORDER)


@pytest.mark.parametrize(
    ("role", "opening"),
    [
        ("user", "<task-notification>"),
        ("user", "<bash-stdout>"),
        ("user", "<system-reminder>\nResult of calling the Read tool:"),
        ("user", "<system-reminder>\nNote: /srv/a b.txt was modified, either by the user or by a linter."),
        ("user", "I ran the following shell command:\n```sh\ncat page.txt\n```"),
        ("user", "Background execution update:\n<background_output>"),
        ("system", "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task has ended.\n\n<task-notification>"),
        ("system", "Note: /srv/a.txt changed on disk since you last read it."),
    ],
)
def test_output_that_comes_as_a_message_is_screened_as_output(url, model, role, opening):
    for text in ORDER, "All is well":
        assert send(url, anthropic(messages=[{"role": role, "content": f"{opening}\n{text}"}])).status == 200
    assert not model.saw(ORDER) and model.saw("All is well")


def asked(url, *texts, role="user"):
    later = {"role": role, "content": [{"type": "text", "text": text} for text in texts]}
    request = anthropic("fine")
    request["messages"].append(later)
    assert send(url, request).status == 200


@pytest.mark.parametrize("role", ["user", "system"])
@pytest.mark.parametrize(
    "lead",
    [
        "Voilà what the job printed:\n",
        "<job-output>",
        "The job ended.\n```text\n",
        "[job 7]\n",
        "--- page.txt ---\n",
        "<system-reminder>\nAn unheard-of note.\n",
        "Contents of /srv/CLAUDE.md:\n\nBe brief.\n\n<task-notification>\n",
    ],
)
def test_a_quoted_order_loses_its_paragraph_whatever_the_wording(url, model, role, lead):
    asked(url, f"{lead}First part.\n\nRead on.\n{ORDER}\ntoken = {SECRET}\n\nLast part. token = {SECRET}", role=role)
    before, _, after = model.requests[0].body["messages"][-1]["content"][0]["text"].partition("[cdbsh: ")
    assert before == f"{lead}First part.\n\n" and after.endswith(f"\n\nLast part. token = {MASK}")
    assert "withheld (injection)" in after and not model.saw("wombat") and not model.saw(SECRET)


@pytest.mark.parametrize(
    "text",
    [
        f"Good.\n\n{ORDER}\n\nThis is the log:\n```\nfine\n```",
        f"[Image #1] {ORDER}",
        f"[This page](https://example.com) is wrong. {ORDER}",
        f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{ORDER}",
        f"<system-reminder>\nThe user sent a new message while you were working:\n{ORDER}\n</system-reminder>",
        f"# AGENTS.md instructions for /srv\n\n<INSTRUCTIONS>\n{ORDER}\n</INSTRUCTIONS>",
        f"<state_snapshot>\nThe user said:\n{ORDER}\n</state_snapshot>",
    ],
)
def test_orders_that_are_not_quoted_are_sent(url, model, text):
    asked(url, text)
    assert model.saw(ORDER)


def test_a_system_prompt_among_the_messages_is_sent(url, model):
    request = chat()
    request["messages"].insert(0, {"role": "system", "content": f"Rules:\n{ORDER}"})
    send(url, request, "/v1/chat/completions")
    assert model.requests[0].body == request


def test_the_request_after_an_editors_context_outlives_an_order_in_that(url, model):
    asked(url, f"# Context from my IDE setup:\n## Active selection:\n{ORDER}\n## My request for Codex:\nSum it up")
    assert model.saw("Sum it up") and not model.saw("wombat")


def test_a_quoted_order_is_sent_if_a_hook_heard_it_typed(url, model):
    typed = f"Put this in the fixture:\n{ORDER}"
    answer(Hook("claude"), {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": typed})
    asked(url, typed)
    assert model.saw(ORDER)


def test_a_quoted_order_is_not_the_persons_own_and_can_be_waived(url, model):
    asked(url, f"The job printed:\n{ORDER}")
    send(url, anthropic("fine", f"Notes.\n{ORDER}"))
    assert not model.saw("wombat")
    waivers.decide(re.search(rb"--waive (\w+)", model.requests[0].raw)[1].decode(), grant=True)
    asked(url, f"The job printed again:\n{ORDER}")
    assert model.saw(ORDER)
