import json
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from cdbsh import fetch
from cdbsh.rewrite.page_finder import PageFinder
from cdbsh.rewrite.slim import old_results, stages
from cdbsh.rewrite.slim.slimming import slim
from tests.sessions import FIXTURES, Transcript, fake_secret

OUT = Path("slim.jsonl")
MARK = {"cache_control": {"type": "ephemeral"}}
MARKER = re.compile(r"\[cdbsh: ([\d,]+) (\w+) left out\. To get it all: cdbsh gate --fetch (\w+)\]")


def output(name, size):
    return "".join(f"{name} step {number} of the büild\n" for number in range(size // 10))[:size]


def pages(debugger, kind):
    return [debugger.image.text(page) for page in debugger.image.pages if page.kind == kind]


def session_of(*sizes):
    session = Transcript()
    for number, size in enumerate(sizes):
        text = output(f"job{number}", size)
        session.tool("Bash", {"command": f"make job{number}"}, text, details={"stdout": text.strip()})
    session.reply("Done.")
    return session


def request_of(rng):
    """A request, and its result blocks."""
    messages, results = [{"role": "user", "content": [{"type": "text", "text": "Fix the build."}]}], []
    for turn in range(rng.randrange(1, 12)):
        ids = [f"c{turn}-{number}" for number in range(rng.choice([1, 1, 3]))]
        calls = [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": f"make {id}"}} for id in ids]
        answers = [
            {"type": "tool_result", "tool_use_id": id, "content": output(id, rng.choice([0, 90, 2000, 6000]))}
            for id in ids
        ]
        messages += [{"role": "assistant", "content": calls}, {"role": "user", "content": answers}]
        results += answers
    blocks = [block for message in messages for block in message["content"]]
    for block in rng.sample(blocks, rng.randrange(3)):
        block |= MARK
    return {"model": "model-a", "system": "Be brief.", "messages": messages}, results


@pytest.fixture
def slimmed(attach):
    """The outcome, and the copy attached."""

    def run(content, budget=None):
        return slim(attach(content).raw, OUT, budget, force=True), attach(OUT)

    return run


def test_what_the_person_typed_on_refusing_a_call_stays_whole(slimmed):
    session, words = Transcript(), output("Use make, at", 5000).strip()
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    session.result(session.call("Bash", {"command": "ninja"}), refusal + words, error=True)
    for number in range(5):
        session.run(f"make job{number}", output(f"job{number}", 9000))
    outcome, copy = slimmed(session)
    assert (outcome.refusal, outcome.shortened, pages(copy, "prompt")[1]) == (None, 1, words)


def test_old_heavy_results_become_their_ends_and_can_be_fetched(slimmed, cdbsh):
    session = session_of(9000, 3000, 9000, 9000, 9000, 9000)
    outcome, copy = slimmed(session)
    first = pages(copy, "result")[0]
    head, missing, _, address, tail = MARKER.split(first)
    whole = output("job0", 9000)
    assert outcome.shortened == 1 and 1000 < len(first) < 1200
    assert whole.startswith(head) and whole.endswith(tail)
    assert len((head + tail[1:]).encode()) + int(missing.replace(",", "")) == len(whole.encode())
    assert cdbsh("gate", "--fetch", address).text == whole
    lines = OUT.read_bytes().splitlines(keepends=True)
    assert len(json.loads(lines.pop(2))["toolUseResult"]["stdout"]) < 1200
    assert lines == session.lines()[:2] + session.lines()[3:]


def test_the_same_text_stays_whole_in_a_prompt_a_call_a_pre_image_and_a_recent_result(slimmed):
    text = output("same", 6000)
    session = Transcript(text)
    session.tool("Edit", {"new_string": text}, f"Now:\n{text}", details={"filePath": "/a", "originalFile": text})
    for _ in range(5):
        session.run("cat a", text)
    outcome, copy = slimmed(session)
    assert outcome.shortened == 2 and pages(copy, "result")[2:] == [text] * 4
    assert OUT.read_text().count(json.dumps(text)) == 7


def test_blocks_share_the_room_and_attachments_are_not_cut(slimmed):
    document = {"type": "image", "source": {"type": "base64", "data": random.Random(1).randbytes(900).hex()}}
    session = Transcript()
    session.tool("Search", {}, [*({"type": "text", "text": output(name, 5000)} for name in "ab"), document])
    for _ in range(4):
        session.run("true")
    slimmed(session)
    first, second, third = json.loads(OUT.read_bytes().splitlines()[2])["message"]["content"][0]["content"]
    assert len(first["text"] + second["text"]) < 1300 and third == document


def test_what_is_paged_out_was_scrubbed_first(slimmed):
    session = session_of(*[50] * 5)
    session.records[2]["message"]["content"][0]["content"] = f"{output('a', 6000)}\nDB_PASSWORD={fake_secret()}\n"
    _, copy = slimmed(session)
    assert fetch(MARKER.search(pages(copy, "result")[0])[3]).endswith(b"DB_PASSWORD=[REDACTED-cdbsh]\n")


def test_a_budget_shortens_the_oldest_first(slimmed):
    outcome, copy = slimmed(session_of(3000, 3000, 3000, 50, 50, 50, 50), 1100)
    assert [len(text) < 320 for text in pages(copy, "result")[:3]] == [True, True, False]
    assert outcome.removed == 0 and outcome.tokens_after <= 1100


def test_the_stub_for_the_middle_keeps_the_chain_and_the_prompt_in_force(slimmed):
    session = Transcript()
    for number in range(30):
        session.run(f"make job{number}", output(f"job{number}", 200))
        if number == 9:
            session.prompt("Leave the database alone.")
    outcome, copy = slimmed(session, 500)
    records = [json.loads(line) for line in OUT.read_bytes().splitlines()]
    assert [record["parentUuid"] for record in records[1:]] == [record["uuid"] for record in records[:-1]]
    assert outcome.tokens_after <= 500 and len(records) == len(session.records) - outcome.removed + 1
    (stub,) = pages(copy, "note")
    assert stub.endswith("\nLeave the database alone.")
    assert fetch(MARKER.search(stub)[3]) + b"\n" == b"".join(session.lines()[3 : 3 + outcome.removed])


@pytest.mark.parametrize("seed", range(30))
def test_the_laws_hold_for_any_request(slimmed, seed):
    rng = random.Random(seed)
    request, results = request_of(rng)
    budget = rng.choice([None, 1, 3000])
    text = json.dumps(request, indent=rng.choice([None, 1]))
    outcome, _ = slimmed(text.encode(), budget)
    after = OUT.read_text()
    assert outcome.refusal is None and outcome.tokens_after <= outcome.tokens_before
    assert after.startswith(text[: text.find("ephemeral") + 1])
    messages = json.loads(after)["messages"]
    blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
    marked = [block for message in request["messages"] for block in message["content"] if "cache_control" in block]
    assert all(block in blocks for block in [*marked, *results[-4:]])
    assert sum(isinstance(message["content"], str) for message in messages) == bool(outcome.removed)
    assert budget or not outcome.removed
    for message, answer in pairwise(messages):
        if message["role"] == "assistant":
            assert [call["id"] for call in message["content"]] == [block["tool_use_id"] for block in answer["content"]]
    original = {block["tool_use_id"]: block["content"] for block in results}
    for block in (block for block in blocks if block["type"] == "tool_result"):
        marker = MARKER.search(block["content"])
        assert (fetch(marker[3]).decode() if marker else block["content"]) == original[block["tool_use_id"]]


def test_the_prefix_follows_the_caches_order_and_not_the_files(slimmed):
    messages = [record["message"] for record in session_of(*[6000] * 6).records]
    messages[4]["content"][0] |= MARK
    system = [{"type": "text", "text": "Be brief."}]
    assert slimmed(json.dumps({"messages": messages, "system": system}).encode())[0].shortened == 0
    system[0] |= MARK
    assert slimmed(json.dumps({"messages": messages, "system": system}).encode())[0].shortened == 1


def test_a_credential_in_the_prefix_is_masked_and_the_user_is_told(save, cdbsh):
    system = [{"type": "text", "text": f"Use DB_PASSWORD={fake_secret()} here."} | MARK]
    path = save(json.dumps({"system": system, "messages": [{"role": "user", "content": "Go."}]}).encode())
    assert "misses the cache" in cdbsh("slim", path, "-o", OUT).text
    assert OUT.read_text() == path.read_text().replace(fake_secret(), "[REDACTED-cdbsh]")


def test_on_doubt_nothing_is_shortened(save, cdbsh, monkeypatch):
    monkeypatch.setattr(PageFinder, "page_of", lambda self, leaf: self._by_call[b"c1"][1])
    session = session_of(*[9000] * 5)
    done = cdbsh("slim", save(session), "-o", OUT, "-b", "9999")
    assert "Nothing was shortened (structure)" in done.text and "over the budget" in done.text
    assert done.returncode == 0 and OUT.read_bytes() == session.bytes()


@pytest.mark.parametrize("path", sorted((FIXTURES / "formats").iterdir()), ids=lambda path: path.name)
def test_every_format_is_slimmed(slimmed, monkeypatch, path):
    monkeypatch.setattr(stages, "RECENT_RESULTS", 1)
    data = path.read_bytes().replace(b"1 failed", " ".join(f"case {number}" for number in range(900)).encode())
    outcome, _ = slimmed(data)
    assert (outcome.refusal, outcome.shortened) == (None, 0 if path.name.startswith("cursor") else 1)
    assert b"case 450" not in OUT.read_bytes() or path.name.startswith("cursor")
    squeezed, _ = slimmed(data, 1)
    assert squeezed.refusal is None and squeezed.tokens_after <= outcome.tokens_after


def test_a_cut_that_would_change_the_cached_prefix_is_refused(save, cdbsh, monkeypatch):
    monkeypatch.setattr(old_results, "_allowances", lambda start, budget: {2: 200})
    messages = [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "Bash", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": output("a", 9000)} | MARK]},
    ]
    path = save(json.dumps({"messages": messages}).encode())
    assert "Nothing was shortened (prefix)" in cdbsh("slim", path, "-o", OUT).text
    assert OUT.read_bytes() == path.read_bytes()


def test_a_cut_that_the_gate_would_seal_is_refused(save, cdbsh, monkeypatch):
    monkeypatch.setattr(old_results, "excerpt", lambda *_: f"DB_PASSWORD={fake_secret()}".encode())
    session = session_of(*[9000] * 5)
    assert "Nothing was shortened (sealed)" in cdbsh("slim", save(session), "-o", OUT).text
    assert OUT.read_bytes() == session.bytes()


@pytest.mark.parametrize(("marked", "changed"), [(0, False), (-2, True)])
def test_a_changed_prefix_is_reported_by_the_last_mark(slimmed, marked, changed):
    messages = [record["message"] for record in session_of(*[6000] * 6).records]
    messages[0]["content"] = [{"type": "text", "text": "Go."}]
    messages[marked]["content"][0] |= MARK
    system = [{"type": "text", "text": "Be brief."} | MARK]
    outcome, _ = slimmed(json.dumps({"system": system, "messages": messages}).encode())
    assert (outcome.shortened, outcome.prefix_changed) == (2, changed)
