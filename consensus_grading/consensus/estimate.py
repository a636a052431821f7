"""What every method says about the work and the raters, on a scale from 0 to 1."""

from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Floats, sums
from consensus_grading.consensus.ratings import Ratings

Z_90 = 1.6448536269514722  # A 90% interval reaches this many standard deviations each way.
EVENNESS = 8  # All work is taken to be equally easy to grade, with the force of this many reviews.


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

    @classmethod
    def of_nothing(cls) -> "Estimate":
        none = np.empty(0)
        return cls(none, none, none, none, none, none, none, none, none)

    def expected_error(self, ratings: Ratings) -> Floats:
        """Each item's variance, made larger where its raters disagree and smaller where they agree."""
        gap = ratings.share - self.offset - self.slope * self.quality[ratings.item]
        misfit = sums(ratings.item, gap**2 / self.scatter, len(self.quality))
        return self.variance * (EVENNESS + misfit) / (EVENNESS + ratings.item_reviews - 1)

    def corrected_and_weight(self, ratings: Ratings) -> tuple[Floats, Floats]:
        if self.explained is not None:
            return self.explained
        corrected = (ratings.share - self.offset) / self.slope
        return corrected.clip(0, 1), ratings.share_of_item(self.slope**2 / self.scatter)
