import math

import numpy as np
import torch

from spacy_namesake import Runtime, Settings
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import near_miss, transformer


def tuned(small_config, documents, **tuning):
    settings = Settings.load("default").updated(small_config("default")["settings"])
    settings, batch = settings.updated({"tuning": tuning}), Batch.of(documents)
    encoder = transformer.load([batch], settings, Runtime(backend="fp32"))
    result = near_miss.tune(encoder.checkpoint.pretrained, encoder, batch, settings)
    return result, torch.cat([p.ravel() for p in encoder.checkpoint.pretrained.module.parameters()])


def test_the_loss_is_low_when_fellows_agree_and_rivals_differ():
    vectors, anchors = torch.tensor([[[1.0, 0], [1, 0], [0, 1], [0, 1]]]), np.ones(4, bool)
    right, wrong = (
        near_miss.near_miss_loss(vectors, np.array(labels), np.zeros(4), anchors)
        for labels in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    assert right < 0.1 < 1 < wrong


def test_tuning_is_seeded_and_changes_the_encoder(small_config, train_documents):
    state = torch.get_rng_state()
    (result, first), (_, second) = (tuned(small_config, train_documents) for _ in range(2))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.equal(first, second)
    assert result.steps == 2
    assert math.isfinite(result.loss_after)

    too_few, untouched = tuned(small_config, train_documents[:5])
    assert too_few is None
    assert not torch.equal(first, untouched)


def test_tuning_stops_when_its_time_is_up(small_config, train_documents):
    result, _ = tuned(small_config, train_documents, steps=1000, seconds=1e-9)
    assert result.steps == 1
