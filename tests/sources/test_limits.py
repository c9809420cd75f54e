import gzip

import pytest

from cdbsh.core.errors import LimitError
from cdbsh.sources import jsonl
from tests.sessions import Transcript

OPENING = Transcript().bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OPENING + b'{"a": "' + b"x" * 6000, "line 2: a record is over the limit"),
        (b"{\n" + b'  "a": 1,\n' * 600, "line 1: a record is over the limit"),
        (gzip.compress(OPENING * 9000), "expands over 100 times"),
        (OPENING + b"junk\n" * 60, "lines are not JSON"),
        (OPENING + b"\n" * 60, "blank lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_refusal_names_it(attach, monkeypatch, content, cause):
    monkeypatch.setattr(jsonl, "MAX_RECORD_BYTES", 5000)
    monkeypatch.setattr(jsonl, "MAX_UNREADABLE_LINES", 50)
    with pytest.raises(LimitError, match=cause):
        attach(content)


@pytest.mark.parametrize("depth", [200, 600, 900, 990, 5000])
def test_deep_nesting_is_read_or_refused_by_name(cdbsh, save, depth):
    session = Transcript()
    session.call("Tool", {"a": "NESTED"})
    done = cdbsh(
        "attach", save(session.bytes().replace(b'"NESTED"', b'{"a":' * depth + b"1" + b"}" * depth)), "-c", "x 1"
    )
    assert done.returncode == 0 or (depth > 200 and "nested" in done.error)
