import json
from codecs import BOM_UTF8
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.image.records import splice, trees
from cdbsh.text.encoding import encode

PIECES = ["old", "x y", '"', "\\", "\n", "\0", "é", "🙂", "\u2028", "\udcb2 ", "{", "]", ":", ",", "1234567"]


def renamed(leaf):
    inner = trees.inside(leaf)
    return (splice.changed(inner, renamed) if inner else leaf.text).replace(b"old", b"new")


def rewritten(data, change=renamed):
    return b"".join(splice.changed(trees.of_record(record), change) for record in splice.records(BytesIO(data)))


texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
values = st.recursive(
    texts | st.sampled_from([None, True, -1.5e30, 12345678]),
    lambda inner: (
        st.dictionaries(texts, inner, max_size=3)
        | st.lists(inner, max_size=3)
        | inner.map(lambda value: json.dumps([value]))
    ),
    max_leaves=8,
)


@st.composite
def files(draw):
    style = {"ensure_ascii": draw(st.booleans()), "indent": draw(st.sampled_from([None, 2]))}
    records = draw(st.lists(st.dictionaries(texts, values, max_size=3), min_size=1, max_size=3))
    lines = "".join(json.dumps(record, **style) + draw(st.sampled_from(["\n", "\n\n"])) for record in records)
    data = lines.encode(errors="backslashreplace").replace(b"\n", draw(st.sampled_from([b"\n", b"\r\n"])))
    return draw(st.sampled_from([b"", BOM_UTF8])) + draw(st.sampled_from([data, data.rstrip()]))


@st.composite
def torn_files(draw):
    data = draw(files())
    for damage in draw(
        st.lists(st.sampled_from([b"", b'"', b"\\", b"\0\0", b"\xff", b"\n", b"}"]), min_size=1, max_size=3)
    ):
        place = draw(st.integers(0, len(data)))
        data = data[:place] + damage + data[place + 2 :]
    return data


@given(files())
def test_a_change_touches_nothing_but_its_own_bytes(data):
    assert rewritten(data) == data.replace(b"old", b"new")


@given(files())
def test_every_node_is_placed_on_its_own_bytes(data):
    for tree in map(trees.of_record, splice.records(BytesIO(data))):
        tree.place_leaves()
        tree.place_containers()
        for leaf in tree.leaves:
            written = tree.data[leaf.start : leaf.end]
            assert leaf.text == (
                encode(json.loads(written.decode())) if tree.tops and leaf.form != "number" else written
            )
        for container in tree.containers[1:]:
            alone = trees.of_record(tree.data[container.start : container.end]).tops[0]
            assert [node.text for node in alone.descendants()] == [node.text for node in container.descendants()]


@given(torn_files())
def test_damaged_files_are_copied_verbatim_and_still_searched(data):
    assert rewritten(data, lambda leaf: leaf.text) == data
    assert b"old" not in rewritten(data)


@given(texts.map("<{}>".format))
def test_any_text_can_be_put_in_and_is_read_back(new):
    changed = rewritten('{"k": "é", "n": 1234567}'.encode(), lambda leaf: encode(new) if leaf.key else leaf.text)
    assert json.loads(changed.decode()) == {"k": new, "n": new}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rb'{"a" :"\u006fld", "b":"\u0061\/" ,"c":1.50}', rb'{"a" :"new", "b":"\u0061\/" ,"c":1.50}'),
        (rb'{"a":"{\"b\": \"\\u006fld\"}"}', rb'{"a":"{\"b\": \"new\"}"}'),
        (rb'{"a":"torn \u006fld{"b":"\u006fld"}', rb'{"a":"torn new{"b":"new"}'),
        (b'{"a":"old"}{"b":"old"}\n', b'{"a":"new"}{"b":"new"}\n'),
        (b"[" * 5000 + b'"old"' + b"]" * 5000, b"[" * 5000 + b'"new"' + b"]" * 5000),
        (b'{"a":"old","a":-12345,"b":[1e5,-Infinity,"old"]}', b'{"a":"new","a":-12345,"b":[1e5,-Infinity,"new"]}'),
        (b'2026-03-09 "old"', b'2026-03-09 "new"'),
    ],
    ids=["escapes", "nested", "torn", "two on a line", "deep", "repeated name", "date"],
)
def test_strings_are_found_however_they_are_written(before, after):
    assert rewritten(before) == after
