"""A transformer and its tokenizer as plain arrays, which is how a pipeline stores them."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..base.columns import Array, Ragged, Strings


@dataclass(frozen=True)
class SavedModel:
    config: Array
    """The Hugging Face config, as JSON in UTF-8."""
    weights: Array
    """All the weights end to end, so that they are one memory map. Float32, of one dimension."""
    shapes: Array
    """Each weight's name and shape, in the order of `weights`, as JSON in UTF-8."""
    tokenizer_names: Strings
    tokenizer_files: Ragged[Array]
    """The bytes of each file that `tokenizer_names` lists."""

    @classmethod
    def of(
        cls, config: Mapping[str, Any], weights: Mapping[str, Array], files: Mapping[str, bytes]
    ) -> Self:
        """Names are sorted, so that equal models give equal arrays."""
        weights, files = dict(sorted(weights.items())), dict(sorted(files.items()))
        return cls(
            _as_json(config),
            np.concatenate([weight.ravel() for weight in weights.values()], dtype=np.float32),
            _as_json([(name, weight.shape) for name, weight in weights.items()]),
            Strings.of(files),
            Ragged.from_lengths(
                np.array([len(data) for data in files.values()], np.int64),
                np.frombuffer(b"".join(files.values()), np.uint8),
            ),
        )

    def read_config(self) -> dict[str, Any]:
        return json.loads(self.config.tobytes())

    def read_weights(self) -> dict[str, Array]:
        """Views of `weights`, and no copies, so that processes share them."""
        shapes = dict(json.loads(self.shapes.tobytes()))
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = np.split(self.weights, ends[:-1])
        return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}

    def read_tokenizer_files(self) -> dict[str, bytes]:
        files = np.split(self.tokenizer_files.values, self.tokenizer_files.offsets[1:-1])
        return dict(zip(self.tokenizer_names.tolist(), map(Array.tobytes, files), strict=True))


def _as_json(value: Any) -> Array:
    return np.frombuffer(json.dumps(value, sort_keys=True).encode(), np.uint8)
