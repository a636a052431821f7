"""How a grade is rounded, and when it is held. The command and the site share both rules."""

import polars as pl

LARGEST_TEAM = 50


def half_up(value: pl.Expr, decimals: int) -> pl.Expr:
    """Halves go up, as a student would expect. The nudge keeps 8.125, computed as 8.12499…, a half."""
    unit: int = 10**decimals
    # `round` gives the float nearest to the decimal, which a vectorised division does not promise.
    return ((value * unit + 0.5 + 1e-6).floor() / unit).round(decimals)


def is_held(ratings: pl.Expr, graded_by_staff: pl.Expr, min_ratings: int) -> pl.Expr:
    """Work with too few ratings has no grade until staff give it one."""
    return ~graded_by_staff.fill_null(False) & (ratings.fill_null(0) < min_ratings)
