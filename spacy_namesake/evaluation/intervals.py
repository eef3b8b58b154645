"""What a sample says about a share, where its items may stand or fall together."""

import numpy as np
from scipy.special import betaincinv

from ..base.columns import Array, unique_pairs


def lower_bound(share: float, trials: float, risk: float) -> float:
    """Clopper and Pearson's bound: the true share is below it with a chance of at most `risk`."""
    if not share or not trials:
        return 0.0
    return float(betaincinv(share * trials, (1 - share) * trials + 1, risk))


def interval(share: float, trials: float, confidence: float) -> tuple[float, float]:
    risk = (1 - confidence) / 2
    return lower_bound(share, trials, risk), 1 - lower_bound(1 - share, trials, risk)


def design_effect(hits: Array, first: Array, second: Array) -> float:
    """How many items are worth one independent trial, if those that share a group go together.

    `first` and `second` number each item's group in two crossed groupings. All have shape (items,).
    """
    residuals = hits - hits.mean()
    if not residuals.any():
        return 1.0
    by_first, by_second, by_both = (
        float((np.bincount(groups, residuals) ** 2).sum())
        for groups in (first, second, unique_pairs(first, second)[2])
    )
    variance = max(by_first + by_second - by_both, by_first, by_second)
    return max(variance / float(residuals @ residuals), 1.0)
