"""The encoders and scorers that a config can choose. Each is imported only when it is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from .encoding.base import Encoder, Runtime, Vectors
    from .intake import Part
    from .linker import Linker
    from .records import Document, Entity
    from .scoring.base import Scorer
    from .settings import Settings
    from .text.batch import Batch

_Implementation = TypeVar("_Implementation")
_Trainer = TypeVar("_Trainer")


class EncoderTrainer(Protocol):
    def fit(
        self,
        part: "Part",
        entities: "Sequence[Entity]",
        settings: "Settings",
        runtime: "Runtime",
        texts: "Batch",
    ) -> "tuple[Encoder, Vectors]":
        """The encoder, and the vectors of `part.observed`. `texts` are unlabelled."""


class ScorerTrainer(Protocol):
    def untrained(self, settings: "Settings") -> "Scorer":
        """A scorer that has learned nothing."""

    def fit(self, linker: "Linker", part: "Part | None") -> "Scorer":
        """From the linker's KB. A build also gives the labelled texts, which a refit lacks."""

    def calibrate(self, linker: "Linker", dev: "Sequence[Document]") -> "Linker":
        """Fit the scores or the threshold to labelled mentions, some of which are strangers."""


@dataclass(frozen=True)
class Stage(Generic[_Implementation, _Trainer]):
    class_name: str
    trainer_name: str
    """A module."""

    @property
    def implementation(self) -> type[_Implementation]:
        return resolve_name(f"{__package__}.{self.class_name}")

    @property
    def trainer(self) -> _Trainer:
        return resolve_name(f"{__package__}.{self.trainer_name}")


@dataclass(frozen=True)
class EncoderStage(Stage["Encoder", EncoderTrainer]):
    trains_on_all: bool = False
    """Whether it needs all the labelled data at once, where others take a sample."""
    is_pretrained: bool = False
    """Whether it starts from a model, which can be tuned apart, and run on workers."""


@dataclass(frozen=True)
class ScorerStage(Stage["Scorer", ScorerTrainer]):
    reads_centres: bool = False
    """Whether the KB has to choose each entity's `kb.embeddings` central vectors."""
    is_calibrated: bool = False
    """Whether its scores are probabilities among the candidates and NIL."""


ENCODERS = {
    "none": EncoderStage("encoding.base:NoEncoder", "training.no_encoder"),
    "transformer": EncoderStage(
        "encoding.transformer:TransformerEncoder", "training.transformer", is_pretrained=True
    ),
    "arnn": EncoderStage("arnn.encoder:ArnnEncoder", "arnn.training", trains_on_all=True),
}
SCORERS = {
    "ranker": ScorerStage("scoring.ranker:Ranker", "training.ranker", is_calibrated=True),
    "threshold": ScorerStage(
        "scoring.threshold:ThresholdScorer", "training.threshold", reads_centres=True
    ),
    "arnn": ScorerStage("arnn.scorer:ArnnScorer", "arnn.boosting"),
}
