import polars as pl
import pytest

from peer_review.domain.grades.rounding import rounded, to_grade, to_points
from peer_review.models import Assignment


@pytest.mark.parametrize(
    ("value", "shown"),
    [(8.125, "8.13"), (8.124999999999, "8.13"), (2.675, "2.68"), (-1.125, "-1.12"), (-0.001, "0.00")],
)
def test_a_run_an_override_and_an_explanation_round_alike(value, shown):
    assignment = Assignment(low=-10, high=10)
    assert str(to_points(value, assignment)) == shown
    assert to_grade(value, assignment) == pl.select(rounded(pl.lit(value), assignment)).item() == float(shown)


def test_rounding_never_takes_a_grade_off_the_scale():
    assert to_grade(9.996, Assignment(low=0, high=9.996)) == 9.996
