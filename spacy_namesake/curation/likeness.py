"""How alike the contexts of entities are, on one scale for every corpus and encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, concat
from ..encoding.base import NoEncoder, unit
from ..kb.merging import weighted_terms, weighted_vectors
from ..linker import batched
from ..reading.observation import Observer
from ..reading.terms import VIEW_SHIFT, Lexicon, View
from ..records import Document
from ..text.batch import Batch
from ..training.background import background

# For each view: its weight, and the mean and deviation of its cosine for unrelated contexts.
_VIEWS = {
    "touching": (0.4, 0.08, 0.2),
    "nearby": (1.0, 0.09, 0.06),
    "capitalised": (0.5, 0.02, 0.06),
    "passage": (1.0, 0.1, 0.065),
    "context": (2.0, 0.02, 0.08),
}
# Those values count as this many pairs beside the corpus's own.
_PRIOR_PAIRS = 200
# Two copies of one sentence prove no more than two texts on one subject.
_HIGHEST = 6
_LEXICON_DOCUMENTS = 2_000


def summed_contexts(
    observer: Observer, documents: Sequence[Document], chain: Array
) -> tuple[csr_array, Array]:
    """For each chain of the documents' mentions, its terms and its unit context vector.

    Chains are numbered from 0, and a mention whose chain is -1 is not read.
    """
    if not observer.settings.encoder.context:
        # A first-token vector says more about the name than about its bearer.
        observer = replace(observer, encoder=NoEncoder())
    if observer.lexicon.is_flat:
        lexicon = Lexicon.fit(Batch.of(documents[:_LEXICON_DOCUMENTS]), background())
        observer = replace(observer, lexicon=lexicon)
    parts, end = [], 0
    for some in batched(documents, lambda document: document):
        batch = Batch.of(some)
        rows = np.flatnonzero(chain[end : (end := end + len(batch))] >= 0)
        parts.append(observer.observe(batch).contexts(rows))
    chain = chain[chain >= 0]
    contexts, weights = concat(parts)[np.argsort(chain, kind="stable")], np.ones(len(chain))
    bounds = np.r_[0, np.cumsum(np.bincount(chain))]
    vectors = weighted_vectors(contexts.context, weights, bounds)
    return weighted_terms(contexts.terms, weights, bounds), unit(vectors)


class Likeness:
    """Counts deviations above what contexts of different names have in common."""

    def __init__(self, terms: csr_array, contexts: Array, some: Array, unrelated: Array) -> None:
        """`unrelated` marks the pairs of the rows `some` that set the scale. Shape (some, some)."""
        self._terms, self._contexts = terms, contexts
        self.has_vectors = contexts.shape[1] > 0
        self._scales = {}
        for view, (weight, mean, deviation) in _VIEWS.items():
            if view == "context" and not self.has_vectors:
                continue
            seen = self._cosines(view, some, some)[unrelated]
            pairs = len(seen) + _PRIOR_PAIRS
            mean = (seen.sum() + _PRIOR_PAIRS * mean) / pairs
            variance = (((seen - mean) ** 2).sum() + _PRIOR_PAIRS * deviation**2) / pairs
            self._scales[view] = weight, mean, np.sqrt(variance)

    def between(self, left: Array, right: Array) -> Array:
        """For these chains. Shape (left, right)."""
        total = sum(
            weight * (self._cosines(view, left, right) - mean) / deviation
            for view, (weight, mean, deviation) in self._scales.items()
        )
        length = np.linalg.norm([weight for weight, _, _ in self._scales.values()])
        return np.minimum(total / length, _HIGHEST)

    def _cosines(self, view: str, left: Array, right: Array) -> Array:
        if view == "context":
            return self._contexts[left] @ self._contexts[right].T
        bags = self._terms[np.r_[left, right]]
        bags.data *= bags.indices >> VIEW_SHIFT == View[view.upper()]
        bags.eliminate_zeros()
        # A transpose takes memory for each column, so keep only those in use.
        used, columns = np.unique(bags.indices, return_inverse=True)
        bags = csr_array((bags.data, columns, bags.indptr), (bags.shape[0], len(used)))
        lengths = np.sqrt(bags.power(2).sum(axis=1)).clip(1e-6)
        dots = (bags[: len(left)] @ bags[len(left) :].T).toarray()
        # Most of these cosines are small, and the root spreads them out.
        return np.sqrt(dots / lengths[: len(left), None] / lengths[len(left) :])
