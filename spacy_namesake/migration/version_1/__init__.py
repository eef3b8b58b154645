"""Format 1, which summed each entity's examples."""

from dataclasses import replace

from ...kb.storage import Stored
from ...settings import Settings
from . import kb, ranker


def upgraded(stored: Stored) -> Stored:
    settings = Settings.model_validate(stored.settings)
    arrays = {n: a for n, a in stored.arrays.items() if not n.startswith(("kb.", "index."))}
    arrays |= kb.upgraded(stored.arrays, settings)
    if settings.scorer.is_calibrated:
        arrays = {name: array for name, array in arrays.items() if not name.startswith("scorer.")}
        arrays |= ranker.upgraded(stored.arrays)
        settings = ranker.with_unraised_threshold(settings)
    return replace(stored, settings=settings.model_dump(), arrays=arrays)
