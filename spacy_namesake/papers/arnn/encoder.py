"""The trained network, as the stage that reads text."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from ...base.columns import Array, slices
from ...encoding.base import Runtime, Vectors, unit
from ...encoding.devices import resolve_device, torch_threads
from ...settings import ArnnSettings, Settings
from ...text.batch import Batch
from .network import Network
from .vocabulary import PADDING, Vocabulary

_WEIGHTS = "encoder.network."
_PAIRS_AT_ONCE = 512


@dataclass(frozen=True)
class ArnnEncoder:
    vocabulary: Vocabulary
    network: Network
    typical_words: Array
    """What all contexts share. An added entity that kept it would suit every mention."""
    settings: ArnnSettings
    runtime: Runtime

    @classmethod
    @torch_threads()
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings, runtime: Runtime) -> Self:
        weights = {k.removeprefix(_WEIGHTS): v for k, v in arrays.items() if k.startswith(_WEIGHTS)}
        network = Network.from_weights(weights, settings.arnn).to(resolve_device(runtime.device))
        vocabulary = Vocabulary(arrays["encoder.vocabulary"])
        return cls(vocabulary, network, arrays["encoder.typical_words"], settings.arnn, runtime)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        yield "encoder.vocabulary", self.vocabulary.hashes
        yield "encoder.typical_words", self.typical_words
        for name, array in self.network.weights().items():
            yield _WEIGHTS + name, array

    def encode(self, batch: Batch, rows: Array) -> Vectors:
        """What each mention adds to its entity's embedding after training: its words' direction."""
        means = self.mean_words(batch, rows)
        return as_vectors((means - self.typical_words) * means.any(axis=1, keepdims=True))

    def static_vectors(self, batch: Batch, rows: Array) -> Array:
        return np.zeros((len(rows), 0), np.float32)

    @torch_threads()
    @torch.inference_mode()
    def mean_words(self, batch: Batch, rows: Array) -> Array:
        """The mean embedding of each mention's context, or zeros if it has no known word."""
        words, embeddings = self._contexts(batch, rows).flatten(1), self.network.words.weight
        return functional.embedding_bag(words, embeddings, padding_idx=PADDING).cpu().numpy()

    @torch_threads()
    @torch.inference_mode()
    def log_odds(self, batch: Batch, mention: Array, entities: Array, entity: Array) -> Array:
        """For each pair, sorted by mention, that `entities[entity]` is the mention's entity."""
        rows, place = np.unique(mention, return_inverse=True)
        contexts = self._contexts(batch, rows)
        odds = np.zeros(len(mention), np.float32)
        # A group starts at a mention's first pair, so that no mention is read twice.
        starts = np.unique(np.searchsorted(place, place[::_PAIRS_AT_ONCE]))
        for pairs in np.split(np.arange(len(place)), starts)[1:]:
            first = place[pairs[0]]
            sides = self.network.read(contexts[first : place[pairs[-1]] + 1])
            for some in (pairs[part] for part in slices(len(pairs), _PAIRS_AT_ONCE)):
                inputs = self.tensor(place[some] - first), self.tensor(entities[entity[some]])
                odds[some] = self.network(sides, *inputs).diff()[:, 0].cpu().numpy()
        # Training showed k corrupt pairs for each right one. Without that, 0 is even evidence.
        return odds + math.log(self.settings.corrupt_samples)

    def tensor(self, array: Array) -> torch.Tensor:
        return torch.tensor(array, device=self.network.words.weight.device)

    def _contexts(self, batch: Batch, rows: Array) -> torch.Tensor:
        return self.tensor(self.vocabulary.contexts(batch, rows, self.settings.window))


def as_vectors(embeddings: Array) -> Vectors:
    """The KB sums its examples' context vectors, and that sum is the entity's embedding."""
    return Vectors(np.zeros((len(embeddings), 0), np.float32), unit(embeddings))
