"""The trainer for the Namesakes paper's scorer, which has only T_L to choose."""

from collections.abc import Sequence

from ..columns import Array
from ..kb.entities import Entities
from ..linker import Linker
from ..observation import Observation, Observer
from ..records import Document
from ..scoring.threshold import ThresholdScorer
from .outcomes import Outcomes


def fit(
    seen: Observation, examples: Array, listed: Entities | None, observer: Observer
) -> tuple[ThresholdScorer, None]:
    return ThresholdScorer(), None


def calibrate(linker: Linker, dev: Sequence[Document]) -> Linker:
    """Set the threshold that errs least on `dev`. If no stranger has a candidate, 0 would win."""
    outcomes = Outcomes.on(linker, dev)
    if not outcomes.is_stranger.any():
        return linker
    return linker.with_settings({"scorer": {"threshold": outcomes.threshold_for_fewest_errors()}})
