"""The paper's Table 2: does dropping ratings bring the scorer closer to trusted staff grades?"""

from itertools import product
from math import ceil

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Floats
from consensus_grading.errors import InputError
from consensus_grading.essays.agreement import kappa, resampled_kappas
from consensus_grading.essays.corpus import FOLDS, Progress, others, split
from consensus_grading.essays.debias import Comments, TrainingSet
from consensus_grading.essays.learners import Scorer
from consensus_grading.essays.options import COMMENT_STRATEGIES, MIN_ESSAYS, STRATEGIES
from consensus_grading.translation import gettext as _

ALPHAS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
RANDOM_DRAWS = 3
# The best of some thirty tries looks good by luck, so a gain must clear a higher bar than the usual two.
STANDARD_ERRORS = 3.0
SMALLEST_GAIN = 0.02


def sweep_alpha(scorer: Scorer, comments: Comments, staff: Floats, progress: Progress) -> pl.DataFrame:
    """strategy, alpha, kappa, gain, gain_error, helps. A staff-graded essay is in no training set that scores it."""
    trusted, scored = np.flatnonzero(np.isfinite(staff)), np.flatnonzero(np.isfinite(scorer.scores))
    if len(trusted) < MIN_ESSAYS:
        raise InputError(_("The sweep needs staff grades for at least %(count)s essays.") % {"count": MIN_ESSAYS})
    has_comments = comments.analysed.any()
    among = comments.analysed if has_comments else np.ones(len(staff), bool)
    strategies = [name for name in STRATEGIES if has_comments or name not in COMMENT_STRATEGIES]
    trials = [
        (name, alpha, draw)
        for name, alpha in product(strategies, ALPHAS[1:])
        for draw in range(RANDOM_DRAWS if name == "random" else 1)
    ]
    # A few staff-graded essays are held out together, as in the paper. Many take turns.
    folds = split(scorer.corpus, trusted, min(FOLDS, ceil(FOLDS * len(trusted) / len(scored))))
    baseline, predicted = np.empty(len(staff)), np.empty((len(trials), len(staff)))
    for number, fold in enumerate(folds):
        training = TrainingSet(scorer, comments, others(scorer.corpus, scored, fold))
        baseline[fold] = scorer.predict(training.rows, fold)
        for step, (name, alpha, draw) in enumerate(trials):
            predicted[step, fold] = scorer.predict(training.kept(name, alpha, among, draw), fold)
            progress(_("Trying each share to drop"), number * len(trials) + step + 1, len(folds) * len(trials))

    def judge(values: Floats) -> Floats:
        """The kappa, and then its resamples."""
        pair = staff[trusted], values[trusted], scorer.scale
        return np.append(kappa(*pair), resampled_kappas(*pair))

    start = judge(baseline)
    judged = {(name, alpha): [] if alpha else [start] for name, alpha in product(strategies, ALPHAS)}
    for (name, alpha, _draw), values in zip(trials, predicted, strict=True):
        judged[name, alpha].append(judge(values))
    averaged = {setting: np.mean(draws, axis=0) for setting, draws in judged.items()}
    return pl.DataFrame(
        [(*setting, k[0], k[0] - start[0], np.std((k - start)[1:])) for setting, k in averaged.items()],
        schema=["strategy", "alpha", "kappa", "gain", "gain_error"],
        orient="row",
    ).with_columns(helps=pl.col("gain") > (STANDARD_ERRORS * pl.col("gain_error")).clip(SMALLEST_GAIN))
