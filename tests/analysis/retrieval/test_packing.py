from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.analysis.retrieval.packing import FEWEST_SLICES, SLICE_BYTES, Packing, Repeats
from cdbsh.core.pages import Page
from cdbsh.core.ranking import Chunk

PAGES = [Page._make([number, *[None] * (len(Page._fields) - 1)]) for number in range(40)]


def chunk(page, place, size=100):
    body = f"word{page}x{place}".encode().ljust(size)
    return Chunk(page=PAGES[page], start=place * size, body=body, label="", session=0)


def packed(chunks, size=8000):
    packing = Packing(size, Repeats())
    for one in chunks:
        packing.offer(one)
    return [(one.page.number, one.start, one.end) for one in packing.excerpts]


def test_slices_come_in_the_order_of_their_best_chunks():
    assert packed([chunk(2, 9), chunk(1, 0), chunk(2, 0), chunk(2, 8)]) == [(2, 800, 1000), (1, 0, 100), (2, 0, 100)]


def test_close_chunks_are_joined_with_what_lies_between():
    assert packed([chunk(1, 0), chunk(1, 4), chunk(1, 2)]) == [(1, 0, 500)]


def test_a_weak_neighbour_does_not_push_the_second_best_off_the_screen():
    best, others = [chunk(0, place) for place in range(3)], [chunk(page, 0) for page in range(1, 8)]
    found = packed([*best, *others, chunk(0, 3), chunk(0, 4)])
    assert (found[0], found[-1]) == ((0, 0, 300), (0, 300, 500))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 30)), unique=True, min_size=15, max_size=80),
    st.integers(1, 5000),
    st.sampled_from([30, 100, 250]),
)
def test_slices_are_few_apart_and_within_the_budget(places, size, chunk_size):
    found = packed([chunk(*place, chunk_size) for place in places], size)
    assert len(found) <= max(size // SLICE_BYTES, FEWEST_SLICES)
    assert sum(end - start for _, start, end in found) <= size
    for one, other in combinations(sorted(found), 2):
        assert one[0] != other[0] or one[2] <= other[1]
