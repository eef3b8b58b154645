"""The ranker's features, by what they cost. To add one, declare it in one of these modules."""

from typing import Any

from . import coherence, contexts, counts, facts, names, regions
from .declaration import Feature

OF_NAMES = (*names.FEATURES, counts.SHORT_FORM, counts.GIVEN)
"""They read `NameEvidence`."""
OF_WORDS = (*counts.FEATURES, *facts.FEATURES, *regions.FEATURES, *contexts.OF_WORDS)
JOINT = (coherence.COHERENCE,)
"""They read `JointEvidence`."""
ENCODED = contexts.ENCODED
"""They need a pass of the encoder."""

LEXICAL: tuple[Feature[Any], ...] = (*OF_NAMES, *OF_WORDS, *JOINT)
ALL: tuple[Feature[Any], ...] = (*LEXICAL, *ENCODED)
