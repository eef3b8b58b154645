"""A model's own forward pass in torch, which suits any architecture and any device."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..base.columns import Array, Ragged
from .devices import resolve_device, torch_threads

_PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16}


class Padded:
    """Inputs to the states of the last layer and of the one before. Each has a row a piece."""

    def __init__(self, module: Any, device: str, precision: str) -> None:
        with torch_threads():
            self._module = copy.deepcopy(module).to(resolve_device(device), _PRECISIONS[precision])

    def __call__(self, inputs: Ragged[Array]) -> tuple[Array, Array]:
        with torch_threads(), torch.inference_mode():
            last, before = states_of(self._module, inputs)
        return last.cpu().numpy(), before.cpu().numpy()


def states_of(module: Any, inputs: Ragged[Array]) -> tuple[Tensor, Tensor]:
    ids, mask = pad(inputs, module)
    states = module(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True)
    return states.hidden_states[-1][mask].float(), states.hidden_states[-2][mask].float()


def pad(inputs: Ragged[Array], module: Any) -> tuple[Tensor, Tensor]:
    """Ids and their mask, on the module's device. Both have the shape (inputs, longest)."""
    mask = np.arange(inputs.lengths.max()) < inputs.lengths[:, None]
    ids = np.full(mask.shape, module.config.pad_token_id or 0)
    ids[mask] = inputs.values
    return torch.from_numpy(ids).to(module.device), torch.from_numpy(mask).to(module.device)
