import numpy as np
import polars as pl
import pytest

from consensus_grading import Scale, grade
from consensus_grading.consensus import rounds
from consensus_grading.simulation import simulate_class
from tests.consensus_grading.consensus.courses import coverage, error
from tests.support import real_data


@pytest.mark.parametrize(("world", "most"), [("weighted", 0.8), ("lazy", 0.72), ("additive", 0.85), ("fair", 1.02)])
def test_error_and_intervals_in_simulation(world, most):
    course = simulate_class(3000, 4, world=world)
    grades = grade(course.ratings, course.scale).grades
    assert error(grades, course.truth) / error(grades, course.truth, "mean") < most
    assert 0.85 <= coverage(grades, course.truth) <= 0.95


def test_error_on_real_classes():
    shares = []
    for name, scale in {
        "laughter": (1, 6),
        "mooc": (0, 25),
        "rpg": (0, 10),
        "scpa-a": (0, 10),
        "scpa-c": (0, 10),
    }.items():
        ratings, reference = (pl.read_csv(real_data(f"classes/{name}/{file}.csv")) for file in ("ratings", "reference"))
        truth = reference.group_by("submission").agg(pl.col("score").sum())
        grades = grade(ratings, Scale(*scale)).grades
        shares.append(error(grades, truth) / error(grades, truth, "mean"))
    assert max(shares) <= 1.05
    assert np.exp(np.log(shares).mean()) <= 0.90


def test_earlier_assignments_sharpen_the_latest():
    course = simulate_class(100, 4, assignments=5)
    pooled = grade(course.ratings, course.scale).grades.filter(assignment=4)
    alone = grade(course.ratings.filter(assignment=4), course.scale).grades
    assert error(pooled, course.truth) < 0.9 * error(alone, course.truth)


def test_planted_bias_and_noise_are_found():
    course = simulate_class(200, 4, assignments=6)
    found = grade(course.ratings, course.scale).raters.join(course.raters, on="rater", suffix="_true")
    lean = found["bias_true"].to_numpy()
    effect = 20 * lean * np.where(lean > 0, 1 - 0.68, 0.68)
    assert np.corrcoef(found["bias"], effect)[0, 1] > 0.93
    assert np.mean((found["bias_low"].to_numpy() <= effect) & (effect <= found["bias_high"].to_numpy())) > 0.8
    assert np.corrcoef(np.log(found["competence"]), np.log(found["noise"]))[0, 1] < -0.8
    assert found["competence"].median() == pytest.approx(1)


def test_raters_who_give_everyone_full_marks_hardly_count():
    course = simulate_class(100, 4, world="lazy")
    reviews = grade(course.ratings, course.scale).reviews.join(course.raters, on="rater")
    assert reviews.filter("lazy")["weight"].median() < 0.03


def test_corrections_oppose_the_reported_bias_and_the_class_step_points_to_the_class():
    course = simulate_class(100, 4, world="lazy")
    consensus = grade(course.ratings, course.scale)
    reviews, grades = consensus.reviews.join(consensus.raters, on="rater"), consensus.grades
    assert ((reviews["corrected"] - reviews["score"]) * reviews["bias"] <= 1e-9).all()
    assert (grades["class_step"] * (grades["grade"] - grades["grade"].mean()) <= 1e-9).all()


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    course = simulate_class(40, 3, assignments=2, world="lazy")
    whole = grade(course.ratings, course.scale).grades["grade"].to_numpy()
    monkeypatch.setattr(rounds, "BLOCK", 50)
    assert grade(course.ratings, course.scale).grades["grade"].to_numpy() == pytest.approx(whole, abs=1e-10)


def practice_table(course, shift=0):
    samples = pl.DataFrame({"submission": [-1, -2, -3, -4], "staff_score": [8.0, 11, 13, 15]})
    rows, share = course.raters.join(samples, how="cross"), pl.col("staff_score") / 20
    score = 20 * ((1 - pl.col("bias").abs()) * share + pl.col("bias").clip(0)) + shift
    return rows.with_columns(assignment=0, score=score.round().clip(0, 20))


def test_practice_teaches_each_raters_bias_and_gets_no_grade():
    course = simulate_class(150, 3)
    without = grade(course.ratings, course.scale).grades
    taught = grade(course.ratings, course.scale, practice=practice_table(course)).grades
    assert taught["submission"].equals(without["submission"])
    assert error(taught, course.truth) < 0.93 * error(without, course.truth)


def test_practice_does_not_move_the_class():
    course = simulate_class(150, 3)
    level, generous = (
        grade(course.ratings, course.scale, practice=practice_table(course, shift)).grades["grade"].mean()
        for shift in (0, 3)
    )
    assert abs(generous - level) < 0.25
