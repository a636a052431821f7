"""The one likelihood behind every model: a score is normal around `offset + slope * quality`.

Scores are divided by their scale's span, and keep their zero, from which a multiplicative bias stretches.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, Mask, counts, means, sums

Bias = Literal["none", "additive", "multiplicative", "both", "weighted"]
Status = Literal["converged", "penalised", "collapsed", "not converged"]

MAX_EASINESS = 5.0
# A rater this many times as precise as the class is no longer checked by anyone: the grades are their scores.
COLLAPSE = 1e4
TINY = 1e-30
# The penalised fit's priors, in the number of reviews that each is worth.
PRECISION_WEIGHT, BIAS_WEIGHT = 4, 2
MIN_NOISE = 0.01  # of the scale, which they expect even where everyone agrees


@dataclass(frozen=True)
class Data:
    rater: Codes  # per review
    item: Codes  # per review
    score: Floats  # per review, in spans
    low: Floats  # per item, in spans: the scale ends at low + 1
    span: Floats  # per item, in points

    @cached_property
    def rater_reviews(self) -> Codes:
        return counts(self.rater, 0)

    @cached_property
    def item_reviews(self) -> Codes:
        return counts(self.item, 0)

    @cached_property
    def review_low(self) -> Floats:
        return self.low[self.item]

    @cached_property
    def rater_span(self) -> Floats:
        return means(self.rater, self.span[self.item], 0)

    @cached_property
    def item_mean(self) -> Floats:
        return means(self.item, self.score, len(self.low))

    @cached_property
    def plain_variance(self) -> float:
        """Of the scores around their plain means."""
        return float(np.mean((self.score - self.item_mean[self.item]) ** 2))

    def by_rater(self, values: Floats) -> Floats:
        return sums(self.rater, values, 0)

    def by_item(self, values: Floats) -> Floats:
        return sums(self.item, values, 0)


class Parameters(NamedTuple):
    quality: Floats  # z, per item
    competence: Floats  # d, per rater
    additive: Floats  # b_A, per rater; also the bias that is linearly weighted
    multiplicative: Floats  # b_M, per rater
    easiness: Floats  # beta, per item

    def flat(self) -> Floats:
        """As one vector, with the logarithms of competence and easiness."""
        return np.concatenate(self._replace(competence=np.log(self.competence), easiness=np.log(self.easiness)))

    def from_flat(self, flat: Floats) -> "Parameters":
        values = Parameters(*np.split(flat, np.cumsum([len(part) for part in self[:-1]])))
        return values._replace(competence=np.exp(values.competence), easiness=np.exp(values.easiness))


class Free(NamedTuple):
    """Which parameters a fitter may move. A model without some kind of bias holds it at its neutral value."""

    quality: Mask
    competence: Mask
    additive: Mask
    multiplicative: Mask
    easiness: Mask


class Penalty(NamedTuple):
    """Gamma priors on competence and easiness, and normal ones on the biases. All zeros is no penalty."""

    weight: float = 0  # reviews, for a competence of 1 / noise and an easiness of 1
    noise: float = 0  # a variance
    additive: float = 0  # the precision around 0
    multiplicative: float = 0  # the precision around 1

    @classmethod
    def weak(cls, data: Data) -> "Penalty":
        reviews = len(data.score)
        noise = max(data.plain_variance * reviews / max(reviews - len(data.low), 1), MIN_NOISE**2)
        # A stretch moves a typical score as far as a shift does.
        reach = max(float(np.mean(data.score**2)), MIN_NOISE**2)
        return cls(PRECISION_WEIGHT, noise, BIAS_WEIGHT / noise, BIAS_WEIGHT * reach / noise)

    def log_prior(self, values: Parameters) -> float:
        if not self.weight:
            return 0
        precisions = np.append(values.competence * self.noise, values.easiness)
        biases = self.additive * values.additive**2 + self.multiplicative * (values.multiplicative - 1) ** 2
        return float(self.weight * (np.log(precisions) - precisions).sum() - biases.sum()) / 2


@dataclass(frozen=True)
class Problem:
    data: Data
    weighted: bool
    free: Free
    most_competence: Floats  # per rater
    penalty: Penalty = field(default_factory=Penalty)

    @cached_property
    def pins_competence(self) -> bool:
        """Competence and easiness trade scale, so the cap on easiness means nothing until one of them is pinned.

        Unless a competence is fixed, capped or penalised, their geometric mean over the reviews stays where it started.
        """
        unbounded = self.free.competence.all() and np.isinf(self.most_competence).all() and not self.penalty.weight
        return bool(self.free.easiness.any() and unbounded)

    def pinned(self, competence: Floats, start: Floats) -> Floats:
        if not self.pins_competence:
            return competence
        reviews = self.data.rater_reviews
        return competence * float(np.exp(reviews @ np.log(start / competence) / len(self.data.score)))

    def line(self, values: Parameters) -> tuple[Floats, Floats]:
        """The offset and slope of each review: equation 5, or 10 with the weights of 14."""
        additive = values.additive[self.data.rater]
        if not self.weighted:
            return additive, values.multiplicative[self.data.rater]
        size = np.abs(additive)
        return size * self.data.review_low + np.maximum(additive, 0), 1 - size

    def expected(self, values: Parameters) -> Floats:
        offset, slope = self.line(values)
        return offset + slope * values.quality[self.data.item]

    def precision(self, values: Parameters) -> Floats:
        return values.competence[self.data.rater] * values.easiness[self.data.item]

    def log_likelihood(self, values: Parameters) -> float:
        """Equations 7, 8, 12 and 19, over the reviews that exist."""
        precision, error = self.precision(values), self.data.score - self.expected(values)
        return float(np.log(precision / (2 * np.pi)).sum() - precision @ error**2) / 2

    def objective(self, values: Parameters) -> float:
        return self.log_likelihood(values) + self.penalty.log_prior(values)

    def gradient(self, values: Parameters, lenient: Mask) -> Parameters:
        """Of the objective, by the logarithms of competence and easiness. `lenient` picks a side of the kink."""
        data, penalty, (offset, slope) = self.data, self.penalty, self.line(values)
        quality = values.quality[data.item]
        error = data.score - offset - slope * quality
        pull = self.precision(values) * error
        misfit = (1 - pull * error) / 2
        room = self.room(quality, lenient[data.rater]) if self.weighted else 1
        return Parameters(
            quality=data.by_item(pull * slope),
            competence=data.by_rater(misfit) + penalty.weight * (1 - values.competence * penalty.noise) / 2,
            additive=data.by_rater(pull * room) - penalty.additive * values.additive,
            multiplicative=data.by_rater(pull * quality) - penalty.multiplicative * (values.multiplicative - 1),
            easiness=data.by_item(misfit) + penalty.weight * (1 - values.easiness) / 2,
        )

    def room(self, quality: Floats, lenient: Mask | bool) -> Floats:
        """The weight of each review's bias, equation 14: the share of the scale that is left in its direction."""
        share = quality - self.data.review_low
        return np.where(lenient, 1 - share, share)

    def collapsed(self, values: Parameters) -> Mask:
        """The raters whose scores the model has come to copy, where the likelihood grows without limit."""
        data = self.data
        if self.penalty.weight:
            return np.zeros(len(values.competence), bool)
        error = data.score - self.expected(values)
        variance = data.by_rater(error**2) / data.rater_reviews
        return self.free.competence & (variance * COLLAPSE <= data.plain_variance + TINY)

    def minimum_possible_error(self, values: Parameters) -> Floats:
        """How far off the scale each review is expected to be, equations 9 and 13."""
        data = self.data
        on_scale = values._replace(quality=values.quality.clip(data.low, data.low + 1))
        share = self.expected(on_scale) - data.review_low
        beyond: Floats = np.abs(share - share.clip(0, 1))
        return beyond.round(10)
