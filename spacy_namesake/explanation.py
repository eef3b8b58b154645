"""Why a mention got its answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .columns import Array
from .kb.entities import Examples, unit


@dataclass(frozen=True)
class StoredExample:
    """Where an example came from. The entity's description has no document."""

    document: str | None
    start: int
    end: int
    snippet: str | None
    """Only in a KB that was built to keep snippets."""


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
            if example := candidate.nearest:
                place = f"{example.document} {example.start}-{example.end}"
                source = place if example.document else "its description"
                lines.append(f"        nearest: {source} {example.snippet or ''}".rstrip())
        return "\n".join(lines)


def nearest_example(examples: Examples, vector: Array, sketch: Array) -> StoredExample | None:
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
