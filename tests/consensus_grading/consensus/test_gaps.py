"""Criteria that nobody scored, and criteria that staff mark."""

from dataclasses import replace

import polars as pl
import pytest

from consensus_grading import Blank, Criterion, Rubric, Scale, grade
from consensus_grading.simulation import simulate_class

TALK, CODE, REPORT = (Criterion(name, 0, 10) for name in ("Talk", "Code", "Report"))
RUBRIC = Rubric((TALK, CODE, REPORT))


def table(text, columns=("submission", "rater", "criterion", "score")):
    rows = pl.DataFrame([row.split() for row in text.split(",")], columns, orient="row")
    return rows.cast({"score": pl.Float64})


def marks(text):
    return table(text, ("submission", "criterion", "score"))


def grades(consensus):
    return dict(consensus.grades.select("submission", "grade").iter_rows())


SKIPPED = table("skipped a Talk 9, skipped b Talk 9, tried a Talk 10, tried a Code 4, tried b Talk 10")
TALKS = table("ada x Talk 7, ada y Talk 7, ben x Talk 9, ben y Talk 9")


@pytest.mark.parametrize("rubric", [Scale(0, 10), Rubric((TALK, CODE))])
def test_work_that_nobody_scored_on_a_criterion_is_held(rubric):
    consensus = grade(SKIPPED, rubric, method="mean")
    assert grades(consensus) == {"tried": 14}
    assert consensus.held.rows() == [("", "skipped", "Code")]
    assert set(consensus.criteria["submission"]) == {"tried"}


@pytest.mark.parametrize(
    ("blank", "right"), [(Blank.ZERO, {"skipped": 9, "tried": 12}), (Blank.SKIP, {"skipped": 18, "tried": 14})]
)
def test_the_instructor_can_say_what_a_blank_means(blank, right):
    consensus = grade(SKIPPED, Rubric((TALK, CODE), blank), method="mean")
    assert grades(consensus) == right
    assert consensus.held.is_empty()


def test_a_staff_score_fills_the_gap():
    assert grades(grade(SKIPPED, Scale(0, 10), staff=marks("skipped Code 2"), method="mean"))["skipped"] == 11


def test_peers_mark_a_part_and_staff_the_rest():
    assert grade(TALKS, RUBRIC).grades.is_empty()
    consensus = grade(TALKS, RUBRIC, staff=marks("ada Code 9, ada Report 8, ben Code 3, cyd Code 1"), method="mean")
    assert consensus.grades.select("submission", "grade", "mean", "staff_part", "checked").rows() == [
        ("ada", 24, 24, 17, False)
    ]
    assert consensus.criteria.select("criterion", "grade").rows() == [("Talk", 7), ("Code", 9), ("Report", 8)]
    assert consensus.held.select("submission", "criterion").rows() == [
        ("ben", "Report"),
        ("cyd", "Talk"),
        ("cyd", "Report"),
    ]
    assert consensus.assignments["high"].to_list() == [30]


@pytest.mark.parametrize("blank", Blank)
def test_a_criterion_that_is_staffs_waits_for_them_whatever_a_blank_means(blank):
    rubric = Rubric((TALK, replace(CODE, by_staff=True)), blank)
    assert grades(grade(TALKS, rubric, staff=marks("ada Code 9, cyd Code 9"), method="mean")) == {"ada": 16}


def test_staffs_marks_are_added_to_the_grade_that_peers_alone_would_give():
    course = simulate_class(30, 3)
    talk = Criterion("Talk", course.scale.low, course.scale.high)
    ratings = course.ratings.with_columns(criterion=pl.lit("Talk"))
    checks = course.truth.head(4).with_columns(criterion=pl.lit("Talk"))
    code = course.truth.with_columns(criterion=pl.lit("Code"), score=pl.int_range(pl.len()) % 11.0)
    alone = grade(ratings, Rubric((talk,)), staff=checks).grades
    both = grade(ratings, Rubric((talk, replace(CODE, weight=2))), staff=pl.concat([checks, code])).grades
    for column in ("grade", "low", "high"):
        assert (both[column] - alone[column]).to_list() == pytest.approx((2 * code["score"]).to_list())
    assert both["checked"].sum() == 4
