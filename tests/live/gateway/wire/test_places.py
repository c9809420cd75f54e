import json

from hypothesis import given
from hypothesis import strategies as st

from cdbsh.live.gateway.wire.places import Place, changed

TEXTS = st.text(st.sampled_from('ab"\\,:[]{} \nudé\ud83d'), max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", 'b"', "é", ""]), inner),
    max_leaves=12,
)
GONE = object()


def children(value):
    return value if isinstance(value, dict) else dict(enumerate(value)) if isinstance(value, list) else {}


def routes(value):
    for step, inner in children(value).items():
        yield (step,)
        yield from ((step, *route) for route in routes(inner))


def expected(value, changes, route=()):
    if route in changes:
        return GONE if changes[route] is None else changes[route]
    if not children(value):
        return value
    made = {step: expected(inner, changes, (*route, step)) for step, inner in children(value).items()}
    kept = {step: inner for step, inner in made.items() if inner is not GONE}
    return (kept if isinstance(value, dict) else list(kept.values())) or GONE


@given(VALUES, st.sampled_from([None, 0, 2]), st.data())
def test_a_change_in_the_bytes_is_that_change_in_the_value(value, indent, data):
    value = {"kept": 1.5, "value": value}
    changes = data.draw(st.dictionaries(st.sampled_from(list(routes(value))[1:]), st.none() | TEXTS))
    document = b" " + json.dumps(value, indent=indent).replace("1.5", "15e-1").encode() + b"\n"
    result = changed(Place.whole(document), changes)
    assert json.loads(result) == expected(value, changes) and b'"kept": 15e-1' in result
