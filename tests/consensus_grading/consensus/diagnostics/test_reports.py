import json
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from scipy import stats

from consensus_grading import Scale, grade
from consensus_grading.consensus.diagnostics import (
    ClassReport,
    class_report,
    evidence,
    rater_report,
    rater_trend,
    surprising_ratings,
)
from consensus_grading.errors import InputError
from consensus_grading.simulation import simulate_class

SCORE, RATER = pl.col("score"), pl.col("rater")


def crossed(scores, scale):
    """Grade a matrix with a row for each submission and a column for each rater."""
    submission, rater = np.indices(np.shape(scores)).reshape(2, -1)
    table = {"assignment": 0, "submission": submission, "rater": rater, "score": np.ravel(scores).astype(float)}
    return grade(pl.DataFrame(table), scale)


@pytest.mark.parametrize("method", ["consensus", "mean"])
@pytest.mark.parametrize(("students", "reviews", "assignments"), [(600, 3, 1), (300, 4, 5), (200, 25, 1)])
def test_few_fair_raters_get_any_label(students, reviews, assignments, method):
    made = simulate_class(students, reviews, assignments, world="fair", seed=4)
    report = rater_report(grade(made.ratings, made.scale, method=method))
    assert report.select((pl.col("label").is_not_null() | pl.col("erratic") | pl.col("changed")).mean()).item() <= 0.05


def test_each_planted_habit_is_named():
    made = simulate_class(80, 10, 2, world="fair", seed=1)
    habits = (
        pl.when(RATER == 0)
        .then(SCORE - 5)
        .when(RATER == 1)
        .then(SCORE + 4)
        .when(RATER == 2)
        .then(14)
        .when(RATER == 3)
        .then(20 - SCORE + 7)
        .when(RATER == 4)
        .then(SCORE + 8 * pl.col("assignment") - 4)
        .otherwise(SCORE)
    )
    consensus = grade(made.ratings.with_columns(score=habits.clip(0, 20)), made.scale)
    harsh, lenient, same, contrary, changed, *_fair = rater_report(consensus).to_dicts()
    assert (harsh["label"], lenient["label"]) == ("harsh", "lenient")
    assert harsh["fair_average"] < changed["fair_average"] < lenient["fair_average"]
    assert not harsh["erratic"]
    assert (same["same_score"], same["scale_use"], same["agreement"]) == (True, pytest.approx(0), None)
    assert contrary["erratic"]
    assert contrary["agreement"] < 0 < harsh["agreement"]
    assert changed["changed"]
    before, after = rater_trend(consensus).filter(rater=4)["gap"]
    assert changed["change"] == pytest.approx(after - before)
    assert after - before == pytest.approx(8, abs=2)


def test_the_figures_leave_the_raters_own_score_out():
    scores = np.array([[3, 4, 6], [5, 5, 9], [8, 6, 7], [10, 9, 9]])
    first = rater_report(crossed(scores, Scale(1, 10)), 0).row(0, named=True)
    own, others = scores[:, 0], scores[:, 1:].mean(axis=1)
    wanted = {
        "ratings": 4,
        "observed_average": own.mean(),
        "others_average": others.mean(),
        "agreement": np.corrcoef(own, others)[0, 1],
        "distance": abs(own - others).mean(),
        "scale_use": own.std() / others.std(),
        "lowest": 3,
        "highest": 10,
        "top_share": 0.25,
    }
    assert {name: first[name] for name in wanted} == pytest.approx(wanted)


def test_reliability_matches_shrout_and_fleiss():
    """Their 1979 example has ICC(1,1) = .17 and ICC(1,4) = .44."""
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    report = class_report(crossed(scores, Scale(1, 10)), 0)
    assert (report.single_reliability, report.reliability) == pytest.approx((0.17, 0.44), abs=0.005)
    assert report.ratings_needed == 21


def test_a_slip_is_surprising_and_makes_its_work_hard_to_grade():
    made = simulate_class(80, 6, world="fair", seed=2)
    slip = made.ratings.sort("score").row(-1, named=True)
    slipped = pl.when(rater=slip["rater"], submission=slip["submission"]).then(2).otherwise(SCORE)
    consensus = grade(made.ratings.with_columns(score=slipped), made.scale)
    assert surprising_ratings(consensus, 0).select("rater", "submission").row(0) == (slip["rater"], slip["submission"])
    assert class_report(consensus, 0).hard_to_grade[0].submission == slip["submission"]


def test_sections_are_groups_until_any_assignment_links_them():
    section = simulate_class(12, 4).ratings.drop("author")
    apart = pl.concat([section, section.with_columns(pl.col("rater", "submission") + 100)])
    report = class_report(grade(apart, Scale(0, 20)), 0)
    assert [(group.submissions, group.raters) for group in report.groups] == [(12, 12), (12, 12)]
    assert ClassReport.from_dict(json.loads(json.dumps(asdict(report)))) == report
    link = pl.DataFrame({"assignment": 1, "submission": 0, "rater": [0, 100], "score": 9.0}, schema=apart.schema)
    assert class_report(grade(pl.concat([apart, link]), Scale(0, 20)), 0).group_count == 1


@pytest.mark.parametrize("scores", [[[4]], [[4, 4], [4, 4], [4, 4]], [[0], [5], [9]], [[0, 10]]])
def test_the_smallest_classes_get_no_labels_and_no_nan(scores):
    consensus = crossed(scores, Scale(0, 10))
    raters, report = rater_report(consensus), class_report(consensus, 0)
    assert raters["label"].is_null().all()
    assert not (raters["erratic"] | raters["changed"]).any()
    assert (report.reliability, report.hard_to_grade) == (None, [])
    json.dumps([raters.to_dicts(), asdict(report)], allow_nan=False)


def test_an_unknown_assignment_is_named():
    with pytest.raises(InputError, match="assignment 7"):
        class_report(crossed([[4]], Scale(0, 10)), 7)


@pytest.mark.parametrize("freedom", [6, 12, 60])
def test_the_closed_forms_match_the_exact_distributions(freedom):
    t, f = stats.t.ppf(0.985, freedom), stats.f.ppf(0.995, 3, freedom)
    from_t, from_f = pl.select(
        t=evidence.normal_from_t(pl.lit(t), pl.lit(freedom)),
        f=evidence.normal_from_f(pl.lit(f), pl.lit(3), pl.lit(freedom)),
    ).row(0)
    assert (from_t, from_f) == pytest.approx((evidence.LEANING, evidence.ERRATIC), abs=0.08)
