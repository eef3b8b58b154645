import numpy as np
import pytest
from scipy.optimize import approx_fprime

from spacy_namesake.base.columns import Ragged
from spacy_namesake.scoring.features.declaration import Feature
from spacy_namesake.scoring.network import Network
from spacy_namesake.training.network import Objective, averaged, fit_network, widened
from spacy_namesake.training.samples import Choices, Samples

FEATURES = [
    Feature("a", "kind", None, 0.5, 1),
    Feature("b", "kind", None, -1.0, step=0.2),
    Feature("c", "kind", None, 2.0),
]


def samples(inputs, is_right, is_stranger=None):
    """Of two choices each."""
    count = len(inputs) // 2
    is_stranger = np.zeros(len(inputs), bool) if is_stranger is None else is_stranger
    choices = Ragged(np.arange(count + 1) * 2, Choices(inputs, is_stranger, is_right))
    return Samples(choices, np.linspace(0.5, 1.5, count), np.arange(count))


def test_the_gradient_is_that_of_finite_differences():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(12, 3))
    # An entity is right, nothing is, or a known stranger is.
    is_right, is_stranger = np.tile([1, 0, 0, 0, 0, 1], 2) > 0, np.tile([0, 1, 0, 0, 0, 1], 2) > 0
    prior = widened(Network.starting(FEATURES))
    objective = Objective(
        samples(inputs, is_right, is_stranger), inputs, prior, np.r_[1, 0.2, 1], 2
    )
    steps = rng.normal(scale=0.5, size=objective.size)
    expected = approx_fprime(steps, lambda x: objective(x)[0], 1e-7)
    assert objective(steps)[1] == pytest.approx(expected, abs=1e-5)


def test_a_weight_keeps_its_sign_and_one_that_never_varies_its_value():
    rng = np.random.default_rng(0)
    is_right = np.tile([True, False], 200)
    inputs = np.c_[~is_right, is_right * 0.2, np.ones(400)].astype(np.float32)
    prior = Network.starting(FEATURES)
    a, b, c = fit_network(
        samples(inputs, is_right), inputs, prior, FEATURES, penalty=1, rng=rng
    ).weights[:, 0]
    assert (a, c) == pytest.approx((0, 2), abs=0.01)
    assert b > 5


def test_averaged_networks_give_the_mean_logit():
    rng = np.random.default_rng(0)
    names = Network.starting(FEATURES).features
    networks = [
        Network(names, rng.normal(size=(3, 3)), rng.normal(size=3), rng.normal(size=2), 0)
        for _ in range(2)
    ]
    inputs = rng.normal(size=(5, 3))
    expected = np.mean([network.logits(inputs) for network in networks], axis=0)
    assert averaged(networks).logits(inputs) == pytest.approx(expected, abs=1e-5)


def test_weights_go_by_name_and_a_new_feature_gets_its_starting_weight():
    saved = widened(
        Network.starting([Feature("c", "kind", None, 7), Feature("gone", "k", None, 9)])
    )
    assert saved.reading(FEATURES).logits(np.eye(3)).tolist() == [0.5, -1, 7]
