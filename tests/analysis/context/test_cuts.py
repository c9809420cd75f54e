from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.analysis.context.planner.cuts import Resident
from cdbsh.analysis.context.planner.items import ContextItem


def text(label, lines):
    return "".join(f"{label} has this to say on line {line}\n" for line in range(lines)).encode()


def add_step(resident, result, tool="Bash", arguments=b"make"):
    """Gives the result's item."""
    call = ContextItem(number=0, kind="call", body=arguments, tool=tool)
    answer = ContextItem(number=0, kind="result", body=result, call=call)
    resident.add(call)
    resident.add(answer)
    return answer


def kept_bytes(resident, item):
    return sum(chunk.end - chunk.start for chunk in item.chunks) if item in set(resident) else 0


def test_a_file_that_has_yet_to_be_edited_outlasts_a_newer_one_that_has_been():
    resident = Resident()
    waiting, done = (add_step(resident, text(name, 100), "Read", f"{name}.py".encode()) for name in ("rows", "cols"))
    add_step(resident, b"ok", "Edit", b"cols.py")
    add_step(resident, b"ok")
    resident.cut(7000)
    assert kept_bytes(resident, waiting) > 3000 > kept_bytes(resident, done)


def test_a_file_that_was_read_twice_is_kept_once():
    resident = Resident()
    other = add_step(resident, text("cols", 100), "Read")
    first, second = (add_step(resident, text("rows", 100), "Read") for _ in range(2))
    add_step(resident, b"ok")
    resident.cut(13_000)
    assert (other.spans, second.spans, kept_bytes(resident, first)) == (None, None, 0)


def test_a_huge_newest_result_does_not_cost_the_whole_past():
    resident = Resident()
    source = add_step(resident, text("rows", 50), "Read")
    add_step(resident, text("log", 200))
    huge = add_step(resident, text("dump", 1000))
    resident.cut(10_000)
    assert not resident.can_fit(10_000)
    assert (kept_bytes(resident, source), huge.spans) == (len(source.body), None)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 120)), min_size=10, max_size=40), st.integers(2000, 20_000))
def test_a_cut_fits_whenever_it_can_and_spares_what_must_stay(steps, budget):
    resident, prompts = Resident(apart=500), []
    for number, (has_prompt, lines) in enumerate(steps):
        if has_prompt:
            prompts.append(ContextItem(number=0, kind="prompt", body=text("you", 3), keeping="whole"))
            resident.add(prompts[-1])
        newest = add_step(resident, text(f"step_{number}", lines))
        if resident.needs_cut(budget):
            resident.cut(budget)
            assert resident.size <= budget or not resident.can_fit(budget)
        held = set(resident)
        assert resident.size == 500 + sum(item.size for item in held)
        assert all(item in held and item.spans is None for item in [*prompts, newest])
        assert {item.call for item in held if item.call} == {item for item in held if item.kind == "call"}
