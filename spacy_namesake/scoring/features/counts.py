"""How often a candidate is meant, and how much is known of it."""

from operator import attrgetter

import numpy as np

from ...base.columns import Array, group_max
from ...kb.examples import Source, is_self_labelled
from ..evidence import Evidence, NameEvidence
from .declaration import DOCUMENT, NAME, Feature

POPULARITY, RIVALS, EXAMPLES = "popularity", "other bearers", "examples"

# What an entity that was never seen counts as, beside rivals that were.
_UNSEEN_USES, _UNSEEN_DOCUMENTS = 0.3, 0.5


def _share_of_the_name(evidence: Evidence) -> Array:
    uses = evidence.uses
    return np.log((uses / _UNSEEN_USES + 1) / (_all_uses(evidence) + 1))


def _all_uses(evidence: Evidence) -> Array:
    return np.bincount(evidence.mention, evidence.uses)[evidence.mention]


def _behind_the_first(evidence: Evidence, counts: Array) -> Array:
    """The log of each count over the highest among the mention's contenders, and at most 0."""
    most = group_max(evidence.mention, counts * evidence.is_contender, len(evidence.queries))
    return np.log(counts / np.maximum(most[evidence.mention], counts))


def _popularity(evidence: Evidence) -> Array:
    """Against the contenders that have one, so that its unit does not matter."""
    logs = np.log1p(evidence.listed("popularity"))
    is_given, logs = ~np.isnan(logs), np.nan_to_num(logs)
    mean = evidence.over_contenders(logs) / evidence.over_contenders(is_given).clip(1)
    return (logs - mean).clip(max=3) * is_given * evidence.is_contender


def _described_above_rivals(evidence: Evidence) -> Array:
    """Where a list describes only some of a name's bearers, those are the ones that matter."""
    is_listed = ~evidence.is_stranger
    is_described = evidence.description >= 0
    share = evidence.over_contenders(is_described) / evidence.over_contenders(is_listed).clip(1)
    return (is_described - share) * is_listed * evidence.is_contender


def _named_in_full(evidence: Evidence) -> Array:
    profiles = evidence.profiles
    documents = profiles.column(attrgetter("documents")) * (profiles.source == Source.NAMED)
    return np.log1p(profiles.total(documents))[evidence.profile]


def _involved_in(evidence: Evidence) -> Array:
    """People who write or receive letters are often mentioned in them too."""
    profiles = evidence.profiles
    documents = profiles.column(attrgetter("weight")) * (profiles.source == Source.INVOLVED)
    return np.log1p(profiles.total(documents))[evidence.profile]


def _doubtful_stranger(evidence: Evidence) -> Array:
    """The log of the chance that a stranger who was only guessed at is there at all."""
    return np.log(evidence.documents.clip(_UNSEEN_USES**2, 1)) * evidence.is_stranger


def _is_well_known(evidence: Evidence) -> Array:
    """From 0 to 1, by the labels of the mention's best known contender."""
    profiles, documents = evidence.profiles, evidence.documents.clip(1)
    labelled = profiles.column(attrgetter("documents")) * ~is_self_labelled(profiles.source)
    known = (1 - 1 / documents) * profiles.total(labelled)[evidence.profile] / documents
    known *= evidence.is_contender & ~evidence.is_stranger
    # A short form can rely on its antecedent's context, so its own needs to match half as well.
    share = np.array([0.5 if naming.antecedent else 1.0 for naming in evidence.queries.namings])
    return (group_max(evidence.mention, known, len(share)) * share)[evidence.mention]


def _rivals(evidence: Evidence) -> Array:
    return np.bincount(evidence.mention)[evidence.mention] - 1


SHORT_FORM: Feature[NameEvidence] = Feature(
    "short form alone",
    RIVALS,
    lambda e: ~e.candidates.traits.is_full_name & (e.candidates.antecedent.side == 0),
)
"""Its weight holds the share of strangers among pseudo-labels, which are all short forms."""

NO_MENTIONS: tuple[Feature[Evidence], ...] = (
    Feature("description only", EXAMPLES, lambda e: e.has_context & (e.documents == 0)),
    # With no context to compare, the name alone has to decide.
    Feature("name only", EXAMPLES, lambda e: ~e.has_context, 1.0),
)
WELL_KNOWN: Feature[Evidence] = Feature("well known", EXAMPLES, _is_well_known, -2.5)
"""The more examples a name's bearers have, the more like them their mentions are expected to be."""

FEATURES: tuple[Feature[Evidence], ...] = (
    Feature("share of the name", POPULARITY, _share_of_the_name, 0.5, 1),
    Feature(
        "share of documents",
        POPULARITY,
        lambda e: _behind_the_first(e, e.documents + _UNSEEN_DOCUMENTS),
        0.4,
        1,
    ),
    Feature("documents", POPULARITY, lambda e: np.log(np.maximum(e.documents, 1))),
    Feature("named in full", POPULARITY, _named_in_full),
    Feature("involved in documents", POPULARITY, _involved_in, 1.0, 1),
    Feature("described above rivals", POPULARITY, _described_above_rivals, 2.5, 1),
    Feature("popularity", POPULARITY, _popularity, 0.7, 1),
    Feature("share of mentions", NAME, lambda e: (e.uses + 0.1) / (e.mentions + 0.2) - 0.5, 0.5, 1),
    Feature("uses of the name", RIVALS, lambda e: np.log1p(_all_uses(e))),
    Feature("candidates", RIVALS, lambda e: np.log1p(_rivals(e))),
    Feature("no rival", RIVALS, lambda e: _rivals(e) == 0),
    Feature("known stranger", RIVALS, lambda e: e.is_stranger),
    Feature("doubtful stranger", RIVALS, _doubtful_stranger, 1.0, 1),
    Feature("described", EXAMPLES, lambda e: e.description >= 0),
    *NO_MENTIONS,
    WELL_KNOWN,
    Feature("scarcity", EXAMPLES, lambda e: 1 / np.maximum(e.documents, 1) - 1, is_noised=True),
    Feature(
        "repeats", DOCUMENT, lambda e: np.log(e.occurrences.repeats[e.mention]), is_noised=True
    ),
    # Training never sees this: it holds the mention's own document out.
    Feature("labelled in this document", DOCUMENT, lambda e: e.is_labelled_here, 3.0, 1),
)
