"""Training and linking see the same features, and no mention is evidence for itself."""

from dataclasses import replace

import numpy as np
import pytest

from spacy_namesake.kb.labels import Found
from spacy_namesake.scoring import features
from spacy_namesake.scoring.pairs import Pairs
from spacy_namesake.scoring.queries import StoredQueries
from spacy_namesake.scoring.ranker import ALWAYS_ENCODE
from spacy_namesake.text.batch import Batch


def by_pair(linker, queries, *, held_out):
    """The inputs of each pair of a mention's start and an entity's key."""
    pairs = Pairs.of(queries, linker.kb, linker.scorer.calendar, held_out=held_out)
    inputs, evidence = pairs.encoded(np.arange(len(pairs))), pairs.evidence
    keys = linker.kb.select(lambda entities: entities.key, evidence.row).tolist()
    return dict(zip(zip(evidence.mention.tolist(), keys, strict=True), inputs, strict=True))


def assert_close(found, expected, tolerance):
    assert found.keys() == expected.keys()
    gaps = np.abs([found[pair] - expected[pair] for pair in found]).max(axis=0)
    assert {f.name: gap for f, gap in zip(features.ALL, gaps, strict=True) if gap > tolerance} == {}


@pytest.fixture(scope="module")
def labelled(train_documents):
    return [d for d in train_documents if d.mentions and all(m.entity for m in d.mentions)][::9]


def test_every_feature_has_its_own_name_and_starts_on_its_side():
    assert len({feature.name for feature in features.ALL}) == len(features.ALL)
    assert all(feature.weight * feature.sign >= 0 for feature in features.ALL)


def test_stored_examples_give_the_features_of_their_texts(core_linker, labelled):
    linker = core_linker("default")
    seen = linker.observer.observe(Batch.of(labelled))
    examples = Found.labels_at(linker.kb, seen.places)[1].example
    stored = StoredQueries.of(linker.kb.of_examples(lambda each: each, examples), linker.kb)
    assert len(stored) == len(seen) > 30
    # Stored vectors are rounded to int8.
    assert_close(by_pair(linker, stored, held_out=True), by_pair(linker, seen, held_out=True), 0.02)


def test_a_held_out_document_meets_the_kb_that_never_had_it(core_linker, labelled, monkeypatch):
    # With all their terms kept, sums lose a document's terms exactly.
    monkeypatch.setattr("spacy_namesake.kb.merging._MOST_CONTEXTS", 1000)
    monkeypatch.setattr("spacy_namesake.kb.merging._TERMS_A_CONTEXT", np.full(16, 1000))
    for document in labelled[::4]:
        without = core_linker("default").retract([document])
        whole = without.add([document])[0]
        seen = whole.observer.observe(Batch.of([document]))
        expected = by_pair(without, seen, held_out=False)
        assert_close(by_pair(whole, seen, held_out=True), expected, 0.03)


@pytest.mark.slow
def test_the_early_exit_skips_the_encoder_and_keeps_the_links(train_documents, test_documents):
    from spacy_namesake import Settings, build

    linker = build(train_documents, Settings.load("default").updated({"tuning": {"steps": 0}}))[0]
    ranker, seen = linker.scorer, linker.observer.observe(Batch.of(test_documents))
    judgement = ranker.judge(seen, linker.kb)
    assert 0 < len(judgement.encoded) < 0.8 * len(judgement.pairs)
    thorough = replace(linker, scorer=replace(ranker, exit_confidence=np.array(ALWAYS_ENCODE)))
    early, late = (
        [link.entity for links in each.link(test_documents) for link in links]
        for each in (linker, thorough)
    )
    assert np.mean(np.array(early) == np.array(late)) >= 0.97
