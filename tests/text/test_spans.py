from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from cdbsh.text.spans import merged


def covered(spans):
    return {place for start, end in spans for place in range(start, end)}


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 8)).map(lambda span: (span[0], sum(span)))))
def test_merged_spans_cover_the_same_bytes_and_never_touch(spans):
    result = merged(spans)
    assert covered(result) == covered(spans)
    assert all(end < start for (_, end), (start, _) in pairwise(result))
