"""How alike the contexts of entities are, on one scale for every corpus and encoder."""

import numpy as np
from scipy.sparse import csr_array

from ..columns import Array
from ..kb.entities import Entities, term_matrix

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
_SAMPLE = 300
# Two copies of one sentence prove no more than two texts on one subject.
_HIGHEST = 6


class Likeness:
    """Counts deviations above what contexts of different names have in common."""

    def __init__(self, entities: Entities, surname: Array, document: Array) -> None:
        self._entities = entities
        self.has_vectors = entities.context.width > 0
        self._scales = {}
        some = np.arange(0, len(entities), len(entities) // _SAMPLE + 1)
        unrelated = _differ(surname[some]) & _differ(document[some])
        for view, (weight, mean, deviation) in _VIEWS.items():
            if view == "context" and not self.has_vectors:
                continue
            seen = self._cosines(view, some, some)[unrelated]
            pairs = len(seen) + _PRIOR_PAIRS
            mean = (seen.sum() + _PRIOR_PAIRS * mean) / pairs
            variance = (((seen - mean) ** 2).sum() + _PRIOR_PAIRS * deviation**2) / pairs
            self._scales[view] = weight, mean, np.sqrt(variance)

    def between(self, left: Array, right: Array) -> Array:
        """For these rows of the entities. Shape (left, right)."""
        total = sum(
            weight * (self._cosines(view, left, right) - mean) / deviation
            for view, (weight, mean, deviation) in self._scales.items()
        )
        length = np.linalg.norm([weight for weight, _, _ in self._scales.values()])
        return np.minimum(total / length, _HIGHEST)

    def _cosines(self, view: str, left: Array, right: Array) -> Array:
        if view == "context":
            return self._entities.context[left].unit() @ self._entities.context[right].unit().T
        bags = term_matrix(getattr(self._entities, view)[np.r_[left, right]])
        # A transpose takes memory for each column, so keep only those in use.
        used, columns = np.unique(bags.indices, return_inverse=True)
        bags = csr_array((bags.data, columns, bags.indptr), (bags.shape[0], len(used)))
        lengths = np.sqrt(bags.power(2).sum(axis=1)).clip(1e-6)
        dots = (bags[: len(left)] @ bags[len(left) :].T).toarray()
        # Most of these cosines are small, and the root spreads them out.
        return np.sqrt(dots / lengths[: len(left), None] / lengths[len(left) :])


def _differ(values: Array) -> Array:
    return values[:, None] != values
