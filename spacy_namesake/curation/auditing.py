"""Find the examples that are probably mislabelled, and the entities that are probably one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import NamesakeError
from ..evaluation.excerpts import Excerpt
from ..linker import Linker
from ..records import NIL, Document, Link, Mention
from ..settings import Settings
from ..training.build import build
from .held_out import held_out_links

_LEAST_DOUBT = 0.9
_LEAST_OVERLAP = 0.75
# Keeps two entities with a document or two each from looking alike by chance.
_PRIOR_VOTES = 0.25

_Checked = Sequence[tuple[Document, Mention, Link]]


@dataclass(frozen=True)
class Suspect:
    """An example that does not fit its label."""

    document: str
    start: int
    end: int
    excerpt: str
    label: str
    suggestion: str
    """The likeliest answer: another id, or `NIL`."""
    doubt: float
    """1 less the probability that the other documents give the label."""


@dataclass(frozen=True)
class Twins:
    """Two entities whose examples cannot be told apart."""

    keep: str
    """The one with more examples."""
    other: str
    overlap: float
    """Near 0 for entities that are easy to tell apart, and near 1 for one entity with two ids."""


@dataclass(frozen=True)
class Audit:
    suspects: Sequence[Suspect]
    """The most doubtful first."""
    twins: Sequence[Twins]
    """The most alike first."""
    checked: int
    unchecked: int
    """The examples whose entity, or whose name for it, is in too few documents to compare."""


def audit(linker: Linker, documents: Sequence[Document]) -> Audit:
    """Check the labelled documents that a KB was made from against each other."""
    sizes = Counter(m.entity for d in documents for m in d.mentions if m.is_example)
    if not sizes:
        raise NamesakeError(
            "No mention is labelled with an entity. Give the labelled mentions that made the KB."
        )
    if not linker.settings.scorer.is_calibrated:
        # Only the ranker gives probabilities. Under the Namesakes paper's scores a wrong example
        # lowers its entity's threshold, and so hides itself.
        linker = build(documents, Settings.load("fast"))[0]
    checked = list(held_out_links(linker, documents))
    return Audit(
        _suspects(checked), _twins(checked, sizes), len(checked), sizes.total() - len(checked)
    )


def _suspects(checked: _Checked) -> list[Suspect]:
    suspects = []
    for document, mention, link in checked:
        label, scores = mention.entity or NIL, dict(link.candidates)
        doubt = 1 - scores.pop(label, 0)
        if doubt >= _LEAST_DOUBT:
            scores[NIL] = doubt - sum(scores.values())
            place = document.id, mention.start, mention.end, str(Excerpt.of(document, mention))
            suspects.append(Suspect(*place, label, max(scores, key=scores.__getitem__), doubt))
    return sorted(suspects, key=lambda suspect: -suspect.doubt)


def _twins(checked: _Checked, sizes: Counter[str | None]) -> list[Twins]:
    """If two ids are one entity, the shares that their examples lose to each other add up to 1."""
    repeats = Counter((id(document), mention.entity) for document, mention, _ in checked)
    votes: dict[tuple[str, str], float] = defaultdict(float)
    for document, mention, link in checked:
        for candidate, score in link.candidates:
            # Squared, so that a linker which is merely unsure does not make all namesakes alike.
            vote = score**2 / repeats[id(document), mention.entity]
            votes[mention.entity or NIL, candidate] += vote

    def lost(label: str, rival: str) -> float:
        taken = votes.get((label, rival), 0)
        return taken / (taken + votes.get((label, label), 0) + _PRIOR_VOTES)

    pairs = {tuple(sorted(p, key=lambda id: (-sizes[id], id))) for p in votes if p[0] != p[1]}
    twins = (Twins(a, b, min(lost(a, b) + lost(b, a), 1)) for a, b in sorted(pairs))
    return sorted((t for t in twins if t.overlap >= _LEAST_OVERLAP), key=lambda t: -t.overlap)
