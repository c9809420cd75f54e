import pytest

from tests.sessions import Transcript

OPUS = "claude-opus-4-7"


def test_cost_is_by_model_and_by_prompt_and_an_unknown_model_is_not_free(attach):
    session = Transcript("First.")
    session.reply("One.", model=OPUS, usage={"input_tokens": 100_000, "output_tokens": 10_000})
    session.prompt("Second.")
    session.reply(
        "Two.", model=OPUS, usage={"input_tokens": 10, "cache_read_input_tokens": 100_000, "output_tokens": 0}
    )
    session.reply("Three.", model="model-a")
    debugger = attach(session)
    cost = debugger.ask("cost")
    assert [(one["model"], one["input"], one["usd"]) for one in cost["models"]] == [
        (OPUS, 100_010, pytest.approx(0.80005)),
        ("model-a", 50, None),
    ]
    assert [(one["page"], one["usd"]) for one in cost["prompts"]] == [(0, 0.75), (2, pytest.approx(0.05005))]
    assert "$0.80 at list prices" in debugger.screen("cost")
    assert "No price is known for model-a" in debugger.screen("cost")


def test_with_no_usage_the_cost_is_unknown(attach):
    debugger = attach(Transcript())
    assert debugger.ask("cost")["usd"] is None
    assert "unknown" in debugger.screen("cost")


def test_a_cache_miss_costs_the_write_less_the_read(attach):
    session = Transcript()
    for _ in range(2):
        session.reply("Hm.", model=OPUS, usage={"input_tokens": 1, "cache_creation_input_tokens": 100_000})
    debugger = attach(session)
    assert debugger.ask("cache")["wasted_usd"] == {2: pytest.approx(0.575)}
    assert debugger.ask("top")["usd_per_token"] == pytest.approx(6.25e-6, rel=1e-3)
