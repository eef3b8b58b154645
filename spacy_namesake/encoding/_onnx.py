"""All the glue to ONNX Runtime: write a graph, and run it on one thread.

A graph is a few Protocol Buffers messages, whose field numbers are those of `onnx.proto`. They are
written here because importing the `onnx` package takes a third as long as importing spaCy.
"""

import os
import struct
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..base.columns import Array

MICROSOFT = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

_IR_VERSION = 8
_OPERATOR_SETS = {"": 17, MICROSOFT: 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_FLOAT, _INT, _INTS = 1, 2, 7
_EXTERNAL = 1
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_ENVIRONMENT = threading.Lock()


class Graph:
    """Operators over one float32 input. A value is known by its name."""

    INPUT = "input"

    def __init__(self) -> None:
        self.nodes: list[bytes] = []
        self.constants: dict[str, Array] = {}

    def apply(self, operator: str, *inputs: str | Array, domain: str = "", **options: Any) -> str:
        """Add an operator, and give its result. An empty name leaves an optional input out."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"value{len(self.nodes)}"
        attributes = [_attribute(*option) for option in options.items()]
        self.nodes.append(_message({1: names, 2: result, 4: operator, 5: attributes, 7: domain}))
        return result

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants[name] = np.ascontiguousarray(array)
        return name


class Session:
    """A graph that is ready to run. It has no threads of its own, and any number can share it."""

    def __init__(self, graph: Graph, outputs: Sequence[str], *, prepack: bool = True) -> None:
        """Prepacking rearranges the weights, which pays after a few runs."""
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # It would keep a plan for each length of input.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.disable_prepacking", str(int(not prepack)))
        self._weights = {
            name: runtime.OrtValue.ortvalue_from_numpy(array)
            for name, array in graph.constants.items()
            if _is_external(array)
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        model = _model(graph, outputs)
        self._session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._outputs = list(outputs)

    def __call__(self, value: Array) -> list[Array]:
        return self._session.run(self._outputs, {Graph.INPUT: value})


@cache
def _runtime() -> Any:
    """ONNX Runtime reports to its maker unless a variable forbids that while it is imported."""
    with _ENVIRONMENT:
        before = os.environ.get(_NO_TELEMETRY)
        os.environ[_NO_TELEMETRY] = "1"
        try:
            import onnxruntime

            onnxruntime.disable_telemetry_events()
        finally:
            del os.environ[_NO_TELEMETRY]
            if before is not None:
                os.environ[_NO_TELEMETRY] = before
    return onnxruntime


def _is_external(array: Array) -> bool:
    """A matrix is handed over as it is, and not copied into the message."""
    return array.ndim == 2


def _model(graph: Graph, outputs: Sequence[str]) -> bytes:
    def floats(name: str) -> bytes:
        return _message({1: name, 2: _message({1: _message({1: _ELEMENT_TYPES["float32"]})})})

    tensors = [_tensor(*constant) for constant in graph.constants.items()]
    ends = {11: floats(Graph.INPUT), 12: [floats(name) for name in outputs]}
    sets = [_message({1: domain, 2: version}) for domain, version in _OPERATOR_SETS.items()]
    body = _message({1: graph.nodes, 2: "graph", 5: tensors, **ends})
    return _message({1: _IR_VERSION, 7: body, 8: sets})


def _tensor(name: str, array: Array) -> bytes:
    head = {1: list(array.shape), 2: _ELEMENT_TYPES[array.dtype.name], 8: name}
    if _is_external(array):
        return _message({**head, 13: _message({1: "location", 2: name}), 14: _EXTERNAL})
    return _message({**head, 9: array.tobytes()})


def _attribute(name: str, value: float | int | list[int]) -> bytes:
    kind, field = {float: (_FLOAT, 2), int: (_INT, 3), list: (_INTS, 8)}[type(value)]
    return _message({1: name, field: value, 20: kind})


def _message(fields: dict[int, Any]) -> bytes:
    """From each field's number to its value, or to the list of its values."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
