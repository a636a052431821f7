"""The one rounding, at an assignment's number of decimals, for a column and for a single number."""

from decimal import Decimal

import polars as pl

from consensus_grading.grade_rules import half_up
from peer_review.models import Assignment


def rounded(value: pl.Expr, assignment: Assignment) -> pl.Expr:
    """A grade as it is stored: rounded, and on the scale."""
    return half_up(value, assignment.decimals).clip(assignment.low, assignment.high)


def to_grade(value: float, assignment: Assignment) -> float:
    return float(pl.select(rounded(pl.lit(value, pl.Float64), assignment)).item())


def to_points(value: float, assignment: Assignment) -> Decimal:
    """Any number as the assignment shows it, exact so that shown steps add up."""
    places = assignment.decimals
    return Decimal(f"{pl.select(half_up(pl.lit(value, pl.Float64), places)).item():z.{places}f}")
