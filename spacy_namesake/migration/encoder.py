"""The transformer encoder of formats 1 and 2."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
import safetensors
import srsly

from ..base.columns import Array, flatten
from ..encoding.pooling import Space
from ..encoding.saved_model import SavedModel
from ..kb.storage import Stored

_MODEL, _SPACE = "encoder.model", "encoder.space"
_FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def upgraded(stored: Stored) -> Stored:
    if _MODEL not in stored.arrays:
        return stored
    arrays = dict(stored.arrays)
    arrays |= flatten(_saved_model(arrays.pop(_MODEL)), _MODEL)
    if f"{_SPACE}.rarity" in arrays and f"{_SPACE}.depth" not in arrays:
        arrays |= flatten(_space(arrays), _SPACE)
    return replace(stored, arrays=arrays)


def _saved_model(data: Array) -> SavedModel:
    """From the bytes of a spacy-transformers model: its first layer's msgpack, inside Thinc's."""
    # Each step copies the weights, so `pop` lets go of the copy before.
    message: Any = srsly.msgpack_loads(cast(bytes, data.data))
    message = srsly.msgpack_loads(message.pop("shims")[1][0])
    weights = {
        name: _floats(tensor)
        for name, tensor in safetensors.deserialize(message.pop("state"))
        if tensor["dtype"] in _FLOAT_TYPES
    }
    files = {name: file for name, file in message["tokenizer"].items() if name != "kwargs"}
    return SavedModel.of(message["config"], weights, files)


def _floats(tensor: Mapping[str, Any]) -> Array:
    """Format 1 kept a model in the precision that it was published in."""
    values = np.frombuffer(tensor["data"], _FLOAT_TYPES[tensor["dtype"]]).reshape(tensor["shape"])
    if tensor["dtype"] == "BF16":  # NumPy lacks this type, which is the upper half of a float32.
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values


def _space(arrays: Mapping[str, Array]) -> Space:
    """Format 1 kept every direction, pooled two layers, and had no centre of descriptions."""
    rarity, centres, whitening = (
        arrays[f"{_SPACE}.{field}"] for field in ("rarity", "centres", "whitening")
    )
    identity = np.eye(len(whitening), dtype=np.float32)
    return Space(rarity, centres[[0, 1, 1]], whitening, identity, np.array([2]))
