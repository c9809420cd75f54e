from datetime import UTC, datetime

import genai_prices
import pytest

from cdbsh.analysis.cost import prices
from cdbsh.analysis.cost.prices import PriceList
from cdbsh.analysis.cost.spending import charge_for
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Turn


def turn(model, day="2026-05-01", **fields):
    time = datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC).timestamp()
    tokens = {"input": 1000, "output": 500, "cache_read": 20_000, "cache_write": 4000} | fields
    return Turn(page=0, thread="main", time=time, model=model, **tokens)


@pytest.mark.parametrize("model", ["claude-opus-4-6", "claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro"])
@pytest.mark.parametrize("day", ["2026-02-20", "2026-05-01"])
@pytest.mark.parametrize("cache_read", [0, 195_000, 195_001, 300_000])
def test_a_turn_costs_what_the_library_says_on_that_day_and_at_that_size(model, day, cache_read):
    one = turn(model, day, cache_read=cache_read)
    usage = genai_prices.Usage(
        input_tokens=one.window, output_tokens=500, cache_read_tokens=cache_read, cache_write_tokens=4000
    )
    listed = genai_prices.calc_price(usage, model, genai_request_timestamp=datetime.fromtimestamp(one.time, UTC))
    assert charge_for(one, PriceList()).usd == pytest.approx(float(listed.total_price))


def test_a_write_that_lasts_an_hour_costs_twice_the_input():
    one = turn("claude-opus-4-6", input=0, output=0, cache_read=0, cache_write=10_000, hour_cache_write=4000)
    assert charge_for(one, PriceList()).usd == pytest.approx(0.006 * 6.25 + 0.004 * 10)


def test_a_long_request_to_sonnet_4_costs_more():
    rates = [PriceList().rates("claude-sonnet-4-20250514", None, window) for window in (200_000, 200_001)]
    assert [(one.input, one.output) for one in rates] == [(3, 15), (6, 22.5)]


def test_a_routers_name_for_a_model_is_priced():
    assert charge_for(turn("openai/gpt-5"), PriceList()) == charge_for(turn("gpt-5"), PriceList())


def test_an_unknown_model_is_unpriced_unless_its_agent_recorded_a_cost():
    assert [charge_for(turn("model-a", usd=usd), PriceList()).usd for usd in (None, 0, 0.4)] == [None, None, 0.4]


def test_the_library_is_asked_once(monkeypatch):
    first = PriceList().rates("gpt-5.4", None, 300_000)
    monkeypatch.setattr(prices, "_look_up", None)
    assert PriceList().rates("gpt-5.4", None, 300_000) == first is not None


def own_prices(home, text):
    (home / "state").mkdir(exist_ok=True)
    (home / "state/prices.toml").write_text(text)


def test_a_persons_own_price_comes_first(scratch_home):
    own_prices(scratch_home, "\ufeff['gpt-5.4']\r\ninput = 2\r\noutput = 10\r\ncache_read = 0.5\r\n")
    assert charge_for(turn("gpt-5.4"), PriceList()).usd == pytest.approx(0.002 + 0.005 + 0.01 + 0.008)


@pytest.mark.parametrize(
    "text", ["[a\n", "[gpt-5.4]\ninput = 1\noutput = 1", "[a]\ninput = 1", "[a]\ninput = '1'\noutput = 1"]
)
def test_a_wrong_price_file_is_named(scratch_home, text):
    own_prices(scratch_home, text)
    with pytest.raises(CdbshError, match=r"prices\.toml"):
        PriceList().rates("a", None, 1)
