from difflib import unified_diff

from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.readers.common.tools.hunks import from_unified_diff

files = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "+d\n", "\te\r\n", "@@ -1 +1 @@\n"]), max_size=12)


@settings(derandomize=True, deadline=None)
@given(files, files, st.integers(0, 3))
def test_the_hunks_of_a_diff_turn_one_file_into_the_other(before, after, context):
    lines = list(before)
    for hunk in reversed(from_unified_diff("/a", "".join(unified_diff(before, after, n=context)))):
        place = slice(hunk.first_line - 1, hunk.first_line - 1 + hunk.old.count("\n"))
        assert "".join(lines[place]) == hunk.old
        lines[place] = [hunk.text]
    assert "".join(lines) == "".join(after)
