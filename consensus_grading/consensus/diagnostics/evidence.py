"""How much evidence a label needs.

A fair rater is tested three times, and the three false-alarm rates add up to 4%. Each test is turned into a
standard normal score by a closed form, which keeps it in the query and SciPy out of the command's start-up.
"""

from statistics import NormalDist

import polars as pl

_quantile = NormalDist().inv_cdf
LEANING = _quantile(1 - 0.03 / 2)
ERRATIC = CHANGED = _quantile(1 - 0.005)
DISPUTED = _quantile(1 - 0.025)
SURPRISING = 2.5
# With hundreds of ratings any difference is significant. A teacher cares from this share of the scale.
NOTICEABLE = 0.02
# A rater's own noise is judged from their ratings plus this many typical ones, so three lucky ratings prove nothing.
TYPICAL_RATINGS = 10
# No test believes in less noise than this share of the scale, even where everyone agrees.
MIN_NOISE = 0.01


def is_surprising(surprise: pl.Expr) -> pl.Expr:
    return surprise.abs() >= SURPRISING


def normal_from_t(t: pl.Expr, freedom: pl.Expr) -> pl.Expr:
    return t * (1 - 1 / (4 * freedom)) / (1 + t**2 / (2 * freedom)).sqrt()


def normal_from_f(ratio: pl.Expr, freedom: pl.Expr, noise_freedom: pl.Expr) -> pl.Expr:
    """Paulson's cube-root approximation, for a ratio of two variances."""
    above, below, root = 2 / (9 * freedom), 2 / (9 * noise_freedom), ratio.clip(0).cbrt()
    return ((1 - below) * root - (1 - above)) / (below * root**2 + above).sqrt()
