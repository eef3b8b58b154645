"""Scores to answers."""

from itertools import pairwise

import numpy as np

from ..base.columns import Array
from ..kb.examples import Source
from ..kb.labels import Found
from ..kb.store import KnowledgeBase
from ..reading.contexts import Places
from ..records import MAX_CANDIDATES, NIL, Link, Reason
from .base import Scores

# Linking a stranger is worse than missing a link, so a candidate needs these odds over NIL.
_STRANGER_COST = 1.5
# With less of a lead over the second best, a link would be the toss of a coin.
_LEAST_LEAD = 1.001


def refusals(
    best: Array, second: Array, nil: Array | None, threshold: float
) -> tuple[Array, Array]:
    """The Namesakes paper's equation 2: a best score that reaches the threshold is a link.

    Where scores are probabilities, it also has to lead NIL's and the second best. Gives the
    mentions that are refused as strangers', and those that are refused as too unsure.
    """
    if nil is None:
        return np.zeros(len(best), bool), best < threshold
    return best < _STRANGER_COST * nil, (best < threshold) | (best < _LEAST_LEAD * second)


def decide(scores: Scores, mentions: int, kb: KnowledgeBase, threshold: float) -> list[Link]:
    ranks = scores.ranks(kb)
    shown = np.flatnonzero(ranks < MAX_CANDIDATES)
    shown = shown[np.lexsort((ranks[shown], scores.mention[shown]))]
    rows, entity = np.unique(scores.row[shown], return_inverse=True)
    ids, grounds = kb.ids(rows), _grounds(kb, rows)
    entities = entity.tolist()
    ranked = list(zip([ids[e] for e in entities], scores.score[shown].tolist(), strict=True))
    bounds = np.searchsorted(scores.mention[shown], np.arange(mentions + 1)).tolist()
    best, second = best_two(scores.mention, scores.score, ranks, mentions)
    is_stranger, is_unsure = (r.tolist() for r in refusals(best, second, scores.nil, threshold))
    is_tied = refusals(best, second, scores.nil, -np.inf)[1].tolist()
    nil = (best if scores.nil is None else scores.nil).tolist()
    by_name = slice(None) if scores.is_suggested is None else ~scores.is_suggested
    is_named = np.bincount(scores.mention[by_name], minlength=mentions).tolist()

    links = []
    for mention, (start, end) in enumerate(pairwise(bounds)):
        candidates = tuple(ranked[start:end])
        if not candidates or (is_stranger[mention] and not is_named[mention]):
            links.append(Link(NIL, nil[mention], Reason.NO_CANDIDATE, candidates))
        elif is_stranger[mention] or is_unsure[mention]:
            reason = Reason.STRANGER if is_stranger[mention] else Reason.BELOW_THRESHOLD
            links.append(Link(NIL, nil[mention], reason, candidates, is_tied[mention]))
        else:
            links.append(Link(*candidates[0], grounds[entities[start]], candidates))
    return links


def best_two(mention: Array, score: Array, ranks: Array, mentions: int) -> tuple[Array, Array]:
    """Each mention's best score and its second best, or 0 where it has none."""
    best, second = (np.bincount(mention, score * (ranks == rank), mentions) for rank in (0, 1))
    return best, second


def with_labels(links: list[Link], places: Places, kb: KnowledgeBase) -> list[Link]:
    """The links, but an answered mention gets its answer, and no label is contradicted."""
    mentions, found = Found.labels_at(kb, places)
    links, is_answer = list(links), (found.source == Source.ANSWERED).tolist()
    for mention, label, answered in zip(mentions, found.labels(kb), is_answer, strict=True):
        if answered or links[mention].entity != label:
            links[mention] = links[mention].answered(label)
    return links


def _grounds(kb: KnowledgeBase, rows: Array) -> list[Reason]:
    """What a link to each entity would rest on."""
    reasons = Reason.MATCHED, Reason.DESCRIPTION, Reason.NAME_ONLY
    has_mentions = kb.select(lambda e: e.documents, rows) > 0
    has_description = kb.context_counts(rows) > 0
    return [reasons[i] for i in np.select([has_mentions, has_description], [0, 1], 2).tolist()]
