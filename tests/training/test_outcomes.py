import numpy as np
import pytest

from spacy_namesake import NamesakeError
from spacy_namesake.training.outcomes import Outcomes


def outcomes(*groups):
    """Each group is a score, what became of its mentions, and how many they are."""
    score, kind = (np.repeat([g[i] for g in groups], [g[2] for g in groups]) for i in (0, 1))
    return Outcomes(score, kind == "right", kind == "stranger", np.ones(len(score)))


MIXED = outcomes(
    (0.9, "right", 200), (0.7, "right", 80), (0.7, "wrong", 20), (0.6, "stranger", 100)
)


@pytest.mark.parametrize(("precision", "threshold"), [(0.6, 0.5), (0.9, 0.7), (0.95, 0.9)])
def test_the_lowest_threshold_that_gives_the_precision(precision, threshold):
    # From the top, the links are 100%, 93% and 70% right.
    assert MIXED.threshold_for_precision(precision, 0.5) == threshold


def test_a_few_right_links_assure_no_high_precision():
    with pytest.raises(NamesakeError, match=r"cannot support a precision of 95.0%.* 5 held-out"):
        outcomes((0.9, "right", 5)).threshold_for_precision(0.95, 0.5)
    with pytest.raises(NamesakeError, match="cannot support"):
        outcomes((0.2, "right", 500)).threshold_for_precision(0.95, 0.5)


def test_the_threshold_with_the_fewest_errors():
    assert MIXED.threshold_for_fewest_errors() == 0.7
