import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given

from consensus_grading import Criterion, Rubric, Scale, grade
from consensus_grading.errors import InputError
from consensus_grading.simulation import simulate_class
from tests.consensus_grading.consensus.courses import TEN, classes, quick, some_checks, table

RUBRIC = Rubric((Criterion("ideas", 0, 10, 2), Criterion("style", 1, 4, 0.5)))
CELLS = ("submission", "rater", "criterion", "score")


@quick
@given(classes())
def test_criteria_keep_their_ranges_and_add_up_to_the_grade(ratings):
    style = ratings.with_columns(criterion=pl.lit("style"), score=1 + pl.col("score") // 3)
    # Some raters leave the second criterion blank.
    cells = pl.concat([ratings.with_columns(criterion=pl.lit("ideas")), style.filter(pl.col("rater") % 3 > 0)])
    consensus = grade(cells, RUBRIC, staff=some_checks(ratings))
    ideas, style = (consensus.criteria.filter(criterion=name)["grade"] for name in ("ideas", "style"))
    assert (2 * ideas + style / 2).to_numpy() == pytest.approx(consensus.grades["grade"].to_numpy())
    assert ideas.is_between(0, 10).all()
    assert style.is_between(1, 4).all()


def test_a_blank_criterion_counts_as_the_others_mean_and_never_as_zero():
    cells = table(("a", "x", "ideas", 8), ("a", "x", "style", 2), ("a", "y", "ideas", 6), columns=CELLS)
    assert grade(cells, RUBRIC).reviews["score"].to_list() == [17, 13]


def test_each_assignment_has_its_own_scale():
    course = simulate_class(20, 3, assignments=2)
    ratings = course.ratings.with_columns(score=pl.col("score") * (1 + 4 * pl.col("assignment")))
    consensus = grade(ratings, {key: Rubric((Criterion("all", 0, high),)) for key, high in enumerate((20, 100))})
    same = grade(course.ratings, course.scale).grades["grade"].to_numpy()
    assert consensus.grades["grade"].to_numpy() == pytest.approx(same * np.repeat([1, 5], 20))
    assert consensus.raters_for(1)["bias"].to_numpy() == pytest.approx(5 * consensus.raters_for(0)["bias"].to_numpy())


def test_staff_may_give_a_total_or_part_of_the_rubric_or_grade_unrated_work():
    cells = table(*[(work, "x", name, 3) for work in "ab" for name in ("ideas", "style")], columns=CELLS)
    staff = table(("a", None, 20), ("b", "ideas", 5), ("c", None, 9), columns=("submission", "criterion", "score"))
    grades = grade(cells, RUBRIC, staff=staff).grades
    assert grades["grade"].to_list() == pytest.approx([20, 11.5, 9])
    assert grades.select("mean", "ratings", "checked").row(2) == (None, 0, True)


def test_two_staff_grades_for_one_submission_are_averaged():
    staff = table(("a", "teacher", 4), ("a", "assistant", 6))
    assert grade(table(("a", "x", 9)), TEN, staff=staff).grades["grade"].item() == 5


@pytest.mark.parametrize("method", ["mean", "median"])
def test_plain_methods_are_plain_even_with_checks(method):
    course = simulate_class(20, 3, generosity=0.1)
    consensus = grade(course.ratings, course.scale, staff=course.truth.head(5), method=method)
    rest = consensus.grades[5:]
    assert rest["grade"].to_numpy() == pytest.approx(rest[method].to_numpy())
    assert not rest.select("class_step", "staff_step").to_numpy().any()
    assert consensus.reviews["corrected"].equals(consensus.reviews["score"])


def test_no_ratings_give_empty_tables():
    nothing = table(("a", "x", 1)).clear()
    consensus = grade(nothing, TEN, staff=nothing, practice=nothing)
    for name in ("grades", "criteria", "reviews", "raters", "assignments"):
        assert getattr(consensus, name).is_empty()
    assert grade(nothing, TEN, staff=table(("a", "t", 4))).grades["grade"].to_list() == [4]


def test_blank_staff_grades_are_no_checks():
    assert not grade(table(("a", "x", 9)), TEN, staff=table(("a", "t", None))).grades["checked"].any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"ratings": table(("a", "x", 11))}, "Submission a has the score 11, outside the scale 0 to 10"),
        ({"ratings": table(("a", "x", float("inf")))}, "outside the scale"),
        ({"ratings": table(("a", "x", 1), ("a", "x", 2))}, "Rater x scored submission a more than once"),
        ({"ratings": table(("a", "x", "7"))}, "must be numbers"),
        ({"ratings": table((None, "x", 7))}, "has no submission"),
        ({"ratings": table(("a", "x", 7)).drop("submission")}, "no column named submission"),
        ({"ratings": table(("a", "x", "tone", 3), columns=CELLS), "rubric": RUBRIC}, "“tone”, which is not in"),
        ({"rubric": {1: RUBRIC, 2: RUBRIC}}, "No rubric"),
        ({"staff": table(("a", "t", -1))}, "outside the scale"),
        ({"practice": table(("s", "x", 1))}, "no column named staff_score"),
        ({"method": "best"}, "no grading method named “best”"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        grade(**{"ratings": table(("a", "x", 7)), "rubric": TEN} | arguments)


def test_a_staff_grade_that_fits_two_assignments_is_refused():
    ratings = table((1, "a", "x", 7), (2, "a", "x", 7), columns=("assignment", "submission", "rater", "score"))
    with pytest.raises(InputError, match="need an assignment column"):
        grade(ratings, TEN, staff=table(("a", "t", 5)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Scale(5, 5),
        lambda: Scale(0, float("nan")),
        lambda: Scale(0, float("inf")),
        lambda: Criterion("a", 0, 1, weight=0),
        lambda: Rubric(()),
        lambda: Rubric((Criterion("a", 0, 1),) * 2),
    ],
)
def test_impossible_scales_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, consensus_grading.cli.grade; assert not {'numpy', 'polars'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
