"""Chooses the ratings to leave out of training: by the paper's section 3.3, or by a rival rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from consensus_grading.comments import DIMENSIONS, Analyser, centroid_deviation
from consensus_grading.comments.centroids import Deviations
from consensus_grading.comments.mismatch import ScoreReader
from consensus_grading.consensus.arrays import Floats, Mask
from consensus_grading.essays.corpus import Rows
from consensus_grading.essays.learners import Scorer


@dataclass(frozen=True)
class Comments:
    """The rater's comment on each essay, or null."""

    texts: pl.Series
    analyser: Analyser

    @cached_property
    def readings(self) -> pl.DataFrame:
        return self.analyser.read(self.texts)

    @cached_property
    def analysed(self) -> Mask:
        if self.texts.is_null().all():
            return np.zeros(len(self.texts), bool)
        return self.readings[DIMENSIONS[0]].is_not_null().to_numpy()


@dataclass(frozen=True)
class TrainingSet:
    """Judges the ratings of `rows` by one another alone, so that no held-out score has a say in what is dropped."""

    scorer: Scorer
    comments: Comments
    rows: Rows

    @cached_property
    def misalignment(self) -> Floats:
        return self.scorer.misalignment(self.rows)

    @cached_property
    def deviations(self) -> Deviations:
        readings = self.comments.readings[self.rows]
        return centroid_deviation(readings.select(DIMENSIONS).to_numpy(), self.misalignment, readings["words"])

    def kept(self, strategy: str, alpha: float, among: Mask, seed: int = 0) -> Rows:
        """Drops the share `alpha` of those essays that `among` marks, the most suspect first."""
        if not alpha:
            return self.rows
        candidates = np.flatnonzero(among[self.rows])
        suspicion = self._suspicion(strategy, seed)[candidates]
        order = np.argsort(-suspicion, kind="stable")[: round(alpha * len(candidates))]
        return np.delete(self.rows, candidates[order[np.isfinite(suspicion[order])]])

    def _suspicion(self, strategy: str, seed: int) -> Floats:
        match strategy:
            case "subjectivity":
                return self.deviations.deviation
            case "flags":
                return self._mismatch
            case "misalignment":
                return np.abs(self.misalignment)
            case _:
                return np.random.default_rng(seed).random(len(self.rows))

    @cached_property
    def _mismatch(self) -> Floats:
        """What the mismatch flag goes by: how badly a comment's words fit its score."""
        scale = self.scorer.scale
        table = self.comments.readings[self.rows].with_columns(
            assignment=0, submission=self.rows, score=self.scorer.scores[self.rows], low=scale.low, high=scale.high
        )
        return ScoreReader(table).compare(table)["mismatch"].to_numpy()
