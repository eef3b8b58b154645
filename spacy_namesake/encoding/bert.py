"""BERT and its kin as a graph for ONNX Runtime, written straight from the weights.

Each input runs by itself. So nothing is padded, and no input can change another's rounding.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ..base.columns import Array, Ragged
from ._onnx import MICROSOFT, Graph, Session
from .checkpoint import Checkpoint

_Linear = Callable[[Graph, str, Array, Array], str]
"""Adds a linear layer, given its input, its weights of shape (out, in), and its bias."""

# A few channels are far larger than the rest, and would take up all 8 bits. So each is divided by
# this power of its size, and the weights make up for it (SmoothQuant; Xiao et al., 2023).
_SMOOTHING = 0.7
# The probe is too short to tell the sizes of ordinary channels apart, so they are treated alike.
_ORDINARY_SHARE = 0.75
# GELU is never below -0.17, so a piece's largest value plus this bounds them all.
_GELU_MARGIN = np.array([0.5], np.float32)
_TINY = 1e-12


class Bert:
    """Inputs to the states of the last layer and of the one before. Each has a row a piece."""

    def __init__(self, checkpoint: Checkpoint, linear: _Linear, after_gelu: _Linear) -> None:
        graph = Graph()
        self._checkpoint = checkpoint
        self._session = Session(graph, _layers(graph, checkpoint, linear, after_gelu))

    def __call__(self, inputs: Ragged[Array]) -> tuple[Array, Array]:
        last, before = _run(self._session, self._checkpoint, inputs)
        return last, before


def exact(checkpoint: Checkpoint) -> Bert:
    return Bert(checkpoint, _float_linear, _float_linear)


def quantised(checkpoint: Checkpoint, probe: Ragged[Array]) -> tuple[Bert, Array]:
    """The model in int8, scaled to suit `probe`, and the last layer's exact states on that."""
    graph, inputs = Graph(), []

    def watched(graph: Graph, states: str, weight: Array, bias: Array) -> str:
        inputs.append(graph.apply("Abs", states))
        return _float_linear(graph, states, weight, bias)

    last, _ = _layers(graph, checkpoint, watched, _float_linear)
    states, *seen = _run(Session(graph, [last, *inputs], prepack=False), checkpoint, probe)
    sizes = (values.max(axis=0) for values in seen)

    def smoothed(graph: Graph, states: str, weight: Array, bias: Array) -> str:
        return _int8_by_channel(graph, states, weight, bias, next(sizes))

    return Bert(checkpoint, smoothed, _int8_by_piece), states


def _run(session: Session, checkpoint: Checkpoint, inputs: Ragged[Array]) -> list[Array]:
    words, positions, types = (
        checkpoint.weights[f"embeddings.{kind}_embeddings.weight"]
        for kind in ("word", "position", "token_type")
    )
    place = np.arange(len(inputs.values)) - inputs.offsets[inputs.owners]
    embedded = words[inputs.values] + types[0] + positions[place + checkpoint.first_position]
    results = [session(embedded[low:high]) for low, high in pairwise(inputs.offsets.tolist())]
    return [np.concatenate(output) for output in zip(*results, strict=True)]


def _layers(
    graph: Graph, checkpoint: Checkpoint, linear: _Linear, after_gelu: _Linear
) -> Sequence[str]:
    """Add all that follows the embeddings' sum. Gives the last layer and the one before."""
    config, weights = checkpoint.config, checkpoint.weights

    def dense(states: str, name: str, kind: _Linear = linear) -> str:
        return kind(graph, states, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def normalised(states: str, name: str) -> str:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        epsilon = float(config["layer_norm_eps"])
        return graph.apply("LayerNormalization", states, scale, bias, epsilon=epsilon)

    def added(states: str, update: str, name: str, kind: _Linear) -> str:
        return normalised(graph.apply("Add", states, dense(update, f"{name}.dense", kind)), name)

    layers = [normalised(Graph.INPUT, "embeddings")]
    for number in range(config["num_hidden_layers"]):
        name, states = f"encoder.layer.{number}", layers[-1]
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weight, bias = (
            np.concatenate([weights[f"{part}.{kind}"] for part in parts])
            for kind in ("weight", "bias")
        )
        projected = linear(graph, states, weight, bias)
        attended = _attention(graph, projected, config["num_attention_heads"], checkpoint.width)
        states = added(states, attended, f"{name}.attention.output", linear)
        widened = graph.apply("Gelu", dense(states, f"{name}.intermediate.dense"), domain=MICROSOFT)
        layers.append(added(states, widened, f"{name}.output", after_gelu))
    return layers[-1], layers[-2]


def _attention(graph: Graph, projected: str, heads: int, width: int) -> str:
    """From queries, keys and values of shape (pieces, 3 * width), to the shape (pieces, width)."""
    by_head = graph.apply("Reshape", projected, np.array([0, 3, heads, -1], np.int64))
    stacked = graph.apply("Transpose", by_head, perm=[1, 2, 0, 3])
    query, key, value = (graph.apply("Gather", stacked, np.array([i], np.int64)) for i in range(3))
    scale = (width / heads) ** -0.5
    scores = graph.apply("FusedMatMul", query, key, domain=MICROSOFT, transB=1, alpha=scale)
    mixed = graph.apply("MatMul", graph.apply("Softmax", scores), value)
    by_piece = graph.apply("Transpose", mixed, perm=[0, 2, 1, 3])
    return graph.apply("Reshape", by_piece, np.array([-1, width], np.int64))


def _float_linear(graph: Graph, states: str, weight: Array, bias: Array) -> str:
    return graph.apply("Gemm", states, weight, bias, transB=1)


def _int8_by_channel(graph: Graph, states: str, weight: Array, bias: Array, sizes: Array) -> str:
    """`sizes` is the largest value that each channel of the input had. Shape (in,)."""
    ordinary = max(float(np.quantile(sizes, _ORDINARY_SHARE)), _TINY)
    factors = np.maximum(sizes / ordinary, 1) ** _SMOOTHING
    return _int8_linear(graph, graph.apply("Mul", states, 1 / factors), weight * factors, bias)


def _int8_by_piece(graph: Graph, states: str, weight: Array, bias: Array) -> str:
    """After GELU it is a few pieces that are large, so each is scaled by itself."""
    sizes = graph.apply("Add", graph.apply("ReduceMax", states, axes=[1]), _GELU_MARGIN)
    scaled = graph.apply("Mul", states, graph.apply("Reciprocal", sizes))
    product = _int8_linear(graph, scaled, weight, np.zeros_like(bias))
    return graph.apply("Add", graph.apply("Mul", product, sizes), bias)


def _int8_linear(graph: Graph, states: str, weight: Array, bias: Array) -> str:
    steps = np.maximum(np.abs(weight).max(axis=1), _TINY) / 127
    levels = np.rint(weight / steps[:, None]).T
    return _product(graph, states, levels, steps, bias, signed=_can_sum_signed_bytes())


def _product(
    graph: Graph, states: str, levels: Array, steps: Array, bias: Array, *, signed: bool
) -> str:
    """`levels` are whole numbers up to 127, of shape (in, out). Signed bytes are the quicker."""
    zero = np.array([0], np.int8) if signed else np.array([128], np.uint8)
    inputs = states, (levels + zero).astype(zero.dtype), steps, zero, bias
    return graph.apply("DynamicQuantizeMatMul", *inputs, domain=MICROSOFT)


@cache
def _can_sum_signed_bytes() -> bool:
    """Without VNNI, an x86 processor sums pairs of their products in 16 bits, which overflow."""
    graph, width, one = Graph(), 64, np.ones(1, np.float32)
    total = _product(graph, Graph.INPUT, np.full((width, 1), 127), one / 127, one * 0, signed=True)
    (sums,) = Session(graph, [total])(np.ones((width, width), np.float32))
    return np.allclose(sums, width)
