import numpy as np
import pytest

from spacy_namesake.scoring.base import Scores
from spacy_namesake.scoring.links import MAX_CANDIDATES, decide
from spacy_namesake.scoring.probabilities import softmax_with_nil


def test_softmax_shares_probability_with_nil():
    scores, nil = softmax_with_nil(np.log([3, 4, 1e300]), np.array([0, 0, 2]), 3)
    assert scores == pytest.approx([3 / 8, 4 / 8, 1])
    assert nil == pytest.approx([1 / 8, 1, 0])


def test_each_answer_has_its_reason_and_its_probability(kb_of):
    kb = kb_of({"a": ["Ann"], "b": ["Ann"]})
    scores = Scores(
        mention=np.array([0, 0, 1, 1, 2]),
        row=kb.find(["a", "b", "a", "b", "a"]),
        score=np.array([0.2, 0.7, 0.45, 0.35, 0.1]),
        nil=np.array([0.1, 0.2, 0.9, 0.95]),
    )
    links = decide(scores, 4, kb, 0.5)
    assert [(link.entity, link.score, link.reason) for link in links] == [
        ("b", 0.7, "name_only"),
        ("NIL", 0.2, "below_threshold"),
        ("NIL", 0.9, "stranger"),
        ("NIL", 0.95, "no_candidate"),
    ]
    assert links[0].candidates == (("b", 0.7), ("a", 0.2))


def test_ties_fall_one_way_and_long_lists_are_cut(kb_of):
    ids = [f"e{i}" for i in range(30)]
    kb = kb_of({id: ["Ann"] for id in ids})
    one, other = (
        decide(Scores(np.zeros(30, int), kb.find(order), np.ones(30)), 1, kb, 0.5)
        for order in (ids, ids[::-1])
    )
    assert one == other
    assert len(one[0].candidates) == MAX_CANDIDATES
