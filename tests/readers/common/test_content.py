import pytest

from cdbsh.readers.common.content import exit_status


@pytest.mark.parametrize("saved", [2, 2.0, "2"])
def test_an_exit_code_is_read_however_it_was_saved(saved):
    assert exit_status(saved) == 2


@pytest.mark.parametrize("saved", [None, True, 1.5, float("nan"), float("inf"), "", "n/a", [1]])
def test_nothing_else_is_an_exit_code(saved):
    assert exit_status(saved) is None
