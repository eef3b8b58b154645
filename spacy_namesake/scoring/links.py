"""Scores to answers."""

import numpy as np

from ..base.columns import Array
from ..kb.examples import Source
from ..kb.labels import Found
from ..kb.store import KnowledgeBase
from ..reading.contexts import Places
from ..records import MAX_CANDIDATES, NIL, Link, Reason
from .base import Scores

STRANGER_COST = 1.5
"""Linking a stranger is worse than missing a link, so a candidate needs these odds over NIL."""
_LEAST_LEAD = 1.001


def decide(scores: Scores, mentions: int, kb: KnowledgeBase, threshold: float) -> list[Link]:
    """The Namesakes paper's equation 2: link to the best candidate if it reaches the threshold."""
    ranks = scores.ranks(kb)
    shown = np.flatnonzero(ranks < MAX_CANDIDATES)
    shown = shown[np.lexsort((ranks[shown], scores.mention[shown]))]
    rows, entity = np.unique(scores.row[shown], return_inverse=True)
    ids, grounds = kb.ids(rows), _grounds(kb, rows)
    entities = entity.tolist()
    ranked = list(zip([ids[e] for e in entities], scores.score[shown].tolist(), strict=True))
    bounds = np.searchsorted(scores.mention[shown], np.arange(mentions + 1)).tolist()
    strangers = [None] * mentions if scores.nil is None else scores.nil.tolist()

    links = []
    for start, end, nil in zip(bounds, bounds[1:], strangers, strict=False):
        candidates = tuple(ranked[start:end])
        if not candidates:
            links.append(Link(NIL, nil or 0.0, Reason.NO_CANDIDATE))
            continue
        best, score = candidates[0]
        if nil is not None and score < STRANGER_COST * nil:
            links.append(Link(NIL, nil, Reason.STRANGER, candidates))
        elif score < threshold or (nil is not None and _is_tied(candidates)):
            links.append(
                Link(NIL, score if nil is None else nil, Reason.BELOW_THRESHOLD, candidates)
            )
        else:
            links.append(Link(best, score, grounds[entities[start]], candidates))
    return links


def _is_tied(candidates: tuple[tuple[str, float], ...]) -> bool:
    """Whether nothing tells the best two apart, so that a link would be the toss of a coin."""
    return len(candidates) > 1 and candidates[0][1] < _LEAST_LEAD * candidates[1][1]


def with_answers(links: list[Link], places: Places, kb: KnowledgeBase) -> list[Link]:
    """The links, but with its answer for each mention that has one.

    An answer whose bounds were corrected also goes to the mention that it overlaps.
    """
    found = Found.in_documents(kb, places.document)
    answers = found[np.flatnonzero(found.source == Source.ANSWERED)]
    if not len(answers):
        return links
    documents, spans, links = places.document, places.span, list(links)
    is_exact = np.isin(answers.place.key, places.key)
    labels = answers.labels(kb)
    for answer in np.argsort(is_exact, kind="stable").tolist():
        span = answers.place.span[answer]
        overlaps = (spans[:, 0] < span[1]) & (span[0] < spans[:, 1])
        fits = (spans == span).all(axis=1) if is_exact[answer] else overlaps
        for mention in np.flatnonzero(fits & (documents == answers.place.document[answer])):
            label = labels[answer]
            links[mention] = Link(label, 1.0, Reason.ANSWERED, links[mention].candidates)
    return links


def _grounds(kb: KnowledgeBase, rows: Array) -> list[Reason]:
    """What a link to each entity would rest on."""
    reasons = Reason.MATCHED, Reason.DESCRIPTION, Reason.NAME_ONLY
    has_mentions = kb.select(lambda e: e.documents, rows) > 0
    has_description = kb.context_counts(rows) > 0
    return [reasons[i] for i in np.select([has_mentions, has_description], [0, 1], 2).tolist()]
