"""The trainer for the Namesakes paper's scorer, which has only T_L to choose."""

from collections.abc import Sequence

from ..kb.rows import Part
from ..linker import Linker
from ..records import Document
from ..settings import Settings
from ..training.outcomes import Outcomes
from .threshold import ThresholdScorer


def untrained(settings: Settings) -> ThresholdScorer:
    return ThresholdScorer()


def fit(linker: Linker, part: Part | None) -> ThresholdScorer:
    return ThresholdScorer()


def calibrate(linker: Linker, dev: Sequence[Document]) -> Linker:
    """Set the threshold that errs least on `dev`. If no stranger has a candidate, 0 would win."""
    outcomes = Outcomes.on(linker, dev)
    if not outcomes.is_stranger.any():
        return linker
    return linker.with_settings({"scorer": {"threshold": outcomes.threshold_for_fewest_errors()}})
