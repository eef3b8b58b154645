"""The ranker's features, by what they cost. To add one, declare it in one of these modules."""

from typing import Any

from . import contexts, counts, facts, names
from .declaration import Feature

OF_NAMES = (*names.FEATURES, counts.SHORT_FORM)
"""They read `NameEvidence`. The others read `Evidence`."""
OF_WORDS = (*counts.FEATURES, *facts.FEATURES, *contexts.OF_WORDS)
ENCODED = contexts.ENCODED
"""They need a pass of the encoder."""

LEXICAL: tuple[Feature[Any], ...] = (*OF_NAMES, *OF_WORDS)
ALL: tuple[Feature[Any], ...] = (*LEXICAL, *ENCODED)
