"""Boosted trees as plain arrays, so that saving them needs no pickle."""

from dataclasses import dataclass

import numpy as np

from ...base.columns import Array, slices

_NODES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees. A leaf is its own child."""

    roots: Array
    feature: Array
    threshold: Array
    children: Array
    """For a value up to the threshold, and for one above it. Shape (nodes, 2)."""
    value: Array

    def log_odds(self, inputs: Array) -> Array:
        """`inputs` has the shape (pairs, features)."""
        sums = np.zeros(len(inputs))
        for some in slices(len(inputs), _NODES_AT_ONCE // len(self.roots) + 1):
            sums[some] = self.value[self._leaves(inputs[some])].sum(axis=1)
        return sums

    def _leaves(self, inputs: Array) -> Array:
        nodes = np.tile(self.roots, (len(inputs), 1))
        while (self.children[nodes, 0] != nodes).any():
            values = np.take_along_axis(inputs, self.feature[nodes], axis=1)
            nodes = self.children[nodes, (values > self.threshold[nodes]).astype(int)]
        return nodes
