import pytest

from cdbsh.core.errors import UsageError
from tests.sessions import DEMO


@pytest.mark.parametrize(
    "line", ["why did the test fail", "where is the fee set?", "What went wrong", "list the errors?", "any secrets?"]
)
def test_a_question_is_pointed_to_ws(attach, line):
    with pytest.raises(UsageError, match="put `ws` before it"):
        attach(DEMO).evaluate(line)


@pytest.mark.parametrize("line", ["why twelve", "why 3 4", "anlyze", "where --tol Bash", "grep --tol a?", "ws"])
def test_a_slip_keeps_its_own_error(attach, line):
    with pytest.raises(UsageError) as raised:
        attach(DEMO).evaluate(line)
    assert "put `ws`" not in str(raised.value)
