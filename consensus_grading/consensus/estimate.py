"""What every method says about the work and the raters, on a scale from 0 to 1."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from consensus_grading.consensus.arrays import Floats
from consensus_grading.consensus.ratings import Ratings

Z_90 = 1.6448536269514722  # A 90% interval reaches this many standard deviations each way.


class Convergence(NamedTuple):
    iterations: int
    change: float  # the most that the last iteration moved a grade or a bias, as a share of the scale
    converged: bool


@dataclass(frozen=True)
class Estimate:
    # Per item
    quality: Floats
    variance: Floats
    # Per review: a score is expected at `offset + slope * quality`, give or take the root of `scatter`.
    offset: Floats
    slope: Floats
    scatter: Floats
    # Per rater
    bias: Floats
    bias_variance: Floats
    competence: Floats
    # Per assignment
    noise: Floats
    # Per review, as it is explained to people: the corrected score, and its share of the say. By default, the line's.
    explained: tuple[Floats, Floats] | None = None
    # Per item, the probability that the work is like its class, where the method has one.
    membership: Floats | None = None
    convergence: Convergence | None = None
    penalised: bool = False  # One of the paper's models collapsed, and was fitted again with weak priors.

    @classmethod
    def of_nothing(cls) -> "Estimate":
        none = np.empty(0)
        return cls(none, none, none, none, none, none, none, none, none)

    def without_practice(self, ratings: Ratings) -> "Estimate":
        """Drops the entries for practice samples, which come last."""
        lengths = {
            ("quality", "variance", "membership"): len(ratings.submissions),
            ("offset", "slope", "scatter"): len(ratings.item),
            ("bias", "bias_variance", "competence"): len(ratings.raters),
            ("noise",): len(ratings.assignments),
        }
        kept = {name: getattr(self, name)[:length] for names, length in lengths.items() for name in names}
        corrected, weight = self.corrected_and_weight(ratings)
        return replace(self, **kept, explained=(corrected[: len(ratings.item)], weight[: len(ratings.item)]))

    def corrected_and_weight(self, ratings: Ratings) -> tuple[Floats, Floats]:
        if self.explained is not None:
            return self.explained
        corrected = (ratings.share - self.offset) / self.slope
        return corrected.clip(0, 1), ratings.share_of_item(self.slope**2 / self.scatter)
