"""The transformer encoder: windows in, one pass each, a mention's vectors out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch

from ..columns import Array, flatten, unflatten
from ..progress import progress
from ..records import Document, Mention
from ..settings import EncoderSettings, Settings
from ..text.batch import Batch
from ._huggingface import Pretrained
from .backends import Forward, choose_forward
from .base import Runtime, Vectors, are_descriptions
from .glancing import Speller, StaticSpace, remembering
from .pooling import Space, context_vectors, first_vectors
from .windows import Windows, make_windows

_PIECES_A_PASS = {"cpu": 512}
_PIECES_A_PASS_ELSEWHERE = 16_384
_PROBE = Document(
    "probe",
    "In 1911, after two years at sea, Mary Baker sold the company and moved to a farm near York.",
    (Mention(33, 43),),
)


@dataclass(frozen=True)
class TransformerEncoder:
    pretrained: Pretrained
    settings: EncoderSettings
    runtime: Runtime
    space: Space | None = None
    """Without it there are only first-token vectors, as the model gives them."""
    static: StaticSpace | None = None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings, runtime: Runtime) -> Self:
        space = unflatten(Space, "encoder.space", arrays) if settings.encoder.context else None
        pretrained = Pretrained.from_bytes(arrays["encoder.model"].data)
        has_table = "encoder.static.table" in arrays
        static = unflatten(StaticSpace, "encoder.static", arrays) if has_table else None
        return cls(pretrained, settings.encoder, runtime, space, static)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        yield "encoder.model", np.frombuffer(self.pretrained.to_bytes(), np.uint8)
        if self.space:
            yield from flatten(self.space, "encoder.space")
        if self.static:
            yield from flatten(self.static, "encoder.static")

    @property
    def backend(self) -> str:
        """The back end in use: what "auto" came to."""
        return self._forward[0]

    def windows(self, batch: Batch, rows: Array, *, join: bool = True) -> Windows:
        return make_windows(batch, rows, self.pretrained, reach=self.settings.window, join=join)

    @torch.inference_mode()
    def encode(self, batch: Batch, rows: Array) -> Vectors:
        if self.runtime.remote and (vectors := self.runtime.remote(self, batch, rows)) is not None:
            return vectors
        width = self.pretrained.module.config.hidden_size
        first = torch.zeros(len(rows), width)
        context = torch.zeros(len(rows), width if self.space else 0)
        is_description = are_descriptions(batch, rows)
        if len(rows):
            windows = self.windows(batch, rows)
            size = _PIECES_A_PASS.get(self.runtime.device, _PIECES_A_PASS_ELSEWHERE)
            for mentions in progress(windows.passes(size), "Encoding"):
                part = windows.of_mentions(mentions)
                last, before = self._forward[1](part.pieces)
                first[mentions] = first_vectors(part, last).cpu()
                if self.space:
                    context[mentions] = context_vectors(
                        part, last, before, self.space.rarity, is_description[mentions]
                    ).cpu()
        if self.space:
            first, context = self.space.project(first, context, is_description)
        return Vectors(first.numpy(), context.numpy())

    def glance(self, batch: Batch, rows: Array) -> Array:
        if self.static is None:
            return np.zeros((len(rows), 0), np.float32)
        return self.static.glance(batch, rows, self._spell)

    @cached_property
    def _spell(self) -> Speller:
        return remembering(self.pretrained.spell)

    @cached_property
    def _forward(self) -> tuple[str, Forward]:
        probe = self.windows(Batch.of([_PROBE]), np.arange(1)).pieces
        return choose_forward(self.pretrained.module, self.runtime, probe)
