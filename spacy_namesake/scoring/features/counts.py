"""How often a candidate is meant, and how much is known of it."""

from operator import attrgetter

import numpy as np

from ...base.columns import Array, group_max
from ...kb.examples import Source, is_self_labelled
from ..evidence import Evidence, NameEvidence
from .declaration import DOCUMENT, NAME, Feature
from .name_measures import Kind, entity_kind

POPULARITY, RIVALS, EXAMPLES = "popularity", "other bearers", "examples"

# The uses that an entity which was never seen counts as having, beside rivals that were.
_UNSEEN_USES = 0.3
# In bytes. Descriptions that are shorter than this are much alike.
_SHORT_DESCRIPTION = 30


def _share_of_the_name(evidence: Evidence) -> Array:
    all_uses = np.bincount(evidence.mention, evidence.uses)[evidence.mention]
    return np.log((evidence.uses / _UNSEEN_USES + 1) / (all_uses + 1))


def _share_of_its_mentions(evidence: Evidence) -> Array:
    """How often the entity is called so, less a half."""
    profiles = evidence.profiles
    mentions = profiles.total(profiles.column(attrgetter("count")))[evidence.profile]
    return (evidence.uses + 0.1) / (mentions + 0.2) - 0.5


def _above_contenders(evidence: Evidence, values: Array, is_known: Array) -> Array:
    """A contender's value less the mean of those that are known. The others' must be 0."""
    mean = evidence.over_contenders(values) / evidence.over_contenders(is_known).clip(1)
    return (values - mean) * is_known * evidence.is_contender


def _popularity(evidence: Evidence) -> Array:
    """Against the contenders that have one, so that its unit does not matter."""
    logs = np.log1p(evidence.listed("popularity"))
    return _above_contenders(evidence, np.nan_to_num(logs), ~np.isnan(logs)).clip(max=3)


def _length_of_the_description(evidence: Evidence) -> Array:
    """A list says most of those who matter most."""
    lengths = evidence.kb.select(attrgetter("description"), evidence.row).lengths
    logs = np.log1p(lengths / _SHORT_DESCRIPTION)
    return _above_contenders(evidence, logs, ~evidence.is_stranger)


def _involved_in(evidence: Evidence) -> Array:
    """People who write or receive letters are often mentioned in them too."""
    profiles = evidence.profiles
    documents = profiles.column(attrgetter("weight")) * (profiles.source == Source.INVOLVED)
    return np.log1p(profiles.total(documents))[evidence.profile]


def _is_well_known(evidence: Evidence) -> Array:
    """From 0 to 1, by the labels of the mention's best known contender."""
    profiles, documents = evidence.profiles, evidence.documents.clip(1)
    labelled = profiles.column(attrgetter("documents")) * ~is_self_labelled(profiles.source)
    known = (1 - 1 / documents) * profiles.total(labelled)[evidence.profile] / documents
    known *= evidence.is_contender & ~evidence.is_stranger
    # A short form can rely on its antecedent's context, so its own needs to match half as well.
    share = np.array([0.5 if naming.antecedent else 1.0 for naming in evidence.queries.namings])
    return (group_max(evidence.mention, known, len(share)) * share)[evidence.mention]


def _is_short_form(evidence: NameEvidence) -> Array:
    """A part of a name that is no organisation's, or a titled surname, with no antecedent."""
    candidates = evidence.candidates
    is_part = candidates.comparison.missing_word | candidates.traits.is_titled
    is_part &= entity_kind(evidence) != Kind.ORGANIZATION
    return is_part & ~candidates.traits.is_full_name & (candidates.antecedent.side == 0)


SHORT_FORM: Feature[NameEvidence] = Feature("short form alone", RIVALS, _is_short_form, 0.7)
COMMON: Feature[Evidence] = Feature("common name", NAME, lambda e: e.commonness * ~e.is_stranger)
OPEN_TO_STRANGERS = SHORT_FORM, COMMON
"""Names that anybody may bear. Their weights also get the log odds that one is no stranger's."""
GIVEN: Feature[NameEvidence] = Feature("given", RIVALS, lambda e: e.candidates.is_given, -1.2)
"""A list that comes with a mention is made generously, and so says less than a name that fits."""

SHARES: tuple[Feature[Evidence], ...] = (
    Feature("share of the name", POPULARITY, _share_of_the_name, 0.0, 1),
    Feature("share of mentions", NAME, _share_of_its_mentions, 0.0, 1),
)
WELL_KNOWN: Feature[Evidence] = Feature("well known", EXAMPLES, _is_well_known, -2.5)
"""The more examples a name's bearers have, the more like them their mentions are expected to be."""

FEATURES: tuple[Feature[Evidence], ...] = (
    Feature("uses", POPULARITY, lambda e: np.log1p(e.uses), 0.6, 1),
    *SHARES,
    Feature("documents", POPULARITY, lambda e: np.log(np.maximum(e.documents, 1))),
    Feature("involved in documents", POPULARITY, _involved_in, 0.4, 1),
    Feature("length of the description", POPULARITY, _length_of_the_description, 0.9, 1),
    Feature("popularity", POPULARITY, _popularity, 0.7, 1),
    Feature("known stranger", RIVALS, lambda e: e.is_stranger),
    COMMON,
    # Such a name is too little, where the context could have agreed with the entity's.
    Feature("common name, known context", NAME, lambda e: e.commonness * e.has_context, -2.4, -1),
    # With no context to compare, the name alone has to decide.
    Feature("name only", EXAMPLES, lambda e: ~e.has_context, 1.0),
    WELL_KNOWN,
    Feature(
        "repeats", DOCUMENT, lambda e: np.log(e.occurrences.repeats[e.mention]), is_noised=True
    ),
    # Training never sees this: it holds the mention's own document out.
    Feature("labelled in this document", DOCUMENT, lambda e: e.is_labelled_here, 3.0, 1),
)
