import pytest
import torch

from spacy_namesake.encoding.devices import has_avx2
from spacy_namesake.encoding.linear import Avx2Linear, HalfLinear, Int8Linear, Linear

needs_avx2 = pytest.mark.skipif(not has_avx2(), reason="It needs an x86 processor with AVX2.")


@pytest.fixture(params=[Linear, HalfLinear, Int8Linear, pytest.param(Avx2Linear, marks=needs_avx2)])
def kind(request):
    """Each is tested on any processor that can run it, whichever "auto" would choose there."""
    with torch.inference_mode(), torch.random.fork_rng():
        torch.manual_seed(0)
        yield request.param


def test_layers_are_joined_and_each_piece_keeps_its_own_scale(kind):
    layers = torch.nn.Linear(64, 8), torch.nn.Linear(64, 24)
    states = (torch.randn(5, 64) + 1) * torch.tensor([[0], [0.01], [1], [-1], [100]])
    exact = torch.cat([layer(states) for layer in layers], dim=1)
    errors = (kind(*layers)(states) - exact).norm(dim=1) / exact.norm(dim=1)
    assert errors.max() < 0.03


def test_the_largest_products_do_not_overflow(kind):
    layer, states = torch.nn.Linear(64, 8), torch.ones(3, 64)
    layer.weight.fill_(1)
    states[:, 0] = 0
    torch.testing.assert_close(kind(layer)(states).float(), layer(states), rtol=0.01, atol=0)
