"""A class's language in brief: by score, by rater, and as a map. Small enough to store and to draw."""

from typing import TypedDict

import numpy as np
import polars as pl

from consensus_grading.comments.centroids import Deviations
from consensus_grading.comments.lexicon import DIMENSIONS
from consensus_grading.consensus.arrays import Floats, Mask

MAX_POINTS = 400
MAX_UNUSUAL_POINTS = 100


class Group(TypedDict):
    low: float
    high: float
    comments: int
    leaning: list[float]  # for each dimension
    place: list[float]  # on the map


class Overview(TypedDict):
    groups: list[Group]
    usual: list[list[float]]  # places on the map
    unusual: list[list[float]]


def rater_profiles(deviations: Deviations, raters: pl.Series) -> pl.DataFrame:
    """rater, comments, and the mean leaning towards each dimension."""
    table = pl.DataFrame(_leanings(deviations), list(DIMENSIONS), orient="row", nan_to_null=True)
    by_rater = table.with_columns(rater=raters).drop_nulls().group_by("rater")
    return by_rater.agg(pl.len().alias("comments"), pl.col(DIMENSIONS).mean()).sort("rater")


def overview(deviations: Deviations, unusual: Mask) -> Overview:
    """The map shows the two principal components, which keep distances as true as a flat picture can."""
    known = deviations.group >= 0
    if not known.any():
        return Overview(groups=[], usual=[], unusual=[])
    leanings, group, unusual = _leanings(deviations)[known], deviations.group[known], unusual[known]
    centred = deviations.vectors[known] - deviations.vectors[known].mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    places = -centred @ (axes * np.where(axes.sum(axis=0) < 0, -1, 1))
    groups = [
        Group(
            low=row["low"],
            high=row["high"],
            comments=row["comments"],
            leaning=leanings[group == row["group"]].mean(axis=0).round(3).tolist(),
            place=places[group == row["group"]].mean(axis=0).round(4).tolist(),
        )
        for row in deviations.centroids.iter_rows(named=True)
    ]
    return Overview(
        groups=groups,
        usual=_sample(places[~unusual], MAX_POINTS),
        unusual=_sample(places[unusual], MAX_UNUSUAL_POINTS),
    )


def _leanings(deviations: Deviations) -> Floats:
    """How much nearer to each lexicon than the class, in standard deviations: more means more of that language."""
    known = deviations.vectors[deviations.group >= 0]
    if not len(known):
        return deviations.vectors
    leanings: Floats = (known.mean(axis=0) - deviations.vectors) / np.maximum(known.std(axis=0), 1e-6)
    return leanings


def _sample(places: Floats, most: int) -> list[list[float]]:
    chosen: list[list[float]] = np.random.default_rng(0).permutation(places)[:most].round(4).tolist()
    return chosen
