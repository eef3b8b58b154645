import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from spacy_namesake import Entity, Linker, Runtime, build
from spacy_namesake.kb import storage
from spacy_namesake.papers.arnn.boosting import as_trees
from spacy_namesake.papers.arnn.features import candidates, tree_inputs
from spacy_namesake.text.batch import Batch


def test_trees_as_arrays_answer_as_scikit_learn_does():
    inputs = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    model = GradientBoostingClassifier(n_estimators=15, max_depth=4, init="zero", random_state=0)
    model.fit(inputs[:100], inputs[:100, 0] * inputs[:100, 1] > 0)
    assert as_trees(model).log_odds(inputs) == pytest.approx(model.decision_function(inputs))


def test_the_statistical_and_string_features(marked, narrow):
    names = ["Paris|city"] * 3 + ["Paris|heiress", "Hilton|heiress"]
    entities = [Entity("heiress", "Paris Hilton")]
    documents = [marked(f"{n}: see {{{name}}}") for n, name in enumerate(names)]
    kb = build(documents, narrow(), entities=entities)[0].kb
    batch = Batch.of([marked("{Paris} or {Hilton}")])
    mention, row = candidates(batch, kb)
    inputs = tree_inputs(batch, (mention, row), kb, np.zeros(3), 5)[:, 1:]
    found = dict(zip(zip(mention.tolist(), kb.ids(row), strict=True), inputs.tolist(), strict=True))
    assert found == {
        (0, "city"): pytest.approx([0.6, 0.75, 2, 0.75, 0, 1, 1]),
        (0, "heiress"): pytest.approx([0.4, 0.25, 2, 1, 7, 1, 0]),
        (1, "heiress"): pytest.approx([0.4, 1, 1, 1, 6, 1, 0]),
    }


def test_the_trees_take_part_and_survive_saving(train_documents, test_documents, narrow):
    entities = [Entity("mercury-planet", aliases=("Hermes",), description="the innermost planet")]
    linker, _ = build(train_documents, narrow(trees=30), entities=entities)
    assert 0 < len(linker.scorer.boosting.trees.roots) <= 30
    data = storage.to_bytes(linker.settings.model_dump(), linker.arrays())
    restored = Linker.restore(storage.from_bytes(data), Runtime())
    assert list(restored.link(test_documents)) == list(linker.link(test_documents))
    assert "name and popularity" in linker.explain(train_documents[0], 0).candidates[0].factors


def test_with_too_few_mentions_the_classifier_decides(namesakes, narrow):
    assert build(namesakes, narrow(trees=30))[0].scorer.boosting is None
