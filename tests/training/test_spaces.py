import numpy as np
import pytest

from spacy_namesake import Document, Entity, Mention, Runtime, Settings
from spacy_namesake.encoding.base import DESCRIPTION, unit
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.kb.rows import Part
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import spaces, transformer

NO_LABELS = Part(Batch.of([]), np.arange(0), np.arange(0))


@pytest.fixture(scope="module")
def settings(tiny_bert):
    changes = {"encoder": {"name": str(tiny_bert)}, "tuning": {"steps": 0}}
    return Settings.load("default").updated(changes)


@pytest.fixture(scope="module")
def texts(train_documents):
    """They share a formula, as the texts of one archive do."""
    formula = " The team won the first city game." * 3
    return Batch.of([Document("", d.text + formula, d.mentions) for d in train_documents])


def views(encoder, batch):
    rows = np.arange(len(batch))
    vectors = encoder.encode(batch, rows)
    return vectors.first, vectors.context, encoder.static_vectors(batch, rows)


def mean_cosines(encoder, batch):
    return np.array([np.sum(unit(view).mean(axis=0) ** 2) for view in views(encoder, batch)[1:]])


def test_texts_and_descriptions_take_out_what_they_share(settings, texts):
    abouts = [f"member of the first city team, born in {1900 + year}" for year in range(60)]
    entities = [Entity(str(n), "Ann", description=about) for n, about in enumerate(abouts)]
    mention = Mention(0, 3, label=DESCRIPTION)
    descriptions = Batch.of([Document("", f"Ann, {about}", (mention,)) for about in abouts])
    bare = transformer.fit(NO_LABELS, [], settings, Runtime())[0]
    taught = transformer.fit(NO_LABELS, entities, settings, Runtime(), texts)[0]
    assert mean_cosines(taught, texts).max() < 0.02 < mean_cosines(bare, texts).min()
    assert (mean_cosines(taught, descriptions) < mean_cosines(bare, descriptions) / 2).all()


def test_a_large_corpus_gets_narrower_vectors_which_survive_saving(settings, texts, monkeypatch):
    for name, value in {"_FIRST_WIDTH": 8, "_CONTEXT_WIDTH": 16, "_STATIC_WIDTH": 4}.items():
        monkeypatch.setattr(spaces, name, value)
    monkeypatch.setattr(spaces, "_ENOUGH_VECTORS", 200)
    rows = np.flatnonzero([mention.is_example for mention in texts.mentions])
    encoder, vectors = transformer.fit(Part(texts, rows, rows), [], settings, Runtime())
    restored = TransformerEncoder.from_arrays(dict(encoder.arrays()), settings, Runtime())
    first, context, static = views(restored, texts)
    assert [view.shape[1] for view in (first, context, static)] == [8, 16, 4]
    np.testing.assert_array_equal(static, views(encoder, texts)[2])
    again = restored.encode(texts, rows)
    np.testing.assert_allclose(again.first, vectors.first, atol=1e-5)
    np.testing.assert_allclose(again.context, vectors.context, atol=1e-5)
