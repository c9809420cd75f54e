import json
import random
from codecs import BOM_UTF8
from io import BytesIO

import pytest

from cdbsh.rewrite import splice

PIECES = ["old", "x y", '"', "\\", "\n", "\0", "é", "🙂", "\u2028", "\udcb2 ", "{", "]", ":", ",", "1234567"]


def renamed(leaf):
    return splice.changed(leaf.text, splice.inner_leaves(leaf), renamed).replace(b"old", b"new")


def rewritten(data, change=renamed):
    return b"".join(splice.changed(record, splice.leaves(record), change) for record in splice.records(BytesIO(data)))


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(5)))


def value(rng, depth=0):
    match rng.randrange(6 if depth < 3 else 2) if depth else 2:
        case 0:
            return text(rng)
        case 1:
            return rng.choice([None, True, -1.5e30, 12345678])
        case 2 | 3:
            return {text(rng): value(rng, depth + 1) for _ in range(rng.randrange(4))}
        case 4:
            return [value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return json.dumps([value(rng, depth + 1)])


def file(rng):
    style = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, None, 2])}
    lines = "".join(json.dumps(value(rng), **style) + rng.choice(["\n", "\n\n"]) for _ in range(rng.randrange(1, 4)))
    data = lines.encode(errors="backslashreplace").replace(b"\n", rng.choice([b"\n", b"\r\n"]))
    return rng.choice([b"", BOM_UTF8]) + rng.choice([data, data.rstrip()])


def torn(rng, data):
    for _ in range(rng.randrange(1, 4)):
        place = rng.randrange(len(data) + 1)
        data = data[:place] + rng.choice([b"", b'"', b"\\", b"\0\0", b"\xff", b"\n", b"}"]) + data[place + 2 :]
    return data


def test_a_change_touches_nothing_but_its_own_bytes():
    rng = random.Random(3)
    for _ in range(1500):
        data = file(rng)
        assert rewritten(data) == data.replace(b"old", b"new")


def test_damaged_files_are_copied_verbatim_and_still_searched():
    rng = random.Random(4)
    for _ in range(1500):
        data = torn(rng, file(rng))
        assert rewritten(data, lambda leaf: leaf.text) == data
        assert b"old" not in rewritten(data)


def test_any_text_can_be_put_in_and_is_read_back():
    rng = random.Random(5)
    for _ in range(300):
        new = f"<{text(rng)}>"
        encoded = new.encode(errors="surrogatepass")
        changed = rewritten('{"k": "é", "n": 1234567}'.encode(), lambda leaf, e=encoded: e if leaf.key else leaf.text)
        assert json.loads(changed.decode()) == {"k": new, "n": new}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rb'{"a" :"\u006fld", "b":"\u0061\/" ,"c":1.50}', rb'{"a" :"new", "b":"\u0061\/" ,"c":1.50}'),
        (rb'{"a":"{\"b\": \"\\u006fld\"}"}', rb'{"a":"{\"b\": \"new\"}"}'),
        (rb'{"a":"torn \u006fld{"b":"\u006fld"}', rb'{"a":"torn new{"b":"new"}'),
        (b'{"a":"old"}{"b":"old"}\n', b'{"a":"new"}{"b":"new"}\n'),
        (b"[" * 5000 + b'"old"' + b"]" * 5000, b"[" * 5000 + b'"new"' + b"]" * 5000),
    ],
    ids=["escapes", "nested", "torn", "two on a line", "deep"],
)
def test_strings_are_found_however_they_are_written(before, after):
    assert rewritten(before) == after
