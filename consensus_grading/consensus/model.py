"""The default model of peers' scores, with every update. docs/method.md states it, under the same equation numbers.

On a scale from 0 to 1, rater i gives work k the score

    x = quality[k] + fade * (deviation * bias[i] - lean) + deviation * error                                       (1)
    error ~ Normal(0, (1 - rho) / competence[i]),   bias[i] ~ Normal(0, rho),   competence[i] ~ Gamma(nu/2, nu/2)  (2)

unless they are a flat rater, who gives everything the same end of the scale. `nu` is the competence weight.

Inference is expectation propagation, with hyperparameters by empirical Bayes. A cavity is a posterior with one review
left out. Each review is corrected and weighted by its rater's cavity, so that a score cannot change its own say.
"""

from typing import NamedTuple

import numpy as np

from consensus_grading.consensus.arrays import TINY, Floats, Groups, extremes
from consensus_grading.consensus.design import Reviews
from consensus_grading.consensus.estimate import Convergence, Estimate
from consensus_grading.consensus.priors import Priors

TOLERANCE = 2e-4  # of the scale. The fit stops when an iteration moves no grade and no bias by more.
MAX_ITERATIONS = 200
DAMPED_AFTER = 15  # iterations. Two raters who share all their work would otherwise overshoot each other in turn.
MAX_LOG_ODDS = 4  # that a rater is flat, which leaves every review some weight


class FlatRaters(NamedTuple):
    """The probability of a flat rater, with row 0 for the bottom of the scale and row 1 for the top."""

    posterior: Floats  # per rater
    cavity: Floats  # per review


class Hyperparameters(NamedTuple):
    deviation: Floats  # per assignment, of the scores for one piece of work
    bias_share: float  # of their variance: rho


class Evidence(NamedTuple):
    """Sufficient statistics for a rater's bias and competence. A gap is a score less its work's cavity mean."""

    reviews: Floats
    precision: Floats
    gap: Floats  # times the precision
    square: Floats  # the squared gap, times the precision


class Raters(NamedTuple):
    """A posterior for each rater, or a cavity for each review."""

    bias: Floats
    bias_variance: Floats
    competence: Floats


class Posterior(NamedTuple):
    quality: Floats  # per item
    raters: Raters
    # Per review, from the cavities
    bias: Floats
    score_variance: Floats  # of the score, once that bias is taken off
    gap: Floats
    gap_variance: Floats
    convergence: Convergence


def fit(reviews: Reviews, priors: Priors) -> Estimate:
    by_item, by_rater, score = reviews.by_item, reviews.by_rater, reviews.score
    flat = find_flat_raters(reviews, priors)
    # A rater teaches the model about others only as far as their most doubtful cavity allows. Otherwise the score that
    # clears a flat rater could come back, through their other scores, to hurt its own submission.
    attention = by_rater.each(1 - extremes(by_rater.code, flat.cavity.sum(0), len(by_rater.sizes))[1])
    hyper = estimate_hyperparameters(reviews, attention, priors)
    posterior = propagate(reviews, attention, hyper, priors)

    # Equation 7: each score is corrected, and weighted by its precision.
    lean = by_item.each(class_lean(reviews, posterior, attention, priors))
    bias, typical = posterior.bias - lean, by_item.each(reviews.class_mean(posterior.quality))
    effect = bias * fade(bias, by_item.each(posterior.quality), typical, priors)
    corrected = (score - effect).clip(0, 1)
    precision = discount_flat_raters(by_item, corrected, posterior.score_variance, flat.cavity, typical)
    quality_variance = 1 / by_item.sum(precision)
    weight = precision * by_item.each(quality_variance)

    lowest, highest = score_bounds(reviews, priors)
    corrected = within_bounds(by_item, score, corrected, weight, lowest, highest)
    quality = by_item.sum(weight * corrected)
    pull, membership = class_pull(reviews, quality, quality_variance, hyper, priors)

    raters = posterior.raters._replace(bias=posterior.raters.bias - by_rater.mean(lean))
    raters = with_flat_raters(raters, flat.posterior, by_rater.mean(typical))
    return Estimate(
        quality=(quality + pull).clip(lowest, highest),
        variance=quality_variance,
        offset=effect,
        slope=np.ones(len(score)),
        scatter=1 / precision,
        bias=raters.bias,
        bias_variance=raters.bias_variance,
        competence=raters.competence / np.median(raters.competence),
        noise=hyper.deviation * np.sqrt(1 - hyper.bias_share),
        explained=(corrected, weight),
        membership=membership,
        convergence=posterior.convergence,
    )


def find_flat_raters(reviews: Reviews, priors: Priors) -> FlatRaters:
    """Equation 3: a run of end marks is weighed against how often the assignment's raters give them."""
    by_rater, by_assignment = reviews.by_rater, reviews.by_assignment
    log_ratio = np.empty((2, len(reviews.score)))
    for end in (0, 1):
        at_end = reviews.score == end
        rate = (by_assignment.sum(at_end.astype(float)) + 0.5) / (by_assignment.sizes + 1)
        log_ratio[end] = np.where(at_end, by_assignment.each(-np.log(rate)), -100)  # Any other score rules it out.
    evidence = np.array([by_rater.sum(row) for row in log_ratio])

    def probability(log_ratio: Floats) -> Floats:
        odds: Floats = np.exp((log_ratio + np.log(priors.flat_share / (1 - priors.flat_share))).clip(-50, MAX_LOG_ODDS))
        odds /= 1 + odds.sum(0)
        return odds

    cavity = probability(evidence.take(by_rater.code, 1) - log_ratio)
    # Nobody is suspected on the prior alone.
    return FlatRaters(probability(evidence), cavity * (by_rater.sizes > 1)[by_rater.code])


def estimate_hyperparameters(reviews: Reviews, attention: Floats, priors: Priors) -> Hyperparameters:
    """Equation 4, by the method of moments. The likelihood would mistake one-off low scores for bias."""
    by_item, by_rater, by_assignment = reviews.by_item, reviews.by_rater, reviews.by_assignment
    raters = by_item.sum(attention)
    residual = reviews.score - by_item.each(by_item.mean(reviews.score, attention))
    squares = by_assignment.sum(attention * residual**2)
    freedom = reviews.items_by_assignment.sum(np.maximum(raters - 1, 0))
    course = (squares.sum() + priors.noise**2) / (freedom.sum() + 1)
    deviation = np.sqrt((squares + course) / (freedom + 1))

    # Bias is what repeats: the correlation of two gaps of one rater. Dividing by their reviews keeps busy raters
    # from ruling.
    others = by_item.each(raters) - attention
    weight = attention * others / (others + 1)
    gap = weight * residual * (others + attention) / (others + TINY) / by_assignment.each(deviation)
    products, pairs = ((by_rater.sum(v) ** 2 - by_rater.sum(v**2)) @ (1 / by_rater.sizes) for v in (gap, weight))
    share = (products + priors.bias_share * priors.bias_share_weight) / (pairs + priors.bias_share_weight)
    return Hyperparameters(deviation, float(np.clip(share, 0.01, 0.8)))


def propagate(reviews: Reviews, attention: Floats, hyper: Hyperparameters, priors: Priors) -> Posterior:
    """Equation 5: work and raters inform each other until nothing moves.

    Quality has a flat prior here, so that only shared work shows a bias: a strong section's raters are not lenient.
    Scores are in units of their assignment's deviation, so that no assignment rules what is known of a rater.
    """
    by_item, by_rater, by_component = reviews.by_item, reviews.by_rater, reviews.by_component
    item_unit, unit = reviews.items_by_assignment.each(hyper.deviation), reviews.by_assignment.each(hyper.deviation)
    score, noise = reviews.score / unit, 1 - hyper.bias_share
    comparable = by_item.each((by_item.sizes > 1).astype(float))
    comparisons = by_rater.others(comparable)
    attention_share = attention / by_component.each(by_component.sum(attention))

    # A review's message to its work is a normal in natural parameters: its precision, and that times its mean.
    precision, natural_mean = attention, attention * score
    item_precision, item_natural_mean = by_item.sum(precision), by_item.sum(natural_mean)
    quality, bias = item_natural_mean / item_precision, np.zeros(len(score))
    convergence = Convergence(0, np.inf, converged=False)
    while not convergence.converged and convergence.iterations < MAX_ITERATIONS:
        old_quality, old_bias = quality, bias
        # The work's cavity: its quality as its other raters see it.
        cavity_variance = 1 / (by_item.each(item_precision) - precision + TINY)
        gap = score - (by_item.each(item_natural_mean) - natural_mean) * cavity_variance
        gap_precision = comparable / (noise + cavity_variance)
        weighted_gap = gap_precision * gap
        terms = (gap_precision, weighted_gap, weighted_gap * gap)

        # The rater's cavity: their bias and competence as their other reviews show them.
        cavity = rater_posterior(Evidence(comparisons, *map(by_rater.others, terms)), hyper, priors)
        # Scores cannot show a bias that all share, so the average in each component is held at zero.
        shared = by_component.each(by_component.sum(attention_share * cavity.bias))
        bias, variance = cavity.bias - shared, noise / cavity.competence + cavity.bias_variance

        sent, precision = (precision, natural_mean), attention / variance
        natural_mean = precision * (score - bias)
        if convergence.iterations >= DAMPED_AFTER:
            precision, natural_mean = (precision + sent[0]) / 2, (natural_mean + sent[1]) / 2
        item_precision, item_natural_mean = by_item.sum(precision), by_item.sum(natural_mean)
        quality = item_natural_mean / item_precision
        change = float(max(np.max(abs(quality - old_quality) * item_unit), np.max(abs(bias - old_bias) * unit)))
        convergence = Convergence(convergence.iterations + 1, change, change < TOLERANCE)

    raters = rater_posterior(Evidence(*map(by_rater.sum, (comparable, *terms))), hyper, priors)
    rater_unit = by_rater.mean(unit)
    return Posterior(
        quality=(quality * item_unit).clip(0, 1),
        raters=Raters(
            (raters.bias - by_rater.mean(shared)) * rater_unit,
            # The raters may all lean one way by chance, which no comparison among them would show.
            (raters.bias_variance + hyper.bias_share / len(rater_unit)) * rater_unit**2,
            raters.competence,
        ),
        bias=bias * unit,
        score_variance=variance * unit**2,
        gap=gap * unit,
        gap_variance=(variance + cavity_variance) * unit**2,
        convergence=convergence,
    )


def rater_posterior(evidence: Evidence, hyper: Hyperparameters, priors: Priors) -> Raters:
    """The conjugate updates of equation 2: a normal for the bias, then a gamma for the competence."""
    variance = 1 / (evidence.precision + 1 / hyper.bias_share)
    bias = evidence.gap * variance
    unexplained = evidence.square - evidence.gap * bias
    competence = (priors.competence_weight + evidence.reviews) / (priors.competence_weight + unexplained)
    return Raters(bias, variance, competence)


def class_lean(reviews: Reviews, posterior: Posterior, attention: Floats, priors: Priors) -> Floats:
    """Equation 6: per item, how far its class's average rater marks below the truth.

    Under France's weighted bias, a harsh rater has more room than a lenient one above the middle of the scale, so
    their biases do not cancel. Its mark is that the most biased raters, of either sign, spread their scores least.
    """
    by_item, by_component, bias = reviews.by_item, reviews.by_component, posterior.bias
    centre, size = reviews.class_mean(posterior.quality), by_component.each(by_component.mean(abs(bias), attention))
    predictor = 2 * (abs(bias) - size) * (by_item.each(centre) - (reviews.score - posterior.gap))
    moment = predictor * attention / posterior.gap_variance
    residual, prior_precision = posterior.gap - bias, priors.weighting_deviation**-2
    weighting = (moment @ residual + prior_precision * priors.weighting) / (moment @ predictor + prior_precision)

    # The argument is dropped as a class nears the top or its scores pile up at an end: it may just be generous.
    at_ends = reviews.class_mean(by_item.mean(((reviews.score == 0) | (reviews.score == 1)).astype(float)))
    room = np.maximum(centre - 0.5, 0) * (1 - centre) * (1 - at_ends)
    lean: Floats = priors.lean * np.clip(weighting, 0, 1) * by_item.mean(size) * room
    return lean


def fade(bias: Floats, quality: Floats, typical: Floats, priors: Priors) -> Floats:
    """The share of a bias that acts: all of it on typical work, and none at the end of the scale that it favours."""
    lenient = bias > 0
    room: Floats = abs(lenient - quality) / abs(lenient - typical).clip(TINY, priors.fade)
    return np.minimum(room, 1)


def discount_flat_raters(by_item: Groups, score: Floats, variance: Floats, flat: Floats, typical: Floats) -> Floats:
    """Each review's precision. Being flat at one end is held against a score only if it pulls towards that end.

    The weighted mean is then an expectile, which never falls when a score rises. Reweighting finds it in a few steps.
    """
    pulling_down, pulling_up = ((1 - flat[end]) / (variance + flat[end] * (end - typical) ** 2) for end in (0, 1))
    precision: Floats = np.minimum(pulling_down, pulling_up)
    for _ in range(MAX_ITERATIONS):
        above = score > by_item.each(by_item.mean(score, precision)) + TINY
        before, precision = precision, np.where(above, pulling_up, pulling_down)
        if (precision == before).all():
            break
    return precision


def within_bounds(
    by_item: Groups, score: Floats, corrected: Floats, weight: Floats, lowest: Floats, highest: Floats
) -> Floats:
    """Scales an item's corrections back until their weighted mean is in bounds, so that it is the grade's true step."""
    uncorrected, step = by_item.sum(weight * score), by_item.sum(weight * (corrected - score))
    allowed = (uncorrected + step).clip(lowest, highest) - uncorrected
    kept = np.divide(allowed, step, out=np.ones(len(step)), where=abs(step) > TINY)
    return score + by_item.each(kept) * (corrected - score)


def class_pull(
    reviews: Reviews, quality: Floats, variance: Floats, hyper: Hyperparameters, priors: Priors
) -> tuple[Floats, Floats]:
    """Equation 8: the step towards the class, and the probability that the work is like its class at all."""
    distance = quality - reviews.class_mean(quality)
    spread = reviews.class_mean(distance**2) + TINY
    # Exceptions would hide each other by widening the spread, so they are judged again without themselves.
    membership = ordinary_share(distance, spread, priors)
    ordinary_spread = reviews.class_mean(membership * distance**2) / reviews.class_mean(membership)
    membership = ordinary_share(distance, np.maximum(ordinary_spread, variance), priors)
    # Left free, the prior narrows in a generous class until every grade is the class average.
    prior_variance = np.maximum(spread, reviews.items_by_assignment.each(hyper.deviation**2) / priors.class_weight)
    # Where no work has a second score, nothing shows that scores are noisy.
    compared = reviews.class_mean((reviews.by_item.sizes > 1).astype(float))
    pull = -distance * membership * compared * variance / (variance + prior_variance)
    return pull.clip(-priors.max_class_step, priors.max_class_step), membership


def ordinary_share(distance: Floats, variance: Floats, priors: Priors) -> Floats:
    """The probability that a value came from a normal around zero, and not from anywhere on the scale."""
    density = (1 - priors.exception_share) * np.exp(-(distance**2) / variance / 2) / np.sqrt(2 * np.pi * variance)
    return density / (density + priors.exception_share)


def error_variance(reviews: Reviews, estimate: Estimate, priors: Priors) -> Floats:
    """Each item's variance over its easiness: larger where its raters disagree, and smaller where they agree."""
    by_item = reviews.by_item
    residual = reviews.score - estimate.offset - estimate.slope * by_item.each(estimate.quality)
    misfit = by_item.sum(residual**2 / estimate.scatter)
    return estimate.variance * (priors.easiness_weight + misfit) / (priors.easiness_weight + by_item.sizes - 1)


def score_bounds(reviews: Reviews, priors: Priors) -> tuple[Floats, Floats]:
    """The lowest and the highest grade that peers alone can give each item."""
    lowest, highest = extremes(reviews.by_item.code, reviews.score, len(reviews.by_item.sizes))
    return lowest, np.minimum(highest + np.minimum(highest, priors.max_above_scores), 1)


def with_flat_raters(raters: Raters, flat: Floats, typical: Floats) -> Raters:
    """Moment matching over the three kinds of rater, for reports. A flat one's bias reaches the end of the scale."""
    attentive = 1 - flat.sum(0)
    chances, biases = np.vstack([flat, attentive]), np.array([-typical, 1 - typical, raters.bias])
    bias = (chances * biases).sum(0)
    variance = (chances * (biases - bias) ** 2).sum(0) + attentive * raters.bias_variance
    return Raters(bias, variance, attentive * raters.competence)
