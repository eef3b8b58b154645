"""The ranker's features: what speaks for and against each candidate of a mention."""

from collections.abc import Mapping
from operator import attrgetter

import numpy as np

from ..candidates.shortlist import Candidates
from ..columns import Array, Ragged, group_max, slices, unique_pairs
from ..encoding.base import Vectors
from ..kb.embeddings import row_dots
from ..kb.entities import term_matrix, unit
from ..kb.store import KnowledgeBase
from ..text.terms import Bag

Features = dict[tuple[str, str], Array]
"""A column a feature, under its kind of evidence and its name. Saved weights need the order."""

POPULARITY, RIVALS = "popularity", "other bearers"
NAME, EXAMPLES, DOCUMENT = "name", "examples", "rest of the document"
DESCRIPTION_ONLY = EXAMPLES, "description only"
NAME_ONLY = EXAMPLES, "name only"
DOCUMENTS = POPULARITY, "documents"

_KINDS = {
    "touching": "nearby words",
    "nearby": "nearby words",
    "capitalised": "nearby words",
    "name words": "nearby words",
    "years": "years",
    "other years": "years",
    "passage": DOCUMENT,
    "context": "meaning of the context",
    "first token": "meaning of the context",
}
_PAIRS_AT_ONCE = 8192


def name_evidence(candidates: Candidates, kb: KnowledgeBase) -> Features:
    """All that needs no context. It depends on a mention's other candidates too."""
    mention, count = candidates.mention, candidates.name_count
    same_name = candidates.comparison.same_name
    leader, is_short = candidates.leader, candidates.is_abbreviated
    mentions = kb.select(lambda entities: entities.mentions, candidates.row)
    documents = kb.select(lambda entities: entities.documents, candidates.row)
    has_examples = kb.example_counts(candidates.row) > 0

    def total(values: Array) -> Array:
        return np.bincount(mention, values)[mention]

    bearers, uses, rivals = total(same_name), total(count), np.bincount(mention)[mention] - 1
    chain_mentions = unique_pairs(candidates.chain, mention)[0]
    return {(NAME, name): column for name, column in vars(candidates.comparison).items()} | {
        (NAME, "full name"): candidates.is_full_name,
        (NAME, "share of mentions"): (count + 0.1) / (mentions + 0.2),
        (NAME, "compatible share"): candidates.compatible_share,
        (NAME, "some name conflicts"): candidates.compatible_share < 1,
        (NAME, "another bears it"): (bearers > 0) & ~same_name,
        (NAME, "abbreviated"): is_short,
        (DOCUMENT, "short for its name"): (leader > 0) & ~is_short,
        (DOCUMENT, "short for another name"): (leader < 0) & ~is_short,
        (DOCUMENT, "abbreviates its name"): (leader > 0) & is_short,
        (DOCUMENT, "abbreviates another name"): (leader < 0) & is_short,
        (DOCUMENT, "repeats"): np.log(np.bincount(chain_mentions)[candidates.chain]),
        DESCRIPTION_ONLY: has_examples & (mentions == 0),
        NAME_ONLY: ~has_examples,
        (EXAMPLES, "scarcity"): 1 / np.maximum(documents, 1),
        DOCUMENTS: np.log(np.maximum(documents, 1)),
        (POPULARITY, "share of the name"): np.log((count + 0.3) / (uses + 1)),
        (RIVALS, "bearers"): np.log1p(bearers),
        (RIVALS, "uses of the name"): np.log1p(uses),
        (RIVALS, "candidates"): np.log(rivals + 1),
        (RIVALS, "no rival"): rivals == 0,
    }


def term_evidence(
    candidates: Candidates, bags: Mapping[str, Bag], kb: KnowledgeBase
) -> dict[str, Array]:
    """For each view, how like the entity's terms the mention's are."""
    rows, entity = np.unique(candidates.row, return_inverse=True)
    evidence = {}
    for view, bag in bags.items():
        profiles = term_matrix(kb.select(attrgetter(view), rows))
        owners = Ragged(profiles.indptr, profiles.data).owners
        lengths = np.sqrt(np.bincount(owners, profiles.data**2, len(rows)))
        left, right, pair = unique_pairs(bag.row[candidates.mention], entity)
        dots = np.zeros(len(left))
        for part in slices(len(left), _PAIRS_AT_ONCE):
            shared = bag.terms[left[part]].multiply(profiles[right[part]])
            dots[part] = shared.sum(axis=1)
        # Most of these cosines are small, and the root spreads them out.
        evidence[view] = np.sqrt(dots / np.maximum(lengths[right], 1e-6))[pair]
        if view == "years":
            are_dated = (np.diff(bag.terms.indptr)[left] > 0) & (lengths[right] > 0)
            evidence["other years"] = are_dated[pair] * (1 - evidence[view])
    return evidence | {"name words": _name_words(candidates, bags["nearby"])}


def _name_words(candidates: Candidates, nearby: Bag) -> Array:
    """How much the words of the entity's names weigh near the mention: "Hans and Mrs Altmann"."""
    stems = candidates.name_stems
    if not len(stems.values):
        return np.zeros(len(candidates))
    weights = nearby.terms[nearby.row[candidates.mention[stems.owners]], stems.values]
    return np.sqrt(np.bincount(stems.owners, weights, len(candidates)))


def vector_evidence(
    candidates: Candidates, vectors: Vectors, kb: KnowledgeBase
) -> dict[str, Array]:
    """How like the entity's vectors the mention's are."""
    rows, entity = np.unique(candidates.row, return_inverse=True)
    centres = kb.select(lambda entities: entities.context, rows).unit()
    embeddings = kb.embeddings(rows)
    pair, example = embeddings.expand(entity)
    mention = candidates.mention
    products = row_dots(unit(vectors.first), mention[pair], embeddings.values.unit(), example)
    # The first token of a description knows little but the name.
    has_mentions = kb.select(lambda entities: entities.mentions, candidates.row) > 0
    return {
        "context": row_dots(vectors.context, mention, centres, entity),
        "first token": group_max(pair, products, len(entity)) * has_mentions,
    }


def context_evidence(candidates: Candidates, likeness: Mapping[str, Array]) -> Features:
    """The results of the last two functions, and their means over a document's like mentions."""
    features = {(_KINDS[view], view): column for view, column in likeness.items()}
    fellows = unique_pairs(candidates.chain, candidates.row)[2]
    sizes = np.bincount(fellows)
    for view in ("nearby", "context"):
        if view in likeness:
            pooled = np.bincount(fellows, likeness[view]) / sizes
            features[DOCUMENT, f"pooled {view}"] = pooled[fellows]
    return features


def is_likeness(feature: tuple[str, str]) -> bool:
    """Whether a feature is a cosine of contexts, whose level varies with the corpus."""
    return feature[1].removeprefix("pooled ") in _KINDS and feature[0] != "years"


def as_inputs(features: Features) -> Array:
    """Shape (pairs, features)."""
    return np.array(list(features.values()), np.float32).T
