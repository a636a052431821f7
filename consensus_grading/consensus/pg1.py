"""The best-known alternative, to measure against: PG1 of Piech et al. (2013), "Tuned Models of Peer Assessment"."""

import numpy as np

from consensus_grading.consensus.arrays import TINY, Codes, Floats

SWEEPS, BURN_IN = 400, 80


def pg1(rater: Codes, item: Codes, score: Floats, watched: Codes | None = None) -> tuple[Floats, Floats]:
    """Additive bias and a precision per rater, by vectorised Gibbs sampling.

    Gives each item's posterior mean, and in rows the draws of the `watched` items.
    """
    random, add = np.random.default_rng(0), np.bincount
    reviews = add(rater)
    quality = add(item, score) / add(item)
    prior_mean, prior_precision = quality.mean(), 1 / (quality.var() + TINY)
    noise = np.sum((score - quality[item]) ** 2) / max(len(score) - len(quality), 1) + TINY
    bias, reliability = np.zeros(len(reviews)), np.full(len(reviews), 1 / noise)
    running, draws = np.zeros(len(quality)), []
    for sweep in range(SWEEPS):
        weight = reliability[rater]
        precision = prior_precision + add(item, weight)
        mean = (prior_mean * prior_precision + add(item, weight * (score - bias[rater]))) / precision
        running += mean * (sweep >= BURN_IN)
        quality = random.normal(mean, precision**-0.5)
        draws.append(quality[[] if watched is None else watched])
        residual = score - quality[item]
        precision = 2 / noise + reviews * reliability
        bias = random.normal(reliability * add(rater, residual) / precision, precision**-0.5)
        reliability = random.gamma(2 + reviews / 2, 1 / (noise + add(rater, (residual - bias[rater]) ** 2) / 2))
    return running / (SWEEPS - BURN_IN), np.array(draws[BURN_IN:])
