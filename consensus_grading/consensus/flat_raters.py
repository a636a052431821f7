"""Finds raters who give full marks, or the lowest, whatever they are shown."""

from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Floats, counts, sums
from consensus_grading.consensus.ratings import Ratings

USUAL_SHARE = 0.05  # of raters, at each end, until the class shows otherwise
PRIOR_RATERS = 10  # That guess counts as much as this many raters.
MOST_SHARE = 0.25  # If more than this give only full marks, the work may simply be good.
NEVER = -1e4  # The log odds after any other score.
ROUNDS = 10


@dataclass(frozen=True)
class FlatRaters:
    """Chances, with row 0 for the bottom of the scale and row 1 for the top."""

    rater: Floats  # per rater, from all their reviews
    review: Floats  # per review, from that rater's other reviews


def find_flat_raters(ratings: Ratings) -> FlatRaters:
    """Weighs a run of end marks against how often the raters who do look give them."""
    raters, assignments = len(ratings.raters), len(ratings.assignments)
    at_end = np.array([ratings.share == 0, ratings.share == 1])
    chance, by_review = np.zeros((2, raters)), np.zeros(at_end.shape)

    # Only a rater with at most one other score can look flat from any review.
    off_end = ratings.rater_reviews - np.array([counts(ratings.rater[hits], raters) for hits in at_end])
    suspect = np.flatnonzero((off_end.min(0) <= 1)[ratings.rater])
    suspects, rater = np.unique(ratings.rater[suspect], return_inverse=True)
    assignment, hit = ratings.assignment[suspect], at_end[:, suspect]
    all_hits = np.array([counts(ratings.assignment[hits], assignments) for hits in at_end])
    all_reviews = counts(ratings.assignment, assignments)

    share, flat = np.full((2, 1), USUAL_SHARE), np.zeros(len(suspect))
    for _ in range(ROUNDS):
        honest_hits = all_hits - np.array([sums(assignment, flat * hits, assignments) for hits in hit])
        rate = (honest_hits + 0.5) / (all_reviews - sums(assignment, flat, assignments) + 1)
        own = np.where(hit, -np.log(rate)[:, assignment], NEVER)
        log_odds = np.log(share / (1 - share)) + np.array([sums(rater, row, len(suspects)) for row in own])
        found = _chances(log_odds)
        flat = found.sum(0)[rater]
        share = (found.sum(1, keepdims=True) + USUAL_SHARE * PRIOR_RATERS) / (raters + PRIOR_RATERS)
        share = np.minimum(share, MOST_SHARE)
    chance[:, suspects], by_review[:, suspect] = found, _chances(log_odds[:, rater] - own)
    return FlatRaters(chance, by_review)


def _chances(log_odds: Floats) -> Floats:
    # The cap leaves every review some weight.
    odds = np.exp(log_odds.clip(-50, 4))
    chances: Floats = odds / (1 + odds.sum(0))
    return chances
