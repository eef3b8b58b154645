import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from spacy_namesake import Runtime, Settings
from spacy_namesake.papers import masked
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import transformer


@pytest.fixture
def settings(tiny_bert):
    tuning = {"steps": 12, "batch_size": 8, "learning_rate": 0.01}
    return Settings.load("paper").updated({"encoder": {"name": str(tiny_bert)}, "tuning": tuning})


def tuned(documents, settings):
    batch = Batch.of(documents)
    encoder = transformer.load([batch], settings, Runtime(backend="fp32"))
    return encoder.checkpoint.pretrained.module, masked.tune(encoder, batch, settings)


def test_half_the_mentions_become_another_of_their_text(marked, settings):
    batch = Batch.of([marked("x {a} y {b c} z"), marked("{d} x")])
    encoder = transformer.load([batch], settings, Runtime())
    windows, rng = encoder.windows(batch, np.arange(3)), np.random.default_rng(0)
    spell = AutoTokenizer.from_pretrained(settings.encoder.name).convert_ids_to_tokens
    seen = []
    for _ in range(200):
        exercise = masked.swap_mentions(windows, batch.document, np.arange(2), rng)
        assert spell(exercise.targets) == list("abcd")
        rest = np.delete(exercise.inputs.values, exercise.places)
        assert "".join(spell(rest)) == "[CLS]x[]y[]z[SEP][CLS][]x[SEP]"
        seen.append("".join(spell(exercise.inputs.values[exercise.places])))
    assert set(seen) == {"abcd", "bbcd", "aaad", "baad"}
    assert np.mean([text[0] == "b" for text in seen]) == pytest.approx(0.5, abs=0.1)


def test_tuning_lowers_the_held_out_loss_and_is_seeded(train_documents, settings):
    (module, result), (other, again) = (tuned(train_documents, settings) for _ in range(2))
    assert result == again
    assert result.steps == 12
    assert result.error_after < result.error_before - 0.5
    assert not module.training
    assert all(map(torch.equal, module.parameters(), other.parameters()))
    untuned = transformer.load([], settings, Runtime()).checkpoint.pretrained.module
    assert not torch.equal(*(m.encoder.layer[0].output.dense.weight for m in (module, untuned)))


def test_one_document_leaves_nothing_to_hold_out(train_documents, settings):
    assert tuned(train_documents[:1], settings)[1] is None
