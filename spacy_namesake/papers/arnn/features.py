"""A mention's candidates (section 5.1), and what the trees are told about each (section 5.2)."""

from operator import attrgetter

import numpy as np
from spacy.matcher import levenshtein

from ...base.columns import Array, group_max, unique_pairs
from ...kb.store import KnowledgeBase
from ...names import parse_names
from ...scoring.candidates.retrieval import Pairs, bearers, name_counts, union, with_given
from ...text.batch import Batch


def candidates(batch: Batch, kb: KnowledgeBase) -> Pairs:
    """The entities that have borne each mention's name, or those of its own list."""
    found = union(bearers(parse_names(batch.names), kb))
    return with_given(found, [mention.candidates for mention in batch.mentions], kb)


def tree_inputs(
    batch: Batch, pairs: Pairs, kb: KnowledgeBase, log_odds: Array, all_mentions: float
) -> Array:
    """The network's answer, the statistical features and the string ones. Shape (pairs, 8)."""
    mention, row = pairs
    conditional = _conditional_probabilities(batch, pairs, kb)
    in_document = unique_pairs(batch.document[mention], row)[2]
    names = [batch.names[place].casefold() for place in mention.tolist()]
    strings = list(zip(names, map(str.casefold, kb.titles(row)), strict=True))
    columns = [
        log_odds,
        kb.select(lambda entities: entities.mentions, row) / all_mentions,
        conditional,
        np.bincount(mention)[mention],
        group_max(in_document, conditional, len(row))[in_document],
        [levenshtein(name, title) for name, title in strings],
        [_starts_or_ends(title, name) for name, title in strings],
        [_starts_or_ends(name, title) for name, title in strings],
    ]
    return np.array(columns, np.float32).T


def _conditional_probabilities(batch: Batch, pairs: Pairs, kb: KnowledgeBase) -> Array:
    """P(e | m): the candidate's share of the training mentions that have this name."""
    mention = pairs[0]
    uses = name_counts(parse_names(batch.names), pairs, kb, by=attrgetter("core"))
    return uses / np.maximum(np.bincount(mention, uses)[mention], 1)


def _starts_or_ends(whole: str, part: str) -> bool:
    return whole.startswith(part) or whole.endswith(part)
