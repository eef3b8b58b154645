"""Why a mention got its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array
from ..errors import printable
from ..kb.examples import Source, is_self_labelled
from ..kb.store import KnowledgeBase
from ..reading.contexts import Contexts, term_matrix
from ..reading.observation import Observer
from ..reading.terms import View
from ..records import Document
from ..text.batch import Batch
from .base import Scorer
from .links import decide, with_labels


@dataclass(frozen=True)
class StoredExample:
    """Where an example came from. The entity's description has no document."""

    document: str | None
    start: int
    end: int
    snippet: str | None
    """Only in a KB that was built to keep snippets."""

    def __str__(self) -> str:
        place = f"document {self.document} at {self.start}-{self.end}"
        source = place if self.document else "its description"
        return f"{source}: {self.snippet}" if self.snippet else source


@dataclass(frozen=True)
class CandidateExplanation:
    id: str
    name: str
    score: float
    factors: Mapping[str, float]
    """Kinds of evidence, the weightiest first. A positive one counted for the candidate."""
    nearest: StoredExample | None


@dataclass(frozen=True)
class Explanation:
    mention: str
    entity: str
    score: float | None
    reason: str
    candidates: tuple[CandidateExplanation, ...]

    def __str__(self) -> str:
        lines = [f"{self.mention}: {self.entity} ({self.reason}, {self.score or 0:.2f})"]
        for candidate in self.candidates:
            lines.append(f"  {candidate.score:.2f}  {candidate.id}  {candidate.name}")
            for heading, sign in (("for", 1), ("against", -1)):
                factors = [f"{k} {v:+.2f}" for k, v in candidate.factors.items() if v * sign > 0]
                if factors:
                    lines.append(f"        {heading}: {', '.join(factors)}")
            if candidate.nearest:
                lines.append(f"        nearest: {candidate.nearest}")
        return printable(lines)


def explain(
    document: Document,
    mentions: Sequence[int],
    scorer: Scorer,
    kb: KnowledgeBase,
    observer: Observer,
    threshold: float | None,
) -> list[Explanation]:
    """Explain the links of the mentions at these places in `document.mentions`."""
    batch = Batch.of([document])
    chosen = np.arange(len(batch))[list(mentions)]
    seen = observer.observe(batch)
    scores, factors = scorer.score(seen, kb), scorer.factors(seen, kb)
    if threshold is None:
        threshold = observer.settings.scorer.threshold
    links = with_labels(decide(scores, len(batch), kb, threshold), seen.places, kb)
    rows, places = np.unique(chosen, return_inverse=True)
    contexts = seen.contexts(rows)

    def candidate(place: int, id: str, score: float) -> CandidateExplanation:
        row = kb.find([id])
        pair = np.flatnonzero((scores.mention == rows[place]) & (scores.row == row))[0]
        effects = {kind: round(float(column[pair]), 2) for kind, column in factors.items()}
        weightiest = sorted(filter(effects.get, effects), key=lambda kind: -abs(effects[kind]))
        nearest = _nearest_example(kb, row, contexts[np.array([place])], seen.places.document[0])
        return CandidateExplanation(
            id, kb.titles(row)[0], score, {kind: effects[kind] for kind in weightiest}, nearest
        )

    explanations = []
    for number, place in zip(chosen.tolist(), places.tolist(), strict=True):
        name, link = batch.names[number], links[number]
        candidates = tuple(candidate(place, *entry) for entry in link.candidates)
        explanations.append(Explanation(name, link.entity, link.score, link.reason, candidates))
    return explanations


def _nearest_example(
    kb: KnowledgeBase, row: Array, context: Contexts, document: int
) -> StoredExample | None:
    """The example most like a mention, by its embedding and by the words around it."""
    examples = kb.select(lambda entities: entities.examples, row).values
    is_own_guess = is_self_labelled(examples.source) & (examples.occurrence.document == document)
    examples = examples[np.flatnonzero((examples.contexts.lengths > 0) & ~is_own_guess)]
    if not len(examples):
        return None
    stored = examples.contexts.values
    words = term_matrix(context.terms)[np.zeros(len(stored), int)]
    likeness = stored.first.unit() @ context.first.unit()[0]
    # A sum is no single example, and would share the most words.
    is_single = (examples.source != Source.SUMMED) | (examples.document_id.lengths > 0)
    likeness += term_matrix(stored.terms).multiply(words).sum(axis=1) / len(View)
    best = examples[np.array([np.where(is_single, likeness, -np.inf).argmax()])]
    start, end = best.span[0].tolist()
    (id,), (snippet,) = best.document_id.tolist(), best.snippet.tolist()
    return StoredExample(id or None, start, end, snippet or None)
