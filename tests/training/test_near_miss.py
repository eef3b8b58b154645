import math

import numpy as np
import pytest
import torch

from spacy_namesake import Runtime, Settings
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import near_miss, transformer
from spacy_namesake.training.loop import TuningResult, optimise


def tuned(small_config, documents, **tuning):
    settings = Settings.load("default").updated(small_config("default")["settings"])
    settings, batch = settings.updated({"tuning": {"steps": 1} | tuning}), Batch.of(documents)
    encoder = transformer.load([batch], settings, Runtime(backend="fp32"))
    result = near_miss.tune(encoder, batch, settings)
    return result, torch.cat([p.ravel() for p in encoder.checkpoint.pretrained.module.parameters()])


def test_the_loss_is_low_when_fellows_agree_and_rivals_differ():
    vectors, anchors = torch.tensor([[[1.0, 0], [1, 0], [0, 1], [0, 1]]]), np.ones(4, bool)
    right, wrong = (
        near_miss.near_miss_loss(vectors, np.array(labels), np.zeros(4), anchors)
        for labels in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    assert right < 0.1 < 1 < wrong


def test_the_error_counts_only_rankings():
    vectors, anchors = torch.tensor([[1.0, 0], [1, 0.1], [0, 1], [0.1, 1]]), np.ones(4, bool)
    right, wrong = (
        near_miss.near_miss_error(vectors, np.array(labels), np.zeros(4), anchors)
        for labels in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    assert right == 0
    assert wrong >= 0.5


@pytest.mark.parametrize(("after", "is_kept"), [(0.1, True), (0.199, False), (math.nan, False)])
def test_a_tuned_encoder_is_kept_only_for_a_gain(small_config, monkeypatch, after, is_kept):
    def tune(encoder, batch, settings):
        encoder.checkpoint.pretrained.module.get_input_embeddings().weight.zero_()
        return TuningResult(1, 0.2, after)

    monkeypatch.setattr("spacy_namesake.training.near_miss.tune", tune)
    settings = Settings.load("default").updated(small_config("default")["settings"])
    settings = settings.updated({"tuning": {"steps": 1}})
    encoder = transformer.tuned(transformer.load([], settings, Runtime()), Batch.of([]), settings)
    assert encoder.checkpoint.embeddings.any() != is_kept
    assert encoder.checkpoint.pretrained.module.get_input_embeddings().weight.any() != is_kept


@pytest.mark.parametrize(("sign", "steps"), [(1, 30), (-1, 10)])
def test_tuning_that_gains_nothing_gives_up_early(sign, steps):
    model = torch.nn.Linear(1, 1)
    settings = Settings.load("default").updated({"tuning": {"steps": 30}})
    samples = model, [model.bias], lambda _: model.bias.sum(), iter(range(30))
    checks = lambda _: sign * model.bias.sum(), [0]
    assert optimise(*samples, *checks, settings=settings, device="cpu").steps == steps


def test_tuning_is_seeded_and_changes_the_encoder(small_config, train_documents):
    state = torch.get_rng_state()
    (result, first), (_, second) = (tuned(small_config, train_documents) for _ in range(2))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.equal(first, second)
    assert result.steps == 1
    assert math.isfinite(result.error_after)

    too_few, untouched = tuned(small_config, train_documents[:5])
    assert too_few is None
    assert not torch.equal(first, untouched)


def test_tuning_stops_when_its_time_is_up(small_config, train_documents):
    result, _ = tuned(small_config, train_documents, steps=1000, seconds=1e-9)
    assert result.steps == 1
