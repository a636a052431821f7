"""The best-known alternative: PG1 of Piech et al. (2013), "Tuned Models of Peer Assessment in MOOCs"."""

import numpy as np
import polars as pl

SWEEPS, BURN_IN = 400, 80


def coded(ratings):
    """One entry per review: the codes of its rater and its submission (in sorted order), and its total."""
    reviews = ratings.group_by("assignment", "submission", "rater").agg(pl.col("score").sum())
    reviews = reviews.sort("assignment", "submission", "rater")
    item = reviews.select(pl.struct("assignment", "submission").rle_id()).to_series()
    rater = reviews["rater"].rank("dense") - 1
    return rater.cast(pl.Int64).to_numpy(), item.cast(pl.Int64).to_numpy(), reviews["score"].to_numpy().astype(float)


def pg1(rater, item, score):
    """Additive bias and a precision per rater, by vectorised Gibbs sampling."""
    random, add = np.random.default_rng(0), np.bincount
    reviews = add(rater)
    quality = add(item, score) / add(item)
    prior_mean, prior_precision = quality.mean(), 1 / quality.var()
    noise = np.sum((score - quality[item]) ** 2) / (len(score) - len(quality))
    bias, reliability = np.zeros(len(reviews)), np.full(len(reviews), 1 / noise)
    running = np.zeros(len(quality))
    for sweep in range(SWEEPS):
        weight = reliability[rater]
        precision = prior_precision + add(item, weight)
        mean = (prior_mean * prior_precision + add(item, weight * (score - bias[rater]))) / precision
        running += mean * (sweep >= BURN_IN)
        residual = score - random.normal(mean, precision**-0.5)[item]
        precision = 2 / noise + reviews * reliability
        bias = random.normal(reliability * add(rater, residual) / precision, precision**-0.5)
        reliability = random.gamma(2 + reviews / 2, 1 / (noise + add(rater, (residual - bias[rater]) ** 2) / 2))
    return running / (SWEEPS - BURN_IN)
