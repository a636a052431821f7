"""The default estimator: linearly weighted bias, with raters pooled over the course."""

import numpy as np

from consensus_grading.consensus.arrays import Codes, Floats, means, sums
from consensus_grading.consensus.estimate import Estimate

BIASES = np.linspace(-0.9, 0.9, 21)
LEAST_VARIANCE = 1e-4


def fit(item: Codes, rater: Codes, score: Floats, assignment: Codes, raters: int) -> Estimate:
    items, assignments = len(assignment), int(assignment.max(initial=-1)) + 1
    plain = means(item, score, items)
    centre = means(assignment, plain, assignments)
    spread = means(assignment, (plain - centre[assignment]) ** 2, assignments) + LEAST_VARIANCE
    where = assignment[item]
    noise = means(where, (score - plain[item]) ** 2, assignments) + 0.002
    slopes, offsets, width = 1 - abs(BIASES), np.maximum(BIASES, 0), 0.04
    offset, slope, scatter = np.zeros(len(score)), np.ones(len(score)), noise[where]
    for _ in range(20):
        weight, pull = slope**2 / scatter, slope * (score - offset) / scatter
        precision = 1 / spread[assignment] + sums(item, weight, items)
        total = (centre / spread)[assignment] + sums(item, pull, items)
        doubt = 1 / (precision[item] - weight)
        others = (total[item] - pull) * doubt
        variance = noise[where] + np.outer(slopes**2, doubt)
        gap = score - offsets[:, None] - np.outer(slopes, others)
        own = -(gap**2 / variance + np.log(variance)) / 2
        belief = np.array([sums(rater, row, raters) for row in own]) - BIASES[:, None] ** 2 / width / 2
        chance, cavity = _normalised(belief), _normalised(belief[:, rater] - own)
        width = float((BIASES**2 @ chance).sum() + 0.04) / (raters + 1)
        kept = noise[where] / variance
        noise = means(where, (chance[:, rater] * ((gap * kept) ** 2 + (1 - kept) * noise[where])).sum(0), assignments)
        noise += LEAST_VARIANCE
        offset, slope = offsets @ cavity, slopes @ cavity
        scatter = noise[where] + (cavity * (gap - (cavity * gap).sum(0)) ** 2).sum(0)
    effect = offsets + (slopes - 1) * (centre.mean() if assignments else 0)
    bias = effect @ chance
    return Estimate(
        total / precision, 1 / precision, offset, slope, scatter, bias, effect**2 @ chance - bias**2, np.ones(raters),
        np.sqrt(noise),
    )  # fmt: skip


def _normalised(log_chance: Floats) -> Floats:
    chance: Floats = np.exp(log_chance - log_chance.max(0))
    chance /= chance.sum(0)
    return chance
