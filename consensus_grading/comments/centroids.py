"""How far each subjectivity vector lies from its group's centroid (Amorim, Cançado and Veloso, 2018)."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.consensus.arrays import Codes, Floats, Mask, counts, extremes, means
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_GROUPS = 11
SMALLEST_GROUP = 15  # A centroid of fewer comments is mostly noise.
MIN_COMMENTS = 5
MIN_TO_FLAG = 20
STRONG = 3.0  # robust standard deviations


@dataclass(frozen=True)
class Deviations:
    """One entry per comment: NaN, or the group -1, where it was not analysed."""

    deviation: Floats  # the distance from the centroid, as it would be at the typical length
    standard: Floats  # the same in robust standard deviations above the typical distance
    group: Codes
    vectors: Floats  # as they would be at the typical length
    centroids: pl.DataFrame  # group, low, high, comments and the five dimensions

    def unusual(self, alpha: float | None = None) -> Mask:
        """The share `alpha` that deviates most, as in the paper, or by default only those that deviate strongly."""
        analysed = np.isfinite(self.deviation)
        if alpha is None:
            return self.standard > (STRONG if analysed.sum() >= MIN_TO_FLAG else np.inf)
        if not 0 <= alpha <= 1:
            raise InputError(_("Alpha is a share, from 0 to 1."))
        chosen = np.zeros(len(analysed), bool)
        chosen[np.argsort(-self.deviation, kind="stable")[: round(alpha * analysed.sum())]] = True
        return chosen


def centroid_deviation(vectors: ArrayLike, groups: ArrayLike, words: ArrayLike | None = None) -> Deviations:
    """`groups` holds each comment's score or misalignment. With the number of `words`, length is adjusted for."""
    points, values = np.array(vectors, float).reshape(-1, len(DIMENSIONS)), np.asarray(groups, float)
    known = np.isfinite(points).all(axis=1) & np.isfinite(values)
    known &= known.sum() >= MIN_COMMENTS
    deviation, standard = np.full((2, len(points)), np.nan)
    group = np.full(len(points), -1, np.intp)
    points[~known] = np.nan
    if known.any():
        group[known] = bin_values(values[known])
        lengths = np.ones(known.sum()) if words is None else np.asarray(words, float)[known]
        points[known], deviation[known] = _measure(points[known], group[known], lengths)
        standard[known] = _standardise(deviation[known])
    size = int(group.max(initial=-1)) + 1
    low, high = extremes(group[known], values[known], size)
    centres = {name: means(group[known], points[known, n], size) for n, name in enumerate(DIMENSIONS)}
    facts = {"group": np.arange(size), "low": low, "high": high, "comments": counts(group[known], size)}
    return Deviations(deviation, standard, group, points, pl.DataFrame(facts | centres))


def bin_values(values: Floats) -> Codes:
    """A group for each value, or for each band of a fine scale. A small group joins its smaller neighbour."""
    levels, level = np.unique(values.round(9), return_inverse=True)
    if len(levels) > MAX_GROUPS:
        bands = np.rint((values - levels[0]) / (levels[-1] - levels[0]) * (MAX_GROUPS - 1))
        level = np.unique(bands, return_inverse=True)[1]
    group = np.arange(level.max() + 1)
    while len(sizes := np.bincount(group[level])) > 1 and sizes.min() < SMALLEST_GROUP:
        small = int(sizes.argmin())
        upwards = small == 0 or (small < len(sizes) - 1 and sizes[small + 1] < sizes[small - 1])
        group[group >= small + upwards] -= 1
    return group[level]


def _measure(points: Floats, group: Codes, lengths: Floats) -> tuple[Floats, Floats]:
    """A short comment lies further from every lexicon and scatters more. Both trends are taken out."""
    curves = np.column_stack([np.log(np.maximum(lengths, 1)), np.maximum(lengths, 1) ** -0.5])
    curves = curves[:, : len(points) // MIN_TO_FLAG]
    curves -= curves.mean(axis=0)
    points = points - curves @ _slopes(_centred(curves, group), _centred(points, group))
    distance = np.linalg.norm(_centred(points, group), axis=1)
    if not distance.any():
        return points, distance
    spread = np.log(distance + distance.mean() / 20)
    return points, distance / np.exp(curves @ _slopes(curves, spread - spread.mean()))


def _slopes(curves: Floats, values: Floats) -> Floats:
    # The ridge keeps the slopes at zero where all comments have one length.
    return np.asarray(np.linalg.solve(curves.T @ curves + 1e-4 * np.eye(curves.shape[1]), curves.T @ values), float)


def _centred(points: Floats, group: Codes) -> Floats:
    centred = points.copy()
    for column in centred.T:
        column -= means(group, column, group.max() + 1)[group]
    return centred.round(12)


def _standardise(distance: Floats) -> Floats:
    """The square root of a distance is close to normal. Pasted comments count once, or they would be the norm."""
    root = np.sqrt(distance)
    middle, upper = np.quantile(np.unique(root), [0.5, 0.8413])
    standard: Floats = (root - middle) / max(upper - middle, 0.1 * middle, 1e-9)
    return standard
