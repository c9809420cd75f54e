import hashlib
import time
from datetime import UTC, datetime

import pytest

from cdbsh.core.errors import DamageError
from cdbsh.core.verdict import MASK
from cdbsh.live.admission import records
from cdbsh.live.gateway.records.ledger import ledger_file, links_for
from cdbsh.system.home import home
from tests.agents.model.script import Say
from tests.live.gateway.conversing import APIS, ORDER, SECRET, anthropic, chat, metrics, send
from tests.sessions import Transcript

WARM = Say("ok", tokens=20_000, cached=19_000)
COLD = Say("ok", tokens=21_000)


def causes():
    return [link.cache for link in links_for("s1", since=0)]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("path", APIS)
def test_the_ledger_the_metrics_and_the_closing_line_agree(gateway, model, path, stream):
    model.play(WARM)
    with gateway() as url:
        request = APIS[path](f"token = {SECRET}", ORDER, stream=stream)
        send(url, request, path if stream else path.replace(":streamG", ":g"))
        shown = metrics(url)
    (link,) = links_for("s1", since=0)
    assert (link.input, link.cache_read, link.output, link.masked, link.withheld) == (1000, 19_000, 17, 1, 1)
    assert shown[f'cdbsh_tokens_total{{kind="cache_read",model="{link.model}"}}'] == 19_000
    assert shown[f'cdbsh_usd_total{{model="{link.model}"}}'] == link.usd == gateway.summary.usd > 0
    assert all(name.startswith("cdbsh_") for name in shown)
    assert str(gateway.summary).startswith(
        "1 credential masked, 1 result withheld; 1 request, 20K tokens in (95% cached), 17 out, "
    )


def test_a_model_with_no_price_has_no_cost(gateway):
    with gateway() as url:
        send(url, anthropic(model="model-a"))
    assert str(gateway.summary).endswith("cost unknown.")


def test_the_chain_goes_on_after_a_restart_and_shows_a_change(gateway):
    for _ in range(3):
        with gateway() as url:
            send(url, anthropic())
    file, previous = ledger_file("s1", is_named=True), b""
    for line in filter(None, file.read_bytes().splitlines()):
        recorded, entry = line.split(b" ", 1)
        assert recorded.decode() == hashlib.sha256(previous + entry).hexdigest()
        previous = recorded
    assert len(causes()) == 3
    file.write_bytes(file.read_bytes().replace(b'"output":17', b'"output":18', 1))
    with pytest.raises(DamageError, match="hash chain"):
        causes()


@pytest.mark.parametrize(
    ("second", "idle", "cause"),
    [
        (anthropic("one", "two"), 0, "unexplained"),
        (anthropic("one", "two"), 400, "expired while idle"),
        (anthropic("other", "two"), 400, "history rewritten"),
        (anthropic("one", "two", system="New"), 0, "history rewritten"),
        (anthropic("one", "two", tools=[{"name": "New"}]), 0, "history rewritten"),
        (anthropic("one", "two", model="claude-opus-4-5"), 0, "model changed"),
    ],
)
def test_a_miss_has_one_cause_across_a_restart(gateway, model, monkeypatch, second, idle, cause):
    model.play(WARM, COLD)
    with gateway() as url:
        send(url, anthropic("one"))
    later = time.time() + idle
    monkeypatch.setattr(time, "time", lambda: later)
    with gateway() as url:
        send(url, second)
        assert metrics(url)[f'cdbsh_cache_misses_total{{cause="{cause}"}}'] == 1
    assert causes() == ["stable", cause] and str(gateway.summary).endswith(f"cache misses: 1 {cause}.")


def test_requests_on_the_side_are_no_rewrites(gateway, model):
    model.play(WARM, COLD, WARM, COLD)
    with gateway() as url:
        send(url, anthropic("one"))
        send(url, anthropic("a title, please" * 900, tools=[]))
        send(url, anthropic("a subagent"), x_claude_code_agent_id="a1")
        send(url, anthropic("one", "a fork"))
        send(url, anthropic("one", "two"))
    assert causes() == [*["stable"] * 4, "unexplained"]


def test_cache_knows_of_a_rewrite_that_the_transcript_does_not_show(gateway, model, attach):
    model.play(WARM, COLD)
    session, now = Transcript(session="s1"), datetime.now(UTC).isoformat()
    for usage in {"input_tokens": 1000, "cache_read_input_tokens": 19_000}, {"input_tokens": 21_000}:
        session.reply("ok", usage=usage | {"output_tokens": 17}, timestamp=now)
    assert attach(session).ask("cache")["turns"][-1]["cause"] == "unexplained"
    with gateway() as url:
        send(url, anthropic("one"))
        send(url, anthropic("other", "two"))
    assert attach(session).ask("cache")["turns"][-1]["cause"] == "history rewritten"
    assert "2 turns are from the gateway's ledger" in attach(session).screen("cache")


def test_forget_finds_a_conversation_that_had_no_id(gateway, model, save, cdbsh):
    model.play(WARM, COLD)
    with gateway() as url:
        send(url, chat(f"token = {SECRET}"), "/v1/chat/completions")
        [folder] = records.all_sessions().iterdir()
        send(url, chat(messages=[{"role": "user", "content": "Another matter"}]), "/v1/chat/completions")
    session, usage = Transcript(), {"input_tokens": 1000, "cache_read_input_tokens": 19_000, "output_tokens": 17}
    session.reply("ok", usage=usage, timestamp=datetime.now(UTC).isoformat())
    assert cdbsh("sync", save(session)).returncode == cdbsh("forget", "last").returncode == 0
    assert not folder.exists() and len(list(records.all_sessions().iterdir())) == 1


def test_a_cut_is_counted_and_named_as_the_cause(gateway, model):
    story = ["".join(f"row {row} of table {table}\n" for row in range(200)) for table in range(30)]
    model.play(WARM, COLD, COLD)
    for results in story[:3], story, [*story, "fine"]:
        with gateway(budget=10_000) as url:
            send(url, anthropic(f"token = {SECRET}", *results))
            shown = metrics(url)
    assert [link.budget for link in links_for("s1", since=0)] == ["under", "cut", "held"]
    assert causes() == ["stable", "cut by the gateway", "unexplained"]
    assert shown['cdbsh_budget_total{outcome="held"}'] == 1 and len(model.requests[-1].raw) < 46_000
    assert not any(SECRET.encode() in file.read_bytes() for file in home().rglob("*") if file.is_file())


def test_a_call_that_held_a_mask_is_reported_once(gateway):
    request = anthropic("written")
    request["messages"][1]["content"][0]["input"] = {"command": f"echo token={MASK} > .env"}
    with gateway() as url:
        send(url, request)
        send(url, request)
    assert str(gateway.summary).endswith(f"1 call held {MASK}: check that no file got it.")
