"""Staff grade a tenth of the work, in the suggested order or at random. What share of the error is left?

"class" counts every submission, with no error for the checked ones. "rest" counts the unchecked ones alone.
"""

import numpy as np
import polars as pl
from graded_classes import a_tenth, at_random, error, geometric_mean, real_classes, simulated

from consensus_grading.simulation import WORLDS

DRAWS, SEEDS = 20, 5


def errors_left(course, draws):
    before = course.graded()
    choices = [a_tenth(before, -pl.col("check_priority")), *(at_random(before, seed) for seed in range(draws))]
    after = [course.graded(choice) for choice in choices]
    left = np.array([[error(grades), error(grades.filter(~pl.col("checked")))] for grades in after]) / error(before)
    return np.array([left[0], left[1:].mean(0)]).T.ravel()


def rows():
    for course in real_classes():
        yield course.name, errors_left(course, DRAWS)
    for world in WORLDS:
        for generosity in (0, 0.08):
            courses = [simulated(world, 120, generosity=generosity, seed=seed) for seed in range(SEEDS)]
            yield f"{world}{', generous' * bool(generosity)}", np.mean([errors_left(one, 4) for one in courses], axis=0)


if __name__ == "__main__":
    table = dict(rows())
    table["overall"] = [geometric_mean(column) for column in zip(*table.values(), strict=True)]
    print(f"{'':20} class: suggested  random   rest: suggested  random")
    for name, figures in table.items():
        print(f"{name:20}" + "{:17.3f}{:8.3f}{:18.3f}{:8.3f}".format(*figures))
