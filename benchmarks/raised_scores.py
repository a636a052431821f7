"""Raises one score by a point, and counts how often that submission's grade falls."""

import numpy as np
import polars as pl
from graded_classes import WORK, at_random, real_classes, simulated

from consensus_grading import grade

TRIES = 150  # per class, with and without spot checks


def changes(course, staff, tries):
    """As percentages of the scale."""
    before = grade(course.ratings, course.scale, staff=staff)
    span = (before.assignments["high"] - before.assignments["low"]).max()
    rows = course.ratings.with_row_index().filter(pl.col("score") < course.scale.high)
    for row in rows.sample(min(tries, len(rows)), seed=0).iter_rows(named=True):
        scores = course.ratings["score"].clone().scatter(row["index"], min(row["score"] + 1, course.scale.high))
        after = grade(course.ratings.with_columns(scores), course.scale, staff=staff)
        old, new = (each.grades.filter(**{name: row[name] for name in WORK})["grade"][0] for each in (before, after))
        yield 100 * (new - old) / span


def report(name, courses):
    for checks in (False, True):
        staff = [at_random(course.truth, 0) if checks else None for course in courses]
        found = np.concatenate(
            [list(changes(*pair, TRIES // len(courses))) for pair in zip(courses, staff, strict=True)]
        )
        print(
            f"{name:18}{'yes' if checks else 'no':7}{len(found):6}{(found < -1e-7).sum():6}{min(found.min(), 0):14.3f}"
        )


if __name__ == "__main__":
    print("class             checks  tries  fell  furthest (%)")
    for real in real_classes():
        report(real.name, [real])
    for students in (8, 20, 60):
        report(f"{students} simulated", [simulated("lazy", students, generosity=0.1, seed=seed) for seed in range(10)])
