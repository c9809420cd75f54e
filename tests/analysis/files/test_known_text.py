import pytest

from cdbsh.analysis.files.known_text import GAP, KnownText, Listing, edited, listing, merged
from cdbsh.core.pages import FileFact


def read(first_line=1, total_lines=3):
    return FileFact("a.py", "read", first_line=first_line, total_lines=total_lines)


@pytest.mark.parametrize("form", ["{:>6}→{}", "{}\t{}", "{:05}| {}", "{}: {}", "{}. {}"])
def test_each_style_of_numbering_is_taken_off(form):
    lines = "\n".join(form.format(number, line) for number, line in enumerate(["one", "  two", ""], 1))
    assert listing(f"<file>\n{lines}\n\nA remark.", read()) == Listing(0, ["one", "  two", ""], 3, ended=True)


def test_bare_text_is_taken_only_if_its_lines_add_up():
    assert listing("one\ntwo\n", read()) == Listing(0, ["one", "two", ""], 3, ended=True)
    assert listing("one\n\n[9 more lines]", read(total_lines=10)) is None


def test_a_numbered_listing_does_not_show_whether_the_last_line_has_an_end():
    assert not listing("1: one\n2: two\n3: three", read()).ended


def test_an_absurd_length_is_ignored():
    assert listing("1\tone", read(total_lines=10**12)) is None


def test_two_ranges_make_the_whole():
    first = merged(KnownText(), Listing(1, ["two", ""], 3, ended=True))
    assert (first.text, first.whole) == (f"{GAP}\ntwo\n", False)
    assert merged(first, Listing(0, ["one"], 3, ended=False)) == KnownText("one\ntwo\n", ended=True)
    assert merged(first, Listing(1, ["other"], 3, ended=False)) is None


@pytest.mark.parametrize(
    ("old", "new", "everywhere", "expected"),
    [
        ("b", "c", False, "a\nc\na\n"),
        ("a", "c", True, "c\nb\nc\n"),
        ("a", "c", False, None),
        ("z", "c", False, None),
        ("b", "", False, None),
        ("b\n", "", False, "a\na\n"),
    ],
)
def test_an_edit_is_replayed_only_if_its_outcome_is_certain(old, new, everywhere, expected):
    after = edited(KnownText("a\nb\na\n", ended=True), FileFact("a.py", "edit", new, old, everywhere))
    assert (after and after.text) == expected
