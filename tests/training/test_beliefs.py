import numpy as np
import pytest

from spacy_namesake import Settings, build
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import beliefs


@pytest.fixture(scope="module")
def prior(marked, small_config):
    """The features, and their weights in a KB that is too small to move them."""
    settings = Settings.load("default").updated(small_config("default")["settings"])
    linker, _ = build([marked("{Ann|a} sang.")], settings)
    batch = Batch.of([marked("{Ann} sang.")])
    judgement = linker.scorer.judge(batch, linker.kb, linker.observer)[1][-1]
    return list(judgement.features), judgement.network.weights[:, 0]


def test_every_belief_is_about_a_feature(prior):
    assert set(beliefs._DIRECTED | beliefs._FIXED) <= {name for _, name in prior[0]}


def test_the_sample_never_turns_evidence_against_itself(prior):
    features, weights = prior
    expected = beliefs.expected_weights(features)
    assert not np.allclose(weights, expected)
    assert (weights * expected > -1e-6).all()
