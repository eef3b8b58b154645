"""The transformer encoder: windows in, one pass each, a mention's vectors out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..base.columns import Array, concat, flatten, unflatten
from ..base.progress import progress
from ..settings import EncoderSettings, Settings
from ..text.batch import Batch
from .backends import Forward, choose_forward
from .base import Runtime, Vectors, are_descriptions, unit
from .checkpoint import Checkpoint
from .pooling import Space, context_weights, first_pieces
from .saved_model import SavedModel
from .static import StaticSpace
from .threads import in_threads
from .windows import Windows, make_windows

# Small passes share out well among a processor's cores. An accelerator takes large ones in turn.
_PIECES_A_PASS = 512
_PIECES_A_PASS_ELSEWHERE = 16_384


@dataclass(frozen=True)
class TransformerEncoder:
    checkpoint: Checkpoint
    settings: EncoderSettings
    runtime: Runtime
    space: Space | None = None
    """Without it there are only first-token vectors, as the model gives them."""
    static: StaticSpace | None = None
    """Without it a static vector has no width."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings, runtime: Runtime) -> Self:
        checkpoint = Checkpoint(unflatten(SavedModel, "encoder.model", arrays))
        space = unflatten(Space, "encoder.space", arrays) if settings.encoder.context else None
        # A build sends its encoder to a cluster's workers before the table has been fitted.
        has_table = "encoder.static.table" in arrays
        static = unflatten(StaticSpace, "encoder.static", arrays) if has_table else None
        return cls(checkpoint, settings.encoder, runtime, space, static)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        yield from flatten(self.checkpoint.saved, "encoder.model")
        if self.space:
            yield from flatten(self.space, "encoder.space")
        if self.static:
            yield from flatten(self.static, "encoder.static")

    @property
    def backend(self) -> str:
        """The back end in use: what "auto" came to."""
        return self._forward[0]

    def windows(self, batch: Batch, rows: Array, *, join: bool = True) -> Windows:
        tokenizer, reach = self.checkpoint.tokenizer, self.settings.window
        return make_windows(batch, rows, tokenizer, reach=reach, join=join)

    def encode(self, batch: Batch, rows: Array) -> Vectors:
        if self.runtime.remote and (vectors := self.runtime.remote(self, batch, rows)) is not None:
            return vectors
        is_description = are_descriptions(batch, rows)
        if len(rows):
            vectors = self._pooled(self.windows(batch, rows), is_description)
        else:
            nothing = np.zeros((0, self.checkpoint.width), np.float32)
            vectors = Vectors(nothing, nothing if self.space else nothing[:, :0])
        return self.space.project(vectors, is_description) if self.space else vectors

    def static_vectors(self, batch: Batch, rows: Array) -> Array:
        if self.static is None:
            return np.zeros((len(rows), 0), np.float32)
        return self.static.static_vectors(batch, rows, self.checkpoint.tokenizer.spell)

    def _pooled(self, windows: Windows, is_description: Array) -> Vectors:
        forward = self._forward[1]

        def pool(mentions: Array) -> Vectors:
            part = windows.of_mentions(mentions)
            layers = forward(part.pieces)
            first = layers[0][first_pieces(part)]
            if self.space is None:
                return Vectors(first, first[:, :0])
            weights = context_weights(part, self.space.rarity, is_description[mentions])
            return Vectors(first, weights @ sum(map(unit, layers[: self.space.depth[0]])))

        on_cpu = self.runtime.device == "cpu"
        passes = windows.passes(_PIECES_A_PASS if on_cpu else _PIECES_A_PASS_ELSEWHERE)
        pooled = in_threads(pool, passes) if on_cpu and len(passes) > 1 else map(pool, passes)
        vectors = concat(list(progress(pooled, "Encoding", len(passes))))
        return vectors[np.argsort(np.concatenate(passes))]

    @cached_property
    def _forward(self) -> tuple[str, Forward]:
        return choose_forward(self.checkpoint, self.runtime, pools=self.settings.context)
