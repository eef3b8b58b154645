"""The encoders and scorers that a config can choose. Each is imported only when it is chosen."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Stage:
    class_name: str
    trainer_name: str
    """A module that has `fit`, and for a scorer also `calibrate`."""
    reads_terms: bool = False
    """Whether the KB has to store the words around its examples."""
    trains_on_all: bool = False
    """Whether it needs all the labelled data at once, where others take a sample."""

    @property
    def implementation(self) -> Any:
        return resolve_name(f"{__package__}.{self.class_name}")

    @property
    def trainer(self) -> Any:
        return resolve_name(f"{__package__}.{self.trainer_name}")


ENCODERS = {
    "none": Stage("encoding.base:NoEncoder", "training.no_encoder"),
    "transformer": Stage("encoding.transformer:TransformerEncoder", "training.transformer"),
    "arnn": Stage("arnn.encoder:ArnnEncoder", "arnn.training", trains_on_all=True),
}
SCORERS = {
    "ranker": Stage("scoring.ranker:Ranker", "training.ranker", reads_terms=True),
    "threshold": Stage("scoring.threshold:ThresholdScorer", "training.threshold"),
    "arnn": Stage("arnn.scorer:ArnnScorer", "arnn.boosting"),
}
