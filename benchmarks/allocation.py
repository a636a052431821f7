"""Does knowing the raters make an allocation better? Simulated classes, graded after a blind and an informed one."""

import numpy as np
import polars as pl

from consensus_grading import grade
from consensus_grading.allocation import Pool, allocate
from consensus_grading.simulation import WORLDS, simulate_class

STUDENTS, EARLIER, CLASSES = 100, 3, 40


def pool(students, each, competence):
    return Pool(
        range(students), dict.fromkeys(range(students), each), [(n, n) for n in range(students)], competence=competence
    )


def errors(world, each, seed):
    """The last assignment's errors, blind and informed. Both draw on one table of what anyone would give anyone."""
    simulated = simulate_class(STUDENTS, STUDENTS - 1, EARLIER + 1, world=world, seed=seed)

    def ratings(assignment, competence):
        pairs = allocate(pool(STUDENTS, each, competence), each, seed * 10 + assignment).added
        chosen = pl.DataFrame(pairs, ["rater", "author"], orient="row")
        possible = simulated.ratings.filter(assignment=assignment)
        return possible.join(chosen, ["rater", "author"]).drop("author")

    history = pl.concat(ratings(assignment, {}) for assignment in range(EARLIER))
    known = dict(grade(history, simulated.scale).raters.select("rater", "competence").iter_rows())
    for competence in ({}, known):
        grades = grade(pl.concat([history, ratings(EARLIER, competence)]), simulated.scale).grades
        last = grades.filter(assignment=EARLIER).join(simulated.truth, "submission")
        yield (last["grade"] - last["score"]).to_numpy()


def accuracy():
    print("world     reviews  RMSE blind  informed  change (± 2 s.e.)  off by 3 of 20: blind  informed")
    for world in WORLDS:
        for each in (2, 3, 4):
            found = np.array([list(errors(world, each, seed)) for seed in range(CLASSES)])
            rmse = np.sqrt((found**2).mean(2))
            change, far = (rmse[:, 1] - rmse[:, 0]) / rmse[:, 0].mean(), (abs(found) > 3).mean((0, 2))
            print(
                f"{world:9} {each:7} {rmse[:, 0].mean():11.3f} {rmse[:, 1].mean():9.3f} {change.mean():+8.1%} ± "
                f"{2 * change.std(ddof=1) / CLASSES**0.5:<7.1%} {far[0]:21.1%} {far[1]:9.1%}",
                flush=True,
            )


if __name__ == "__main__":
    accuracy()
