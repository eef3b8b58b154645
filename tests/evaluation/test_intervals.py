import numpy as np
import pytest
from scipy.stats import binomtest

from spacy_namesake.evaluation.intervals import design_effect, interval


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_the_interval_is_the_exact_one(hits):
    assert interval(hits / 20, 20, 0.9) == pytest.approx(binomtest(hits, 20).proportion_ci(0.9))


def test_items_that_go_together_count_once():
    hits, alone, fives = np.repeat([True, False, True, True], 5), np.arange(20), np.arange(20) // 5
    assert design_effect(hits, alone, alone) == 1
    assert (
        design_effect(hits, fives, alone) == design_effect(hits, alone, fives) == pytest.approx(5)
    )
    assert design_effect(hits, fives, fives) == pytest.approx(5)
