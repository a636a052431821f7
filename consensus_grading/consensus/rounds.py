"""Raters and submissions inform each other, in rounds.

A review is always corrected and weighted by what its rater's *other* reviews show, so that a higher score pulls its
submission up and nothing else.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, means, sums, variances
from consensus_grading.consensus.habits import evidence, infer_habits
from consensus_grading.consensus.practice import Practice
from consensus_grading.consensus.ratings import Ratings
from consensus_grading.consensus.tally import USUAL_TAPER, USUAL_WIDTH, Tally, pooled_noise

CLASS_WORTH = 2 / 3  # The class average never counts for more than this many typical reviews.
MAX_DROP = 3  # A score counts as no lower than this many standard deviations below what was expected.
BLOCK = 32768  # reviews: enough to keep NumPy busy, few enough to stay in the processor's cache
THREADS = 2


@dataclass(frozen=True)
class Beliefs:
    """The state between rounds."""

    # Per review, in the order of `Rounds.order`: its precision, and that times its corrected score.
    weight: Floats
    pull: Floats
    # Per item: the same, summed over its reviews.
    item_weight: Floats
    item_pull: Floats
    # Per assignment: the mean and the variance of quality, and the variance of a typical rater.
    centre: Floats
    spread: Floats
    noise: Floats
    # For the course: see `infer_habits`.
    width: float = USUAL_WIDTH
    taper: float = USUAL_TAPER
    unknown_share: float = 0.4

    def posterior(self, assignment: Codes) -> tuple[Floats, Floats]:
        """Each item's precision, and that times its quality."""
        pull = self.item_pull + (self.centre / self.spread)[assignment]
        return self.item_weight + (1 / self.spread)[assignment], pull


@dataclass(frozen=True)
class Anchors:
    """Outside knowledge of some items' quality."""

    item: Codes
    quality: Floats
    variance: Floats


class Lines(NamedTuple):
    """Per review: the score expected of its rater, and the work as its other raters see it."""

    offset: Floats
    slope: Floats
    noise: Floats
    doubt: Floats  # about the line
    quality: Floats
    unknown: Floats  # the variance of that quality

    def prediction(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each score."""
        return self.offset + self.slope * self.quality, self.noise + self.doubt + self.slope**2 * self.unknown

    def weight_and_pull(self, score: Floats, expected: Floats, variance: Floats) -> tuple[Floats, Floats]:
        counted = np.maximum(score, expected - MAX_DROP * np.sqrt(variance))
        steepness = self.slope / (self.noise + self.doubt)
        return steepness * self.slope, steepness * (counted - self.offset)


class Record:
    """What a round can keep for the grades and the reports."""

    def __init__(self, ratings: Ratings) -> None:
        self.lines = Lines(*np.empty((len(Lines._fields), len(ratings.item))))
        self.totals = np.empty((7, len(ratings.raters)))


class Rounds:
    def __init__(self, ratings: Ratings, heed: Floats, practice: Practice | None) -> None:
        """`heed` is how far each rater may teach the model about anyone else, from 0 to 1."""
        self.ratings, self.heed, self.practice = ratings, heed, practice
        self.items, self.assignments = len(ratings.submissions), len(ratings.assignments)
        self.least_spread = variances(ratings.item_assignment, ratings.item_share, self.assignments)

        # Sorting keys that hold the position is several times as fast as a stable argsort.
        reviews = len(ratings.rater)
        self.order = np.sort(ratings.rater * reviews + np.arange(reviews)) % reviews
        self.item, self.score = ratings.item[self.order], ratings.share[self.order]
        self.assignment = ratings.item_assignment[self.item]
        self.review_heed = np.repeat(heed, ratings.rater_reviews)
        self.starts = np.concatenate([[0], np.cumsum(ratings.rater_reviews)])
        edges = np.searchsorted(self.starts, np.arange(0, reviews, BLOCK))
        self.blocks = [slice(*ends) for ends in pairwise(sorted({*edges, len(heed)}))]  # of whole raters

    def first(self) -> Beliefs:
        """Beliefs from averages alone."""
        where, heed = self.ratings.item_assignment, self.review_heed
        heard, said = sums(self.item, heed, self.items), sums(self.item, heed * self.score, self.items)
        average = said / heard
        squares = sums(self.assignment, heed * (self.score - average[self.item]) ** 2, self.assignments)
        noise = pooled_noise(squares, sums(where, np.maximum(heard - 1, 0), self.assignments))
        weight = heed / noise[self.assignment]
        return Beliefs(
            weight,
            weight * self.score,
            heard / noise[where],
            said / noise[where],
            means(where, average, self.assignments),
            np.maximum(self.least_spread, noise / CLASS_WORTH),
            0.6 * noise,  # Part of the raw disagreement will turn out to be bias.
        )

    def next(self, old: Beliefs, anchors: Anchors | None = None, record: Record | None = None) -> Beliefs:
        precision, total = old.posterior(self.ratings.item_assignment)
        if anchors is not None:
            precision[anchors.item] += 1 / anchors.variance
            total[anchors.item] += anchors.quality / anchors.variance
        weight, pull = np.empty(len(self.item)), np.empty(len(self.item))

        def update(raters: slice) -> Tally:
            part, sizes = slice(self.starts[raters.start], self.starts[raters.stop]), self.ratings.rater_reviews[raters]
            item, score, heed = self.item[part], self.score[part], self.review_heed[part]
            class_noise, tally = old.noise.take(self.assignment[part]), Tally(self.assignments)

            # The work as its other raters see it,
            unknown = 1 / (precision.take(item) - old.weight[part])
            quality = (total.take(item) - old.pull[part]) * unknown
            terms = evidence(score - quality, quality, 1 / (class_noise + unknown))
            totals = np.add.reduceat(terms, self.starts[raters] - part.start, axis=1)
            tally.add_evidence(terms, totals, unknown, sizes, self.heed[raters])
            if self.practice is not None:
                totals += self.practice.evidence(raters, old.noise.mean(), old.taper * old.width * np.sqrt(2 / np.pi))

            # and the rater as their other reviews show them.
            np.subtract(np.repeat(totals, sizes, axis=1), terms, out=terms)
            habits = infer_habits(terms, old.width, old.taper, old.unknown_share)
            lines = Lines(*habits.line(), class_noise * habits.noise, habits.doubt(quality, unknown), quality, unknown)
            expected, variance = lines.prediction()
            own_weight, own_pull = lines.weight_and_pull(score, expected, variance)
            weight[part], pull[part] = heed * own_weight, heed * own_pull
            lever = habits.size * (0.5 - quality)
            tally.add_errors(self.assignment[part], heed, score - expected, lines.noise, variance, lever)
            if record is not None:
                for row, values in zip(record.lines, lines, strict=True):
                    row[self.order[part]] = values
                record.totals[:, raters] = totals
            return tally

        # Blocks are added up in their own order, so threads change no digit.
        with ThreadPoolExecutor(THREADS) as threads:
            tally = reduce(Tally.merge, (threads.map if self.blocks[1:] else map)(update, self.blocks))
        item_weight, item_pull = sums(self.item, weight, self.items), sums(self.item, pull, self.items)
        return self._learn(replace(old, weight=weight, pull=pull, item_weight=item_weight, item_pull=item_pull), tally)

    def _learn(self, beliefs: Beliefs, tally: Tally) -> Beliefs:
        where = self.ratings.item_assignment
        precision, total = beliefs.posterior(where)
        quality, noise = total / precision, tally.noise(beliefs.noise)
        spread = variances(where, quality, self.assignments) + means(where, 1 / precision, self.assignments)
        return replace(
            beliefs,
            centre=means(where, quality, self.assignments),
            # Left free, the spread collapses in a generous class and every grade becomes the class average.
            spread=np.maximum.reduce([spread, self.least_spread, noise / CLASS_WORTH]),
            noise=noise,
            width=tally.width(beliefs.taper),
            taper=tally.taper(beliefs.taper),
            unknown_share=tally.unknown_share(),
        )
