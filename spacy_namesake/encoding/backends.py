"""Choose how to run a transformer: as fast as leaves its links as they are."""

from collections.abc import Callable

import numpy as np

from ..base.columns import Array, Ragged
from ..errors import NamesakeError
from . import bert
from .base import Runtime, unit
from .checkpoint import Checkpoint

Forward = Callable[[Ragged[Array]], tuple[Array, Array]]
"""Inputs to the states of the last layer and of the one before. Each has a row a piece."""

# It sets the scales of int8, so it has the brackets, numbers and punctuation of real windows.
_PROBE = [
    "In 1911, after two years at sea, [Mary Baker] sold the company and moved to a farm near York.",
    '"We can\'t win the election," [Okafor] told reporters (see page 4); shares fell by 6% - and',
    "[Atlas], an album of songs by the band, which scientists say is about water, war & God",
]
_LOWEST_SAFE_COSINE = 0.995


def choose_forward(checkpoint: Checkpoint, runtime: Runtime, *, pools: bool) -> tuple[str, Forward]:
    """The back end that was asked for, or the fastest that is safe.

    Rounding averages out only where a vector `pools` many pieces. It changes 2% of the links that
    rest on one piece's state, so those get fp32.
    """
    backend = "fp32" if runtime.backend == "auto" and not pools else runtime.backend
    if backend == "bf16" or runtime.device != "cpu" or not checkpoint.is_bert_like:
        return _in_torch(checkpoint, runtime.device, backend)
    if backend != "fp32":
        probe = _probe(checkpoint)
        forward, exact = bert.quantised(checkpoint, probe)
        if backend == "int8" or _is_close(forward(probe)[0], exact):
            return "int8", forward
    return "fp32", bert.exact(checkpoint)


def _in_torch(checkpoint: Checkpoint, device: str, backend: str) -> tuple[str, Forward]:
    from .devices import has_bf16, resolve_device
    from .padded import Padded

    if backend == "int8":
        raise NamesakeError('The int8 back end needs a BERT-like model on the CPU. Use "auto".')
    module = checkpoint.pretrained.module
    if backend != "auto":
        return backend, Padded(module, device, backend)
    exact = Padded(module, device, "fp32")
    if has_bf16(resolve_device(device)):
        forward, probe = Padded(module, device, "bf16"), _probe(checkpoint)
        if _is_close(forward(probe)[0], exact(probe)[0]):
            return "bf16", forward
    return "fp32", exact


def _probe(checkpoint: Checkpoint) -> Ragged[Array]:
    tokenizer = checkpoint.tokenizer
    inputs = [
        [*tokenizer.prefix, *encoding.ids, *tokenizer.suffix][: tokenizer.max_length]
        for encoding in tokenizer.split(_PROBE)
    ]
    return Ragged.from_lengths(np.array([len(ids) for ids in inputs]), np.concatenate(inputs))


def _is_close(states: Array, exact: Array) -> bool:
    return bool((unit(states) * unit(exact)).sum(axis=1).mean() >= _LOWEST_SAFE_COSINE)
