import numpy as np

from spacy_namesake.kb.store import KnowledgeBase
from spacy_namesake.names import parse_names
from spacy_namesake.scoring.candidates.retrieval import bearers


def bearers_of(kb, name):
    return sorted(kb.ids(bearers(parse_names([name]), kb)[1]))


def test_ids_are_compared_exactly(kb_of):
    ids = ["7", "007", "q1", "Q1", "Ann", "李"]
    kb = kb_of({id: ["Ann"] for id in ids})
    assert kb.ids(kb.find(ids)) == ids
    assert kb.find(["07", "ann", ""]).tolist() == [-1, -1, -1]


def test_an_edit_leaves_the_old_kb_as_it_was_and_survives_saving(kb_of):
    old = kb_of({"a": ["Ann"], "b": ["Ann"], "c": ["Cy"], "e": ["Eve"]})
    more = kb_of({"c": ["Cyrus"], "d": ["Ann"]})
    new = old.without(old.find(["a"])).with_entities(more[more.rows])
    assert (len(old), bearers_of(old, "Ann"), bearers_of(old, "Cy")) == (4, ["a", "b"], ["c"])
    for kb in (new, KnowledgeBase.from_arrays(dict(new.arrays()))):
        assert (len(kb), bearers_of(kb, "Ann"), bearers_of(kb, "Cy")) == (4, ["b", "d"], [])
        assert kb.titles(kb.find(["c", "e", "d"])) == ["Cyrus", "Eve", "Ann"]
        assert len(kb[np.arange(0)]) == 0
