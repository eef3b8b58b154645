"""Several linear layers over one input, as a single product in the precision of a back end."""

import torch
from torch import Tensor
from torch.nn import functional

from .devices import has_avx2, has_vnni

_TINY = 1e-12
# For oneDNN: a scale and a zero point, and a result with no bias and no activation.
_UNSCALED = 1.0, 0
_PLAIN = None, *_UNSCALED, torch.float32, "none", (), ""


class Linear:
    dtype = torch.float32

    def __init__(self, *layers: torch.nn.Linear) -> None:
        self.weight = torch.cat([layer.weight for layer in layers]).to(self.dtype)
        self.bias = torch.cat([layer.bias for layer in layers]).to(self.dtype)

    def __call__(self, states: Tensor) -> Tensor:
        return functional.linear(states.to(self.dtype), self.weight, self.bias)


class HalfLinear(Linear):
    dtype = torch.bfloat16


class Int8Linear(Linear):
    """Each piece is scaled by itself, so that its result does not depend on the batch."""

    def __init__(self, *layers: torch.nn.Linear) -> None:
        super().__init__(*layers)
        weight, scale = _quantised(self.weight, 127)
        self.weight, self._scale = weight.t(), scale.t()

    def __call__(self, states: Tensor) -> Tensor:
        quantised, scale = _quantised(states, 127)
        product = torch._int_mm(quantised, self.weight).float().mul_(scale)
        return torch.addcmul(self.bias, product, self._scale, out=product)


class Avx2Linear(Linear):
    """Int8 for a processor that sums pairs of products in 16 bits, where full bytes would overflow.

    So the weights have 7 bits. To make up for that, each piece's bytes span only its own range.
    """

    def __init__(self, *layers: torch.nn.Linear) -> None:
        super().__init__(*layers)
        weight, scale = _quantised(self.weight, 63)
        self._terms = torch.stack([(weight * scale).sum(dim=1), self.bias])
        self.weight = torch.ops.onednn.qlinear_prepack(weight, None)
        self._packed = self.weight, scale[:, 0], torch.zeros(len(scale), dtype=torch.int64)

    def __call__(self, states: Tensor) -> Tensor:
        lowest = states.amin(dim=1, keepdim=True)
        step = (states.amax(dim=1, keepdim=True) - lowest).clamp_(min=_TINY).div_(255)
        quantised = torch.addcmul(0.5 - lowest / step, states, step.reciprocal()).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(quantised, *_UNSCALED, *self._packed, *_PLAIN)
        return product.mul_(step).addmm_(functional.pad(lowest, (0, 1), value=1), self._terms)


def linear_for(backend: str) -> type[Linear]:
    if backend == "int8":
        return Avx2Linear if has_avx2() and not has_vnni() else Int8Linear
    return HalfLinear if backend == "bf16" else Linear


def _quantised(rows: Tensor, highest: int) -> tuple[Tensor, Tensor]:
    largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    scale = largest.clamp_(min=_TINY).div_(highest)
    return (rows * scale.reciprocal()).round_().to(torch.int8), scale
