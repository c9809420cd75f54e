from hypothesis import given
from hypothesis import strategies as st

from cdbsh.analysis.files.diffing import Change, changes, differing_part, hunks, split_lines


def test_a_hunk_has_its_ranges_and_context():
    assert "".join(hunks("a\nb\nc\nd\n", "a\nB\nc\nd\n", 1)) == "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"


def test_a_missing_last_newline_is_marked():
    assert "".join(hunks("", "a")) == "@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n"


def test_only_a_line_feed_ends_a_line():
    assert split_lines("a\rb\x0c\nc") == ["a\rb\x0c\n", "c"]


@given(*[st.lists(st.sampled_from("aaabbcdefgh"), max_size=30)] * 2)
def test_the_changes_turn_the_old_lines_into_the_new(old, new):
    rebuilt = list(old)
    for change in reversed(list(changes(old, new))):
        rebuilt[change.old_start : change.old_end] = new[change.new_start : change.new_end]
    assert rebuilt == new


def test_many_equal_lines_still_give_a_small_diff():
    middle = ["x"] * 20_000
    assert list(changes(["a", *middle, "b"], ["c", *middle, "d"])) == [
        Change(0, 1, 0, 1),
        Change(*[20_001, 20_002] * 2),
    ]


@given(*[st.text("ab\n", max_size=30)] * 2)
def test_the_differing_part_turns_the_old_text_into_the_new(old, new):
    above, removed, added = differing_part(old, new)
    lines = split_lines(old)
    assert lines[above : above + len(removed)] == removed
    assert lines[:above] + added + lines[above + len(removed) :] == split_lines(new)
