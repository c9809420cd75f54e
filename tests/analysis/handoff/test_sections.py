import pytest

from cdbsh.analysis.handoff.sections import GAP_MARK, both_ends


@pytest.mark.parametrize("most", range(40, 60))
def test_a_cut_falls_between_words(most):
    cut = both_ends("walrus heron " * 20, most)
    assert len(cut) <= most
    assert set(cut.replace(GAP_MARK, " ").split()) == {"walrus", "heron"}
