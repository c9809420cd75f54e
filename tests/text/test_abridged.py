import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.text.display import abridged


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("short\n  enough", "short enough"),
        ("fix the refund fee calculation today", "fix the refund fee…"),
        ("fix the refund fee ever more", "fix the refund fee ever…"),
        ("rm packages/agent/source/main.ts", "rm packages/agent/sourc…"),
    ],
)
def test_a_cut_falls_between_words_unless_the_word_is_long(text, shown):
    assert abridged(text, 24) == shown


@given(st.text(), st.integers(2, 30))
def test_it_is_never_too_long(text, length):
    assert len(abridged(text, length)) <= length
