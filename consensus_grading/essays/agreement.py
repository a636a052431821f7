"""How well a scorer agrees with people, and whether that is enough to act on."""

from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Floats
from consensus_grading.consensus.scale import Scale
from consensus_grading.essays.corpus import Rows
from consensus_grading.essays.options import MIN_TO_BE_USEFUL

RESAMPLES = 400
USEFUL_KAPPA = 0.3
# A large disagreement exceeds both this many typical gaps and this share of the scale.
LARGE_IN_GAPS = 2.0
LARGE_IN_SCALE = 0.15


@dataclass(frozen=True)
class Agreement:
    essays: int
    kappa: float
    low: float  # with `high`, a 90% interval
    high: float
    typical_gap: float  # root mean square, in points

    @property
    def useful(self) -> bool:
        return self.essays >= MIN_TO_BE_USEFUL and self.low >= USEFUL_KAPPA

    def large_gap(self, scale: Scale) -> float:
        return max(LARGE_IN_GAPS * self.typical_gap, LARGE_IN_SCALE * scale.span)


def agreement(scores: Floats, predicted: Floats, scale: Scale) -> Agreement:
    low, high = np.quantile(resampled_kappas(scores, predicted, scale), [0.05, 0.95])
    gap = np.sqrt(np.mean((scores - predicted) ** 2))
    return Agreement(len(scores), kappa(scores, predicted, scale), float(low), float(high), float(gap))


def kappa(scores: Floats, predicted: Floats, scale: Scale) -> float:
    """Cohen's quadratic weighted kappa on whole points, or on tenths of a scale that is shorter than three points."""
    step = 1.0 if scale.span >= 3 else scale.span / 10
    first, second = np.floor(scores / step + 0.5), np.floor(predicted / step + 0.5)
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / by_chance) if by_chance else 0.0


def resampled_kappas(scores: Floats, predicted: Floats, scale: Scale) -> Floats:
    """Every call draws the same resamples, so that two scorers can be compared pair by pair."""
    random = np.random.default_rng(0)

    def of(rows: Rows) -> float:
        return kappa(scores[rows], predicted[rows], scale)

    return np.array([of(random.integers(len(scores), size=len(scores))) for _resample in range(RESAMPLES)])
