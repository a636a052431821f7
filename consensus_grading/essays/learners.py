"""The default scorer and the paper's five, behind one call that takes only the scores it may learn from."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR, LinearSVR

from consensus_grading.consensus.arrays import Floats
from consensus_grading.consensus.scale import Scale
from consensus_grading.essays import blend
from consensus_grading.essays.corpus import LANDMARKS, Corpus, Rows, others, split

MAX_ESSAYS_A_TREE = 5000
KERNEL_SAMPLE = 500


@dataclass(frozen=True)
class Scorer:
    corpus: Corpus
    scores: Floats
    scale: Scale
    learner: str

    def predict(self, train: Rows, test: Rows) -> Floats:
        """Reads no score but those of `train`."""
        scores = self.scores[train]
        if np.ptp(scores) == 0:
            return np.full(len(test), scores[0])
        if self.learner == "blend":
            predicted = blend.predict(self.corpus, train, scores, test)
        else:
            standard = (scores - scores.mean()) / scores.std()
            features = self.corpus.features
            predicted = scores.mean() + scores.std() * _paper(self.learner, features[train], standard, features[test])
        return np.clip(predicted, self.scale.low, self.scale.high)

    def misalignment(self, rows: Rows) -> Floats:
        """Score minus prediction, cross-validated among `rows` alone."""
        predicted = np.empty(len(self.scores))
        for fold in split(self.corpus, rows):
            predicted[fold] = self.predict(others(self.corpus, rows, fold), fold)
        return self.scores[rows] - predicted[rows]


def _paper(learner: str, train: Floats, scores: Floats, test: Floats) -> Floats:
    with warnings.catch_warnings():
        # The number of passes is capped on purpose, and cross-validation shows what the result is worth.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if learner != "logistic":
            return np.asarray(_regressor(learner, len(train)).fit(train, scores).predict(test))
        # Logistic regression needs classes: eleven bands of score, whose means are weighted by their probability.
        band = np.unique(np.round(10 * (scores - scores.min()) / np.ptp(scores)), return_inverse=True)[1]
        chances = LogisticRegression(C=0.1, max_iter=200).fit(train, band).predict_proba(test)
        return np.asarray(chances @ (np.bincount(band, scores) / np.bincount(band)))


def _regressor(learner: str, essays: int) -> Any:
    match learner:
        case "svr" if essays <= LANDMARKS:
            return SVR()
        case "svr":  # the exact kernel's time grows with the square of the essays
            return make_pipeline(
                Nystroem(n_components=KERNEL_SAMPLE, random_state=0), LinearSVR(epsilon=0.1, random_state=0)
            )
        case "forest":
            sample = min(essays, MAX_ESSAYS_A_TREE)
            return RandomForestRegressor(min_samples_leaf=3, max_features=0.3, max_samples=sample, random_state=0)
        case "boosting":
            leaf = min(20, 1 + essays // 10)
            return HistGradientBoostingRegressor(max_depth=3, min_samples_leaf=leaf, random_state=0)
        case _:
            return MLPRegressor(hidden_layer_sizes=(64,), alpha=3, max_iter=100, random_state=0)
