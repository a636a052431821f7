"""The default estimator. docs/method.md explains it.

Raters and submissions inform each other in rounds. A review is always corrected and weighted by what its rater's
*other* reviews show, so that a higher score can only pull its submission up.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, counts, means, sums, variances
from consensus_grading.consensus.estimate import Estimate
from consensus_grading.consensus.flat_raters import find_flat_raters
from consensus_grading.consensus.habits import evidence, infer_habits
from consensus_grading.consensus.practice import Practice
from consensus_grading.consensus.ratings import Ratings

ROUNDS = 10
LAST_ROUNDS = 2  # Spot checks enter these: enough to reach a checked submission's raters, and their other work.
USUAL_NOISE = 0.1**2  # Assumed until raters can be compared.
USUAL_WIDTH = 0.2  # The standard deviation of bias,
WIDTH_RATERS = 25  # which counts as much as this many raters with three reviews each.
USUAL_TAPER = 0.8
TAPER_PRECISION = 5
CLASS_WORTH = 2 / 3  # The class average never counts for more than this many reviews.
MOST_DROP = 3  # A score counts as no lower than this many standard deviations below what was expected.
MOST_SPREAD = 0.95  # of the spread of the plain means, which includes noise
CAUTION = 10  # With this many comparable reviews, grades go half way from the plain mean to the model.
BLOCK = 8192  # reviews


@dataclass(frozen=True)
class Beliefs:
    """The state between rounds."""

    # Per review, in the order of `Model.order`: its precision, and that times its corrected score.
    weight: Floats
    pull: Floats
    # Per item: the same, summed over its reviews.
    item_weight: Floats
    item_pull: Floats
    # Per assignment
    centre: Floats
    spread: Floats
    noise: Floats
    # For the course
    width: float = USUAL_WIDTH
    taper: float = USUAL_TAPER
    unknown_share: float = 0.4


@dataclass(frozen=True)
class Anchors:
    """Outside knowledge of some items' quality."""

    item: Codes
    quality: Floats
    variance: Floats


class Model:
    def __init__(self, ratings: Ratings, practice: Practice | None) -> None:
        self.ratings, self.practice = ratings, practice
        self.items, self.assignments = len(ratings.submissions), len(ratings.assignments)
        self.flat = find_flat_raters(ratings)
        self.honest = 1 - self.flat.rater.sum(0)

        # Reviews are kept in blocks of whole raters, which makes a round's work fit the processor's cache.
        self.order = np.argsort(ratings.rater, kind="stable")
        self.item, self.score = ratings.item[self.order], ratings.share[self.order]
        self.assignment = ratings.assignment[self.order]
        self.review_flat = self.flat.review[:, self.order]
        self.starts = np.concatenate([[0], np.cumsum(ratings.rater_reviews)])
        edges = np.searchsorted(self.starts, np.arange(0, len(self.order), BLOCK))
        self.blocks = list(pairwise(np.unique([*edges, len(ratings.raters)])))

        comparable = (ratings.item_reviews[ratings.item] > 1) & (ratings.rater_reviews[ratings.rater] > 1)
        known = comparable.sum() + (0 if practice is None else practice.totals[0].sum())
        self.trust = float(known / (known + CAUTION))
        self.plain = ratings.item_share
        self.least_spread = variances(ratings.item_assignment, self.plain, self.assignments)
        beliefs = self._first_beliefs()
        for _ in range(ROUNDS - LAST_ROUNDS):
            beliefs = self._round(beliefs)
        self.settled = beliefs

    def estimate(self, anchors: Anchors | None = None) -> Estimate:
        beliefs, record = self.settled, _Record(len(self.order), len(self.ratings.raters))
        for left in reversed(range(LAST_ROUNDS)):
            beliefs = self._round(beliefs, anchors, None if left else record)
        by_review = np.empty_like(record.reviews)
        by_review[:, self.order] = record.reviews
        offset, slope, scatter, relief = by_review
        return Estimate(
            *self._qualities(beliefs),
            offset,
            slope,
            scatter,
            *self._raters(beliefs, record.totals),
            np.sqrt(beliefs.noise),
            relief,
            self.trust,
        )

    def plain_estimate(self, method: str) -> Estimate:
        """The mean or the median as the grade. The model still describes the raters."""
        ratings, where = self.ratings, self.ratings.item_assignment
        squares = sums(ratings.assignment, (ratings.share - self.plain[ratings.item]) ** 2, self.assignments)
        noise = _pooled_noise(squares, sums(where, ratings.item_reviews - 1.0, self.assignments))
        quality = self.plain if method == "mean" else (ratings.item_median - ratings.item_low) / ratings.item_span
        return replace(self.estimate(), quality=quality, variance=noise[where] / ratings.item_reviews, trust=0.0)

    def _first_beliefs(self) -> Beliefs:
        ratings, where = self.ratings, self.ratings.item_assignment
        honest = np.repeat(self.honest, ratings.rater_reviews)
        heard, said = sums(self.item, honest, self.items), sums(self.item, honest * self.score, self.items)
        average = said / heard
        self.most_spread = MOST_SPREAD**2 * variances(where, average, self.assignments)
        squares = sums(self.assignment, honest * (self.score - average[self.item]) ** 2, self.assignments)
        noise = _pooled_noise(squares, sums(where, np.maximum(heard - 1, 0), self.assignments))
        weight = honest / noise[self.assignment]
        return Beliefs(
            weight,
            weight * self.score,
            heard / noise[where],
            said / noise[where],
            means(where, average, self.assignments),
            np.maximum(self.least_spread, noise / CLASS_WORTH),
            0.6 * noise,  # Part of the raw disagreement will turn out to be bias.
        )

    def _posterior(self, beliefs: Beliefs, anchors: Anchors | None = None) -> tuple[Floats, Floats]:
        """Each item's precision, and that times its quality."""
        where = self.ratings.item_assignment
        precision = beliefs.item_weight + (1 / beliefs.spread)[where]
        total = beliefs.item_pull + (beliefs.centre / beliefs.spread)[where]
        if anchors is not None:
            precision[anchors.item] += 1 / anchors.variance
            total[anchors.item] += anchors.quality / anchors.variance
        return precision, total

    def _round(self, old: Beliefs, anchors: Anchors | None = None, record: "_Record | None" = None) -> Beliefs:
        precision, total = self._posterior(old, anchors)
        weight, pull, tally = np.empty(len(self.order)), np.empty(len(self.order)), _Tally(self.assignments)
        for first, last in self.blocks:
            raters, part = slice(first, last), slice(self.starts[first], self.starts[last])
            starts, sizes = self.starts[raters] - part.start, self.ratings.rater_reviews[raters]
            item, score, assignment = self.item[part], self.score[part], self.assignment[part]
            honest, class_noise = np.repeat(self.honest[raters], sizes), old.noise[assignment]

            # The work as its other raters see it, and the rater as their other reviews show them.
            unknown = 1 / (precision[item] - old.weight[part])
            quality = (total[item] - old.pull[part]) * unknown
            terms = evidence(score - quality, quality, 1 / (class_noise + unknown), honest)
            totals = np.add.reduceat(terms, starts, axis=1)
            tally.add_bias(terms, totals, unknown, sizes)
            if self.practice is not None:
                totals += self.practice.totals[:, raters] * self.practice.scaling(old.noise.mean())
            habits = infer_habits(np.repeat(totals, sizes, axis=1) - terms, old.width, old.taper, old.unknown_share)
            offset, slope = habits.line()
            noise, doubt = class_noise * habits.noise, habits.doubt(quality, unknown)
            expected, scatter = offset + slope * quality, noise + doubt

            variance = scatter + slope**2 * unknown
            tally.add_fit(
                assignment, honest / variance, score - expected, noise, variance, habits.size * (0.5 - quality)
            )

            bottom, top = self.review_flat[:, part]
            if len(flat := np.flatnonzero(bottom + top > 1e-9)):
                # This rater may not be looking at all: mix in the lines that are flat at each end.
                top, looks, line = top[flat], 1 - bottom[flat] - top[flat], expected[flat]
                expected[flat] = looks * line + top
                steepness = looks * (1 - looks) * slope[flat] ** 2 * unknown[flat]
                scatter[flat] = noise[flat] + looks * (doubt[flat] + line**2) + top - expected[flat] ** 2 + steepness
                offset[flat], slope[flat] = looks * offset[flat] + top, looks * slope[flat]
                variance[flat] = scatter[flat] + slope[flat] ** 2 * unknown[flat]

            counted = np.maximum(score, expected - MOST_DROP * np.sqrt(variance))
            steep = slope / scatter
            weight[part], pull[part] = steep * slope, steep * (counted - offset)
            if record is not None:
                record.reviews[:, part], record.totals[:, raters] = (offset, slope, scatter, counted - score), totals

        item_weight, item_pull = sums(self.item, weight, self.items), sums(self.item, pull, self.items)
        return self._learn(replace(old, weight=weight, pull=pull, item_weight=item_weight, item_pull=item_pull), tally)

    def _learn(self, beliefs: Beliefs, tally: "_Tally") -> Beliefs:
        where, (precision, total) = self.ratings.item_assignment, self._posterior(beliefs)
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
            unknown_share=tally.unknown / tally.reviews,
        )

    def _qualities(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        ratings, where = self.ratings, self.ratings.item_assignment
        precision, total = self._posterior(beliefs)
        quality = total / precision
        # Peers alone cannot show that work differs more than their scores say.
        squeeze = np.sqrt(np.minimum(1, self.most_spread / (variances(where, quality, self.assignments) + 1e-12)))
        centre = means(where, quality, self.assignments)[where]
        quality = centre + squeeze[where] * (quality - centre)

        shared_lean = (beliefs.width / 2) ** 2 / len(ratings.raters)  # All the raters may lean one way by chance.
        return self.plain + self.trust * (quality - self.plain), 1 / precision + shared_lean

    def _raters(self, beliefs: Beliefs, totals: Floats) -> tuple[Floats, Floats, Floats]:
        """Each rater's effect on the score of typical work, its variance, and their competence."""
        habits = infer_habits(totals, beliefs.width, beliefs.taper, beliefs.unknown_share)
        level = means(self.ratings.rater, beliefs.centre[self.ratings.assignment], len(self.honest)).clip(0, 1)
        offset, slope = habits.line()
        effects = np.array([-level, 1 - level, offset + (slope - 1) * level])
        chances = np.vstack([self.flat.rater, self.honest])
        bias = (chances * effects).sum(0)
        variance = (chances * (effects - bias) ** 2).sum(0) + self.honest * habits.doubt(level, 0)
        competence = self.honest / habits.noise
        return bias, np.maximum(variance, 0), competence / np.median(competence)


class _Record:
    """What the last round keeps for the reports."""

    def __init__(self, reviews: int, raters: int) -> None:
        self.reviews, self.totals = np.empty((4, reviews)), np.empty((7, raters))


class _Tally:
    """Sums over a round's reviews, from which the class's own constants are learned."""

    def __init__(self, assignments: int) -> None:
        self.misfit, self.freedom = np.zeros(assignments), np.zeros(assignments)
        self.reviews = self.weight = self.unknown = self.extremity = 0.0
        self.agreement = self.pairs = self.gradient = self.curvature = 0.0

    def add_bias(self, terms: Floats, totals: Floats, unknown: Floats, sizes: Codes) -> None:
        # Products over the pairs of a rater's reviews. Dividing by their number keeps busy raters from ruling.
        per_rater = 1 / sizes
        per_review = np.repeat(per_rater, sizes)
        self.agreement += totals[4] ** 2 @ per_rater - terms[4] ** 2 @ per_review
        self.pairs += totals[1] ** 2 @ per_rater - terms[1] ** 2 @ per_review
        self.reviews += totals[0].sum()
        self.weight += totals[1].sum()
        self.extremity += totals[3].sum()
        self.unknown += terms[1] @ unknown

    def add_fit(
        self, assignment: Codes, weight: Floats, gap: Floats, noise: Floats, variance: Floats, lever: Floats
    ) -> None:
        freedom, moment = weight * noise, weight * lever
        self.misfit += sums(assignment, freedom * gap**2 / variance, len(self.misfit))
        self.freedom += sums(assignment, freedom, len(self.misfit))
        self.gradient += moment @ gap
        self.curvature += moment @ lever

    def noise(self, old: Floats) -> Floats:
        return _pooled_noise(old * self.misfit, self.freedom)

    def width(self, taper: float) -> float:
        """From how far a rater's errors repeat. The likelihood would mistake one-off low scores for bias."""
        effect = 0.25 + taper**2 * self.extremity / self.weight
        prior = 2 * WIDTH_RATERS * (self.weight / self.reviews) ** 2
        square = (self.agreement / effect + prior * USUAL_WIDTH**2) / (self.pairs + prior)
        return float(np.sqrt(np.clip(square, 0.02**2, 0.5**2)))

    def taper(self, old: float) -> float:
        step = (self.gradient - TAPER_PRECISION * (old - USUAL_TAPER)) / (self.curvature + TAPER_PRECISION)
        return float(np.clip(old + step, 0, 1))


def _pooled_noise(squares: Floats, freedom: Floats) -> Floats:
    """Each assignment's noise, leaning on the course's where it has few reviews to compare."""
    course = (squares.sum() + USUAL_NOISE) / (freedom.sum() + 1)
    noise: Floats = (squares + course) / (freedom + 1)
    return noise
