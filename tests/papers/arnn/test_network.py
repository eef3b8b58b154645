import numpy as np
import pytest
import torch

from spacy_namesake.papers.arnn.network import Attention, Network
from spacy_namesake.settings import ArnnSettings


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@torch.no_grad()
def test_attention_is_equations_2_and_3():
    attention, outputs, candidate = Attention(4), torch.randn(1, 3, 4), torch.randn(1, 4)
    a, b = attention.of_output.weight.numpy(), attention.of_candidate.weight.numpy()
    bias, w = attention.of_output.bias.numpy(), attention.value.weight.numpy()[0]
    steps = outputs[0].numpy()
    values = np.exp([w @ np.tanh(a @ o + b @ candidate[0].numpy() + bias) for o in steps])
    expected = sum(value / values.sum() * o for value, o in zip(values, steps, strict=True))
    assert attention(outputs, torch.tensor([0]), candidate)[0].numpy() == pytest.approx(
        expected, abs=1e-6
    )


@torch.no_grad()
def test_two_candidates_get_different_weights():
    weights = Attention(8).weights(torch.randn(1, 5, 8), torch.tensor([0, 0]), torch.randn(2, 8))
    assert weights.sum(dim=1).tolist() == pytest.approx([1, 1])
    assert (weights[0] - weights[1]).abs().max() > 0.005


@torch.no_grad()
@pytest.mark.parametrize("attention", [True, False])
def test_only_attention_reads_outputs_before_the_last(attention):
    network = Network(9, ArnnSettings(width=8, attention=attention)).eval()
    sides, pair = network.read(torch.randint(9, (1, 2, 5))), (torch.tensor([0]), torch.randn(1, 8))
    blanked = [torch.cat([side[:, :-1] * 0, side[:, -1:]], dim=1) for side in sides]
    assert torch.equal(network(sides, *pair), network(blanked, *pair)) != attention


def test_restoring_weights_uses_no_random_numbers():
    settings = ArnnSettings(width=8)
    weights, state = Network(9, settings).weights(), torch.get_rng_state()
    restored = Network.from_weights(weights, settings)
    assert torch.equal(state, torch.get_rng_state())
    assert not restored.training
    assert all(np.array_equal(array, weights[name]) for name, array in restored.weights().items())
