"""Sums and extremes over the groups of a flat array."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]
TINY = 1e-9  # stands for a zero that must be divided by


def sums(group: Codes, values: Floats, groups: int) -> Floats:
    if groups == 1:  # as for a course of one assignment, where adding to one bin is slow
        return np.array([values.sum()], np.float64)
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def counts(group: Codes, groups: int) -> Codes:
    return np.bincount(group, minlength=groups)


def means(group: Codes, values: Floats, groups: int, empty: float = np.nan) -> Floats:
    size = counts(group, groups)
    return np.where(size > 0, sums(group, values, groups) / np.maximum(size, 1), empty)


def extremes(group: Codes, values: Floats, groups: int) -> tuple[Floats, Floats]:
    """The least and the greatest value of each group."""
    least, greatest = np.full(groups, np.inf), np.full(groups, -np.inf)
    np.minimum.at(least, group, values)
    np.maximum.at(greatest, group, values)
    return least, greatest


class Groups:
    """A partition of an array's entries, such as reviews by rater. `code` is each entry's group."""

    def __init__(self, code: Codes, groups: int = 0) -> None:
        self.code, self.sizes = code, np.bincount(code, minlength=groups)

    def sum(self, values: Floats) -> Floats:
        return sums(self.code, values, len(self.sizes))

    def mean(self, values: Floats, weights: Floats | None = None) -> Floats:
        if weights is None:
            return self.sum(values) / np.maximum(self.sizes, 1)
        return self.sum(values * weights) / self.sum(weights)

    def each(self, per_group: Floats) -> Floats:
        """For each entry, its group's value."""
        return per_group.take(self.code)

    def others(self, values: Floats) -> Floats:
        """For each entry, the sum over the rest of its group."""
        total = self.each(self.sum(values))
        total -= values
        return total
