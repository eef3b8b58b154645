"""The module that fits each kind of encoder and scorer. Each is imported only when it is chosen."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol

from ..encoding.base import Encoder, Runtime, Vectors
from ..kb.rows import Part
from ..linker import Linker
from ..records import Document, Entity
from ..scoring.base import Scorer
from ..settings import Settings
from ..text.batch import Batch

_ENCODERS = {
    "none": "training.no_encoder",
    "transformer": "training.transformer",
    "arnn": "papers.arnn.training",
}
_SCORERS = {
    "ranker": "training.ranker",
    "threshold": "papers.calibration",
    "arnn": "papers.arnn.boosting",
}


class EncoderTrainer(Protocol):
    def fit(
        self,
        part: Part,
        entities: Sequence[Entity],
        settings: Settings,
        runtime: Runtime,
        texts: Batch,
    ) -> tuple[Encoder, Vectors]:
        """The encoder, and the vectors of `part.observed`. `texts` are unlabelled."""


class ScorerTrainer(Protocol):
    def untrained(self, settings: Settings) -> Scorer:
        """A scorer that has learned nothing."""

    def fit(self, linker: Linker, part: Part | None) -> Scorer:
        """From the linker's KB. A build also gives the labelled texts, which a refit lacks."""

    def calibrate(self, linker: Linker, dev: Sequence[Document]) -> Linker:
        """Fit the scores or the threshold to labelled mentions, some of which are strangers."""


def encoder_trainer(settings: Settings) -> EncoderTrainer:
    return resolve_name(f"spacy_namesake.{_ENCODERS[settings.encoder.kind]}")


def scorer_trainer(settings: Settings) -> ScorerTrainer:
    return resolve_name(f"spacy_namesake.{_SCORERS[settings.scorer.kind]}")
