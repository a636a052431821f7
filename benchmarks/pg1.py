"""The library's PG1, the best-known alternative, as the benchmarks call it."""

from consensus_grading.consensus import pg1 as library
from consensus_grading.consensus.ratings import Ratings


def coded(ratings, scale):
    """One entry per review: the codes of its rater and its submission (in sorted order), and its total."""
    reviews = Ratings.from_table(ratings, scale)
    return reviews.rater, reviews.item, reviews.score


def pg1(rater, item, score):
    return library.pg1(rater, item, score)[0]
