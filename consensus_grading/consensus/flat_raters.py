"""Finds raters who give full marks, or the lowest, whatever they are shown."""

from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, counts, extremes, sums
from consensus_grading.consensus.ratings import Ratings
from consensus_grading.consensus.rounds import Lines

USUAL_SHARE = 0.05  # of raters, at each end, until the class shows otherwise
PRIOR_RATERS = 10  # That guess counts as much as this many raters.
MAX_SHARE = 0.25  # If more than this give only full marks, the work may simply be good.
NEVER = -1e4  # The log odds after any other score.
SUREST = 4  # log odds. The cap leaves every review some weight.
SHARE_ROUNDS = 10


@dataclass(frozen=True)
class FlatRaters:
    """Chances, with row 0 for the bottom of the scale and row 1 for the top."""

    rater: Floats  # per rater, from all their reviews
    suspect: Codes  # the reviews whose rater may be flat
    review: Floats  # per suspect review, from that rater's other reviews
    # Per rater, the chance that they look at the work, if their one most telling score is ignored. Whatever the model
    # learns about others uses this, so that the score which clears a rater cannot come back to hurt its submission.
    heed: Floats

    def mixed_into(self, lines: Lines) -> Lines:
        """Averages each rater's line with the two that are flat at the ends. Changes `lines` in place."""
        at, top, looks = self.suspect, self.review[1], 1 - self.review.sum(0)
        offset, slope = lines.offset[at], lines.slope[at]
        expected = offset + slope * lines.quality[at]
        between = looks * expected**2 + top - (looks * expected + top) ** 2
        lines.doubt[at] = looks * lines.doubt[at] + between + looks * (1 - looks) * slope**2 * lines.unknown[at]
        lines.offset[at], lines.slope[at] = looks * offset + top, looks * slope
        return lines


def find_flat_raters(ratings: Ratings) -> FlatRaters:
    """Weighs a run of end marks against how often the class gives them."""
    raters, assignments = len(ratings.raters), len(ratings.assignments)
    at_end = np.array([ratings.share == 0, ratings.share == 1])
    end_marks = np.array([counts(ratings.assignment[hits], assignments) for hits in at_end])
    rarity = -np.log((end_marks + 0.5) / (counts(ratings.assignment, assignments) + 1))

    # Only a rater with at most one other score can look flat from any review.
    off_end = ratings.rater_reviews - np.array([counts(ratings.rater[hits], raters) for hits in at_end])
    suspect = np.flatnonzero((off_end.min(0) <= 1)[ratings.rater])
    suspects, rater = np.unique(ratings.rater[suspect], return_inverse=True)
    own = np.where(at_end[:, suspect], rarity[:, ratings.assignment[suspect]], NEVER)
    evidence = np.array([sums(rater, row, len(suspects)) for row in own])

    share = np.full((2, 1), USUAL_SHARE)
    for _ in range(SHARE_ROUNDS):
        log_odds = np.log(share / (1 - share)) + evidence
        found = _chances(log_odds)
        share = (found.sum(1, keepdims=True) + USUAL_SHARE * PRIOR_RATERS) / (raters + PRIOR_RATERS)
        share = np.minimum(share, MAX_SHARE)
    chance, heed, by_review = np.zeros((2, raters)), np.ones(raters), _chances(log_odds[:, rater] - own)
    chance[:, suspects], heed[suspects] = found, 1 - extremes(rater, by_review.sum(0), len(suspects))[1]
    return FlatRaters(chance, suspect, by_review, heed)


def _chances(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds.clip(-50, SUREST))
    chances: Floats = odds / (1 + odds.sum(0))
    return chances
