"""What a set of reviews says about their rater's bias and consistency.

A rater with bias `b` is expected to give work of quality `t` the score

    t + b / 2 + taper * |b| * (1/2 - t)

A taper of 1 is France's linearly weighted bias, and 0 is additive bias. On each side of zero this is linear in `b`,
so the posterior is two truncated normals. They need only seven sums over the reviews, and leaving one review out is a
subtraction.
"""

import math
from dataclasses import dataclass

import numpy as np

from consensus_grading.consensus.arrays import Floats

STEADINESS = 12  # A rater is taken to be as consistent as the class, with the force of this many reviews.
MIN_NOISE = 0.2  # of the class's variance: nobody counts for more than five typical raters.
MAX_BIAS = 0.9  # Beyond this a rater's scores could not be told apart.


def evidence(gap: Floats, quality: Floats, precision: Floats | float) -> Floats:
    """The seven terms that each review adds to its rater's sums. `gap` is the score less the quality."""
    terms, lever = np.empty((7, len(gap))), 0.5 - quality
    terms[0], terms[1] = 1, precision
    np.multiply(terms[1], lever, out=terms[2])
    np.multiply(terms[2], lever, out=terms[3])
    np.multiply(terms[1], gap, out=terms[4])
    np.multiply(terms[4], lever, out=terms[5])
    np.multiply(terms[4], gap, out=terms[6])
    return terms


@dataclass(frozen=True)
class Habits:
    """Posterior moments, one for each column of sums."""

    taper: float
    bias: Floats  # of b
    size: Floats  # of |b|
    signed_square: Floats  # of b * |b|
    square: Floats  # of b * b
    noise: Floats  # the rater's variance, as a multiple of the class's

    def line(self) -> tuple[Floats, Floats]:
        """The offset and the slope of the expected score."""
        flattening = self.taper * self.size
        return (self.bias + flattening) * 0.5, 1 - flattening

    def doubt(self, quality: Floats, quality_variance: Floats | float) -> Floats:
        """The variance of the expected score that comes from not knowing the bias."""
        lever = self.taper * (0.5 - quality)
        return (
            (self.square - self.bias**2) * 0.25
            + lever * (self.signed_square - self.bias * self.size)
            + (lever**2 + self.taper**2 * quality_variance) * (self.square - self.size**2)
        )


def infer_habits(totals: Floats, width: float, taper: float, unknown_share: float) -> Habits:
    """`width` is the standard deviation of bias. `unknown_share` of a gap's variance is doubt about the work."""
    count, weight, lever, lever_square, gap, gap_lever, gap_square = totals
    freedom = STEADINESS + count
    # A first guess at the rater's precision, from an additive bias, decides how much their reviews are believed.
    belief = freedom / (STEADINESS + gap_square - gap**2 / (weight + 4 / width**2))

    sign = np.array([[1], [-1]])  # lenient, harsh
    push = sign * (gap * 0.5) + taper * gap_lever
    stiffness = sign * (taper * lever) + (weight * 0.25 + taper**2 * lever_square)
    deviation = 1 / np.sqrt(stiffness * belief + width**-2)
    peak = np.minimum(push * belief * deviation, MAX_BIAS / deviation)
    log_mass, mean, square = _positive_part(peak)

    chance = np.empty_like(peak)
    chance[0] = 1 / (1 + np.exp((log_mass[1] - log_mass[0]).clip(-50, 50)) * deviation[1] / deviation[0])
    chance[1] = 1 - chance[0]
    chance *= deviation
    mean *= chance
    square *= chance * deviation
    explained = 2 * push * mean - stiffness * square
    misfit = (STEADINESS + gap_square - explained[0] - explained[1]) / freedom
    noise = np.maximum((misfit - unknown_share) / (1 - unknown_share), MIN_NOISE)
    return Habits(taper, mean[0] - mean[1], mean[0] + mean[1], square[0] - square[1], square[0] + square[1], noise)


# The normal distribution function, tabulated because NumPy has none and SciPy takes too long to import.
_FIRST, _LAST, _STEP = -16, 8, 1 / 128
_PEAKS = np.arange(_FIRST, _LAST + 2 * _STEP, _STEP)
_LOG_AREA = np.log([math.erfc(-peak / math.sqrt(2)) / 2 for peak in _PEAKS])
_SHIFT = np.exp(-(_PEAKS**2) / 2 - _LOG_AREA) / math.sqrt(2 * math.pi)
_SHIFT_RISE = np.diff(_SHIFT)


def _positive_part(peak: Floats) -> tuple[Floats, Floats, Floats]:
    """For the curve exp(peak * u - u * u / 2) over u > 0: its log area (less a constant), mean and mean square."""
    peak = np.maximum(peak, _FIRST)
    position = (np.minimum(peak, _LAST) - _FIRST) * (1 / _STEP)
    index = position.astype(np.intp)
    position -= index
    below = _SHIFT.take(index)
    shift = below + position * _SHIFT_RISE.take(index)
    # The shift is also the slope of the log area, which the trapezium rule then follows between table entries.
    log_area = _LOG_AREA.take(index) + position * (below + shift) * (_STEP / 2)
    mean = peak + shift
    return log_area + 0.5 * peak**2, mean, 1 + peak * mean
