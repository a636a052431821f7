"""Error against staff grades and simulated truths, as a share of the plain mean's."""

import numpy as np
import polars as pl
from graded_classes import WORK, against_mean, error, geometric_mean, in_interval, real_classes, simulated, unchecked
from pg1 import coded, pg1

from consensus_grading import grade
from consensus_grading.simulation import WORLDS

DRAWS, SEEDS = 30, 5


def rivals(course):
    """The errors of the median, PG1 and the default method."""
    consensus = grade(course.ratings, course.scale)
    low, high = consensus.assignments["low"].min(), consensus.assignments["high"].max()
    grades = consensus.grades.with_columns(pg1=pg1(*coded(course.ratings, course.scale)).clip(low, high))
    grades = grades.join(course.truth.rename({"score": "truth"}), on=WORK)
    return [error(grades, name) / error(grades, "mean") for name in ("median", "pg1", "grade")]


def on_real_classes():
    names = ("median", "pg1", "ours", "alone", "three", "tenth", "move", "inside", "checked")
    layout = "{:10}" + "{:8.2f}" * 6 + "{:+8.1%}{:8.0%}{:8.0%}"
    print(f"{'class':10}" + "".join(f"{name:>8}" for name in names))
    rows = []
    for course in real_classes():
        alone = pl.concat([course.graded(ratings=part) for part in course.ratings.partition_by("assignment")])
        three, tenth = unchecked(course, DRAWS, 3), unchecked(course, DRAWS)
        move = (pl.col("average_move") / (pl.col("high") - pl.col("low"))).mean()
        rows.append(
            [
                *rivals(course),
                against_mean(alone),
                *(np.mean([against_mean(grades) for grades in draws]) for draws in (three, tenth)),
                grade(course.ratings, course.scale).assignments.select(move).item(),
                in_interval(course.graded()),
                np.mean([in_interval(grades) for grades in tenth]),
            ]
        )
        print(layout.format(course.name, *rows[-1]))
    if rows:
        columns = np.array(rows).T
        print(layout.format("overall", *map(geometric_mean, columns[:6]), *columns[6:].mean(1)))


def on_simulated_classes():
    print(f"\n{'raters':10} assignments  median     pg1    ours")
    for world in WORLDS:
        for assignments in (1, 6):
            courses = [simulated(world, assignments=assignments, seed=seed) for seed in range(SEEDS)]
            figures = np.mean([rivals(course) for course in courses], axis=0)
            print(f"{world:10}{assignments:12}" + ("{:8.2f}" * 3).format(*figures))


if __name__ == "__main__":
    on_real_classes()
    on_simulated_classes()
