"""Why a mention got its answer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array
from .kb.entities import Examples, unit
from .kb.store import KnowledgeBase
from .observation import Observer
from .records import Document
from .scoring.base import Scorer
from .scoring.links import decide
from .text.batch import Batch
from .text.terms import sketches

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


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
    scores, factors = scorer.score(batch, kb, observer), scorer.factors(batch, kb, observer)
    if threshold is None:
        threshold = observer.settings.scorer.threshold
    links = decide(scores, len(batch), kb, threshold)
    rows, places = np.unique(chosen, return_inverse=True)
    vectors, bits = observer.encoder.encode(batch, rows).first, sketches(batch, rows)

    def candidate(place: int, id: str, score: float) -> CandidateExplanation:
        row = kb.find([id])
        pair = np.flatnonzero((scores.mention == rows[place]) & (scores.row == row))[0]
        effects = {kind: round(float(column[pair]), 2) for kind, column in factors.items()}
        weightiest = sorted(filter(effects.get, effects), key=lambda kind: -abs(effects[kind]))
        nearest = _nearest_example(kb[row].examples.values, vectors[place], bits[place])
        return CandidateExplanation(
            id, kb.titles(row)[0], score, {kind: effects[kind] for kind in weightiest}, nearest
        )

    explanations = []
    for number, place in zip(chosen.tolist(), places.tolist(), strict=True):
        name, link = batch.names[number], links[number]
        candidates = tuple(candidate(place, *entry) for entry in link.candidates)
        explanations.append(Explanation(name, link.entity, link.score, link.reason, candidates))
    return explanations


def printable(lines: Iterable[str]) -> str:
    """Join lines for a terminal. The user's text in them can neither break one nor steer it."""
    return "\n".join(_CONTROLS.sub(" ", line) for line in lines)


def _nearest_example(examples: Examples, vector: Array, sketch: Array) -> StoredExample | None:
    """The example most like a mention, by its embedding and by the words around it."""
    if not len(examples):
        return None
    shared = np.bitwise_count(examples.sketch & sketch).sum(axis=1)
    either = np.bitwise_count(examples.sketch | sketch).sum(axis=1)
    likeness = examples.embedding.unit() @ unit(vector[None])[0] + shared / np.maximum(either, 1)
    best = int(likeness.argmax())
    start, end = examples.span[best].tolist()
    document, snippet = examples.document.tolist()[best], examples.snippet.tolist()[best]
    return StoredExample(document or None, start, end, snippet or None)
