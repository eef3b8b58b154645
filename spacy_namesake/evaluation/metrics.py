"""The Namesakes paper's three error rates, the usual linking scores, and a baseline."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ..base.columns import Array, group_ranks
from ..errors import NamesakeError
from ..kb.store import KnowledgeBase
from ..linker import Linker
from ..names import parse_names
from ..records import NIL, Document, Link, Mention
from ..scoring.candidates.retrieval import bearers, name_counts, with_given

Metrics = dict[str, float | None]
"""Shares from 0 to 1. One is None where nothing was there to count."""

_BINS = 10


@dataclass(frozen=True)
class Judged:
    """A labelled mention and the answers that it got."""

    document: Document
    mention: Mention
    gold: str
    """`NIL` for a stranger, and for an entity that the KB does not have."""
    link: Link
    baseline: str
    """The most probable sense."""

    @property
    def outcome(self) -> str:
        return outcome(self.gold, self.link.entity)


@dataclass(frozen=True)
class Evaluation:
    judged: Sequence[Judged]
    unlabelled: int
    linker: Linker
    threshold: float

    @property
    def has_probabilities(self) -> bool:
        return self.linker.settings.scorer.is_calibrated

    def metrics(self) -> Metrics:
        scores = score_answers(self.judged, [j.link.entity for j in self.judged])
        first_choices = [j.link.candidates[0][0] if j.link.candidates else NIL for j in self.judged]
        found = [j.gold in dict(j.link.candidates) for j in self.judged if j.gold != NIL]
        return {
            **scores,
            **precision_at_one(self.judged, first_choices),
            "candidate_recall": _share(sum(found), len(found)),
            "calibration_error": calibration_error(self.judged) if self.has_probabilities else None,
        }

    def baseline_metrics(self) -> Metrics:
        answers = [judged.baseline for judged in self.judged]
        return score_answers(self.judged, answers) | precision_at_one(self.judged, answers)

    def to_dict(self) -> dict[str, object]:
        strangers = sum(judged.gold == NIL for judged in self.judged)
        return {
            "familiar": len(self.judged) - strangers,
            "strangers": strangers,
            "unlabelled": self.unlabelled,
            "linker": self.metrics(),
            "most_probable_sense": self.baseline_metrics(),
        }


def evaluate(
    linker: Linker, documents: Sequence[Document], *, threshold: float | None = None
) -> Evaluation:
    """Link the documents' own spans. Unlabelled ones give context, and are not scored."""
    if threshold is None:
        threshold = linker.settings.scorer.threshold
    answers = [
        (document, mention, link)
        for document, links in zip(
            documents, linker.link(documents, threshold=threshold), strict=True
        )
        for mention, link in zip(document.mentions, links, strict=True)
        if mention.entity
    ]
    if not answers:
        raise NamesakeError("No mention is labelled, so there is nothing to evaluate against.")
    is_known = linker.kb.find([mention.entity or NIL for _, mention, _ in answers]) >= 0
    baselines = most_probable_senses(linker.kb, [(d, mention) for d, mention, _ in answers])
    judged = [
        Judged(document, mention, (known and mention.entity) or NIL, link, baseline)
        for (document, mention, link), known, baseline in zip(
            answers, is_known, baselines, strict=True
        )
    ]
    unlabelled = sum(len(document.mentions) for document in documents) - len(judged)
    return Evaluation(judged, unlabelled, linker, threshold)


def score_answers(judged: Sequence[Judged], answers: Iterable[str]) -> Metrics:
    """F_FW, F_FN and F_SL (section 3 of the paper), and accuracy, precision, recall and F1."""
    n = Counter(map(outcome, (j.gold for j in judged), answers))
    familiar = n["right"] + n["familiar_wrong"] + n["familiar_unlinked"]
    links = n["right"] + n["familiar_wrong"] + n["stranger_linked"]
    return {
        "familiar_wrong": _share(n["familiar_wrong"], familiar),
        "familiar_unlinked": _share(n["familiar_unlinked"], familiar),
        "stranger_linked": _share(n["stranger_linked"], n.total() - familiar),
        "accuracy": _share(n["right"] + n["right_nil"], n.total()),
        "precision": _share(n["right"], links),
        "recall": _share(n["right"], familiar),
        "f1": _share(2 * n["right"], links + familiar),
    }


def outcome(gold: str, answer: str) -> str:
    if gold == NIL:
        return "right_nil" if answer == NIL else "stranger_linked"
    if answer == NIL:
        return "familiar_unlinked"
    return "right" if answer == gold else "familiar_wrong"


def precision_at_one(judged: Sequence[Judged], first_choices: Iterable[str]) -> Metrics:
    """The noisy-text paper's measure, over familiar mentions and then over their documents."""
    hits: dict[int, list[bool]] = defaultdict(list)
    for item, choice in zip(judged, first_choices, strict=True):
        if item.gold != NIL:
            hits[id(item.document)].append(choice == item.gold)
    return {
        "micro_p_at_1": _share(sum(map(sum, hits.values())), sum(map(len, hits.values()))),
        "macro_p_at_1": _share(sum(sum(own) / len(own) for own in hits.values()), len(hits)),
    }


def calibration_error(judged: Sequence[Judged]) -> float:
    """The mean gap between score and accuracy."""
    sizes, scores, accuracies = calibration_bins(judged)
    return float(np.average(np.abs(scores - accuracies), weights=sizes))


def calibration_bins(judged: Sequence[Judged]) -> tuple[Array, Array, Array]:
    """Of ten bins of equal width, those that hold a score: size, mean score and accuracy."""
    scores = np.array([item.link.score for item in judged], float)
    is_right = np.array([item.link.entity == item.gold for item in judged])
    bins = np.unique(np.minimum((scores * _BINS).astype(int), _BINS - 1), return_inverse=True)[1]
    sizes = np.bincount(bins)
    return sizes, np.bincount(bins, scores) / sizes, np.bincount(bins, is_right) / sizes


def most_probable_senses(
    kb: KnowledgeBase, mentions: Sequence[tuple[Document, Mention]]
) -> list[str]:
    """For each mention, the entity that its name meant most often, or `NIL` if it is new."""
    names = parse_names([document.name(mention) for document, mention in mentions])
    query, row = with_given(bearers(names, kb), [m.candidates for _, m in mentions], kb)
    uses = name_counts(names, (query, row), kb, by=attrgetter("whole"))
    totals, keys = kb.select(lambda e: e.mentions, row), kb.select(lambda e: e.key, row)
    best = group_ranks(query, -uses, -totals, keys) == 0
    answers = dict(zip(query[best].tolist(), kb.ids(row[best]), strict=True))
    return [answers.get(place, NIL) for place in range(len(mentions))]


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
