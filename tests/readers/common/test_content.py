import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.readers.common.content import count, dollars, exit_status, moment


@pytest.mark.parametrize("saved", [2, 2.0, "2", "2.0"])
def test_a_number_is_read_however_it_was_saved(saved):
    assert exit_status(saved) == count(saved) == dollars(saved) == 2


@pytest.mark.parametrize("saved", [None, True, 1.5, float("nan"), float("inf"), "", "n/a", [1]])
def test_nothing_else_is_an_exit_code(saved):
    assert exit_status(saved) is None


@pytest.mark.parametrize(
    "saved",
    [
        *("2026-01-31T21:05:00Z", "2026/01/31 21:05:00", "31.01.2026 21:05", "31/01/2026 22:05:00.000 +01:00"),
        *("1/31/2026 9:05:00 PM", "Sat, 31 Jan 2026 21:05:00 GMT", "31 Jan 2026 21:05:00"),
        *(1769893500, "1769893500", "1769893500000.0", 1769893500 * 10**6, 1769893500 * 10**9),
    ],
)
def test_a_time_is_read_however_it_was_saved(saved):
    assert moment(saved) == 1769893500


@pytest.mark.parametrize("saved", ["01/02/2026 21:05", "1/31/26 21:05", "31/31/2026", "", "soon", None, True, -1])
def test_a_time_is_never_guessed(saved):
    assert moment(saved) is None


@given(st.text("0123456789-/.:+ TZAPMJan,²") | st.integers() | st.floats())
def test_no_value_is_a_fault(saved):
    assert (moment(saved) or 0) < 1e12 and count(saved) >= 0
