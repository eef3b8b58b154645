"""Bring what an earlier release saved to the present format, as it is loaded."""

from dataclasses import replace

from ..settings import Settings
from ..stages import SCORERS
from ..storage import Stored


def upgraded(stored: Stored) -> Stored:
    if stored.version > 1:
        return stored
    from . import kb, ranker

    settings = Settings.model_validate(stored.settings)
    arrays = {n: a for n, a in stored.arrays.items() if not n.startswith(("kb.", "index."))}
    arrays |= kb.upgraded(stored.arrays, settings)
    if SCORERS[settings.scorer.kind].is_calibrated:
        arrays = {name: array for name, array in arrays.items() if not name.startswith("scorer.")}
        arrays |= ranker.upgraded(stored.arrays)
        settings = ranker.with_unraised_threshold(settings)
    return replace(stored, settings=settings.model_dump(), arrays=arrays, version=2)
