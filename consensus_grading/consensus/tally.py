"""Learns a course's own constants from sums over one round's reviews."""

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, sums

# What is assumed until the ratings say otherwise, and how much each assumption counts.
USUAL_NOISE = 0.1**2  # as one review
USUAL_WIDTH, WIDTH_RATERS = 0.2, 25  # as this many raters with three reviews each
USUAL_TAPER, TAPER_PRECISION = 0.8, 5  # give or take 0.45: anything from additive to weighted
WIDTHS = (0.02, 0.5)


class Tally:
    def __init__(self, assignments: int) -> None:
        self._misfit, self._freedom = np.zeros(assignments), np.zeros(assignments)
        self._totals = np.zeros(4)
        self._unknown = self._agreement = self._pairs = self._gradient = self._curvature = 0.0

    def add_evidence(self, terms: Floats, totals: Floats, unknown: Floats, sizes: Codes, heed: Floats) -> None:
        """`terms` and `unknown` are per review, and the rest per rater."""
        # Products over the pairs of a rater's reviews. Dividing by their number keeps busy raters from ruling.
        per_rater = heed / sizes
        per_review = np.repeat(per_rater, sizes)
        self._agreement += totals[4] ** 2 @ per_rater - terms[4] ** 2 @ per_review
        self._pairs += totals[1] ** 2 @ per_rater - terms[1] ** 2 @ per_review
        self._totals += totals[:4] @ heed
        self._unknown += (terms[1] * unknown) @ np.repeat(heed, sizes)

    def add_errors(
        self, assignment: Codes, heed: Floats, gap: Floats, noise: Floats, variance: Floats, lever: Floats
    ) -> None:
        """`gap` is each score less its prediction. `lever` is how the taper moves that prediction."""
        weight = heed / variance
        freedom, moment = weight * noise, weight * lever
        self._misfit += sums(assignment, freedom * gap**2 / variance, len(self._misfit))
        self._freedom += sums(assignment, freedom, len(self._misfit))
        self._gradient += float(moment @ gap)
        self._curvature += float(moment @ lever)

    def merge(self, other: "Tally") -> "Tally":
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        return self

    def noise(self, old: Floats) -> Floats:
        return pooled_noise(old * self._misfit, self._freedom)

    def width(self, taper: float) -> float:
        """From how far a rater's errors repeat. The likelihood would mistake one-off low scores for bias."""
        reviews, weight, _, lever_square = self._totals
        effect = 0.25 + taper**2 * lever_square / weight
        prior = 2 * WIDTH_RATERS * (weight / reviews) ** 2
        square = (self._agreement / effect + prior * USUAL_WIDTH**2) / (self._pairs + prior)
        return float(np.sqrt(max(square, 0)).clip(*WIDTHS))

    def taper(self, old: float) -> float:
        step = (self._gradient - TAPER_PRECISION * (old - USUAL_TAPER)) / (self._curvature + TAPER_PRECISION)
        return float(np.clip(old + step, 0, 1))

    def unknown_share(self) -> float:
        return float(self._unknown / self._totals[0])


def pooled_noise(squares: Floats, freedom: Floats) -> Floats:
    """Each assignment's noise, leaning on the course's where it has few reviews to compare."""
    course = (squares.sum() + USUAL_NOISE) / (freedom.sum() + 1)
    noise: Floats = (squares + course) / (freedom + 1)
    return noise
