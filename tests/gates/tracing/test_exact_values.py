from hypothesis import given
from hypothesis import strategies as st

from cdbsh.gates.tracing.exact_values import ExactValues

words = st.text("ab", min_size=2, max_size=5).map(str.encode)


@given(st.lists(words, min_size=1), st.text("abc", max_size=30).map(str.encode))
def test_every_byte_of_every_value_is_found_even_where_values_overlap(values, text):
    search = ExactValues()
    for value in values:
        search.add(value, value)
    found = list(search.find(text))
    held = {
        at + inner
        for value in values
        for at in range(len(text))
        if text.startswith(value, at)
        for inner in range(len(value))
    }
    assert {at for _, start, end in found for at in range(start, end)} == held
    assert all(text[start:end] == label for label, start, end in found)
