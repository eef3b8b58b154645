"""Run a transformer over many short inputs, as fast as the processor safely allows."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..columns import Array, Ragged, ranges
from ..errors import NamesakeError
from ._huggingface import first_position
from .base import Runtime
from .devices import has_avx2, has_bf16, resolve_device
from .linear import linear_for

Forward = Callable[[Ragged[Array]], tuple[Tensor, Tensor]]
"""Inputs to the states of the last layer and of the one before. Each has a row a piece."""

_BERT_LIKE = ("bert", "roberta", "xlm-roberta")
_LOWEST_SAFE_COSINE = 0.99


def choose_forward(module: Any, runtime: Runtime, probe: Ragged[Array]) -> tuple[str, Forward]:
    """The back end that was asked for, or the fastest whose states on `probe` are close to fp32."""
    device = resolve_device(runtime.device)
    can_quantise = _can_pack(module, device)
    if runtime.backend == "int8" and not can_quantise:
        raise NamesakeError('The int8 back end needs a BERT-like model on the CPU. Use "auto".')
    if runtime.backend != "auto":
        return runtime.backend, _forward(module, runtime.backend, device)
    if can_quantise and has_avx2():
        quantised = _forward(module, "int8", device)
        cosines = functional.cosine_similarity(
            quantised(probe)[0], _padded_forward(module, probe)[0]
        )
        if cosines.mean() >= _LOWEST_SAFE_COSINE:
            return "int8", quantised
    backend = "bf16" if has_bf16(device) else "fp32"
    return backend, _forward(module, backend, device)


def training_forward(module: Any, inputs: Ragged[Array]) -> tuple[Tensor, Tensor]:
    """A pass that carries gradients to the module's weights as they are now."""
    if _can_pack(module, module.device):
        return _PackedBert(module, "fp32")(inputs)
    return _padded_forward(module, inputs)


def _padded_forward(module: Any, inputs: Ragged[Array]) -> tuple[Tensor, Tensor]:
    """The model's own forward pass, which suits any architecture."""
    ids, mask = pad(inputs, module)
    states = module(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
    return states[-1][mask].float(), states[-2][mask].float()


def pad(inputs: Ragged[Array], module: Any) -> tuple[Tensor, Tensor]:
    """Ids and their mask, on the module's device. Both have the shape (inputs, longest)."""
    mask = np.arange(inputs.lengths.max()) < inputs.lengths[:, None]
    ids = np.full(mask.shape, module.config.pad_token_id or 0)
    ids[mask] = inputs.values
    return torch.from_numpy(ids).to(module.device), torch.from_numpy(mask).to(module.device)


def _can_pack(module: Any, device: torch.device) -> bool:
    config = module.config
    is_absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    is_bert_like = config.model_type in _BERT_LIKE and config.hidden_act == "gelu" and is_absolute
    return is_bert_like and device.type == "cpu"


def _forward(module: Any, backend: str, device: torch.device) -> Forward:
    if _can_pack(module, device):
        return _PackedBert(module, backend)
    dtype = torch.bfloat16 if backend == "bf16" else torch.float32
    converted = copy.deepcopy(module).to(device, dtype)
    return lambda inputs: _padded_forward(converted, inputs)


class _PackedBert:
    """BERT with no padding, so that no work is wasted and no input affects another."""

    def __init__(self, module: Any, backend: str) -> None:
        self._module = module
        self._layers = [_Layer(layer, backend) for layer in module.encoder.layer]

    def __call__(self, inputs: Ragged[Array]) -> tuple[Tensor, Tensor]:
        lengths = inputs.lengths
        positions = ranges(np.zeros_like(lengths), lengths)[1] + first_position(self._module)
        ids = torch.from_numpy(inputs.values)[None]
        states = self._module.embeddings(
            input_ids=ids,
            position_ids=torch.from_numpy(positions)[None],
            token_type_ids=torch.zeros_like(ids),
        )[0]
        changes = np.flatnonzero(np.diff(lengths, prepend=0, append=0))
        runs = list(zip(np.diff(changes).tolist(), lengths[changes[:-1]].tolist(), strict=True))
        before = states
        for layer in self._layers:
            before, states = states, layer(states, runs)
        return states, before


class _Layer:
    def __init__(self, layer: Any, backend: str) -> None:
        linear = linear_for(backend)
        attention = layer.attention.self
        self._heads = attention.num_attention_heads
        self._project = linear(attention.query, attention.key, attention.value)
        self._mix = linear(layer.attention.output.dense)
        self._widen = linear(layer.intermediate.dense)
        self._narrow = linear(layer.output.dense)
        self._norms = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def __call__(self, states: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """`runs` says how many inputs of what length follow each other in `states`."""
        projected = self._project(states).split([count * length for count, length in runs])
        attended = []
        for part, (count, length) in zip(projected, runs, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            heads = functional.scaled_dot_product_attention(query, key, value)
            attended.append(heads.transpose(1, 2).reshape(count * length, -1))
        states = self._norms[0](states + self._mix(torch.cat(attended)))
        return self._norms[1](states + self._narrow(functional.gelu(self._widen(states))))
