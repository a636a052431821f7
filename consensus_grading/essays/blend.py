"""The default scorer: a Bayesian ridge regression on three views of an essay, with a level for each assignment.

How far to trust each view is learned from the training scores by MacKay's evidence updates ("Bayesian interpolation",
1992), so there is nothing to tune, and a view that tells nothing fades out.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from consensus_grading.consensus.arrays import Floats
from consensus_grading.essays.corpus import Corpus, Rows

ROUNDS = 8
MAX_STRETCH = 2.0
# Standard errors by which the leave-one-out correlation must exceed zero before predictions are stretched.
EVIDENCE_TO_STRETCH = 3.0


@dataclass(frozen=True)
class Fit:
    weights: Floats
    levels: Floats
    left_out: Floats  # for each training essay, what the others predict


def predict(corpus: Corpus, train: Rows, scores: Floats, test: Rows) -> Floats:
    centre, spread = scores.mean(), scores.std()
    target = (scores - centre) / spread
    views = [corpus.features, corpus.interactions, corpus.phrasing]
    view = np.repeat(np.arange(len(views)), [part.shape[1] for part in views])
    size = np.array([np.sqrt(part.var(axis=0).sum()) or 1.0 for part in views])[view]

    def design(rows: Rows) -> Floats:
        return np.column_stack([np.hstack([part[rows] for part in views]) / size, np.ones(len(rows))])

    fit = _fit(design(train), view, corpus.assignment[train], int(corpus.assignment.max()) + 1, target)
    expected = design(test) @ fit.weights + fit.levels[corpus.assignment[test]]
    return np.asarray(centre + spread * _stretch(fit.left_out, target) * expected)


def _fit(design: Floats, view: Rows, assignment: Rows, assignments: int, target: Floats) -> Fit:
    """The last column is the intercept. Levels are eliminated first, so that many assignments cost little."""
    count = len(target)
    member = sparse.csr_array((np.ones(count), (assignment, np.arange(count))), shape=(assignments, count))
    gram, moment = design.T @ design, design.T @ target
    sums, totals, members = member @ design, member @ target, member.sum(axis=1)
    penalties, level_penalty = np.full(view.max() + 1, 4.0), 4.0
    for _round in range(ROUNDS):
        shrunk_size = members + level_penalty
        means = sums / shrunk_size[:, None]
        covariance = linalg.inv(gram - sums.T @ means + np.diag(np.append(penalties[view], 1e-6)))
        weights = covariance @ (moment - means.T @ totals)
        levels = (totals - sums @ weights) / shrunk_size
        residual = target - design @ weights - levels[assignment]

        # How many parameters the data has settled, in each view and among the levels.
        settled = np.bincount(view, 1 - penalties[view] * np.diag(covariance)[:-1])
        settled_levels = np.sum(1 - level_penalty * (1 / shrunk_size + np.sum(means @ covariance * means, axis=1)))
        noise = max(residual @ residual / max(count - 1 - settled.sum() - settled_levels, 1), 0.01)
        # The added terms are a weak prior. They keep a small class from trusting or dismissing a view outright.
        penalties = noise * (settled + 1) / (np.bincount(view, weights[:-1] ** 2) + 0.05)
        level_penalty = noise * (settled_levels + 1) / (levels @ levels + 0.05)
    within = design - means[assignment]
    leverage = 1 / shrunk_size[assignment] + np.sum(within @ covariance * within, axis=1)
    return Fit(weights, levels, target - residual / (1 - leverage))


def _stretch(left_out: Floats, target: Floats) -> float:
    """A regression huddles around the mean. Where it has learned something, give it the spread of real scores."""
    spread = float(left_out.std())
    if np.mean(left_out * target) * np.sqrt(len(target)) <= EVIDENCE_TO_STRETCH * spread:
        return 1.0
    return float(np.clip(1 / spread, 1, MAX_STRETCH))
