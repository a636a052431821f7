"""Error against staff grades and simulated truths, as a share of the plain mean's."""

import numpy as np
import polars as pl
from graded_classes import WORK, against_mean, at_random, error, geometric_mean, in_interval, real_classes, simulated
from pg1 import coded, pg1

from consensus_grading import grade
from consensus_grading.simulation import WORLDS

DRAWS, SEEDS = 30, 5


def rivals(course):
    """The errors of the median, PG1 and the default method."""
    consensus = grade(course.ratings, course.scale)
    low, high = consensus.assignments["low"].min(), consensus.assignments["high"].max()
    grades = consensus.grades.with_columns(pg1=pg1(*coded(course.ratings)).clip(low, high))
    grades = grades.join(course.truth.rename({"score": "truth"}), on=WORK)
    return [error(grades, name) / error(grades, "mean") for name in ("median", "pg1", "grade")]


def on_real_classes():
    print(f"{'class':10}  median     pg1    ours   alone   worst checked  in interval")
    rows = []
    for course in real_classes():
        alone = [course.graded(ratings=part) for part in course.ratings.partition_by("assignment")]
        rest = [course.graded(at_random(course.truth, seed)).filter(~pl.col("checked")) for seed in range(DRAWS)]
        rows.append([*rivals(course), against_mean(pl.concat(alone)), max(map(against_mean, alone))])
        rows[-1] += [np.mean([measure(grades) for grades in rest]) for measure in (against_mean, in_interval)]
        print(f"{course.name:10}" + ("{:8.2f}" * 6 + "{:13.0%}").format(*rows[-1]))
    if rows:
        *errors, inside = np.array(rows).T
        overall = [max(column) if at == 4 else geometric_mean(column) for at, column in enumerate(errors)]
        print(f"{'overall':10}" + ("{:8.2f}" * 6 + "{:13.0%}").format(*overall, inside.mean()))


def on_simulated_classes():
    print(f"\n{'raters':10} assignments  median     pg1    ours  in interval")
    for world in WORLDS:
        for assignments in (1, 6):
            courses = [simulated(world, assignments=assignments, seed=seed) for seed in range(SEEDS)]
            figures = np.mean([[*rivals(course), in_interval(course.graded())] for course in courses], axis=0)
            print(f"{world:10}{assignments:12}" + ("{:8.2f}" * 3 + "{:13.0%}").format(*figures))


if __name__ == "__main__":
    on_real_classes()
    on_simulated_classes()
