"""Classes whose right grades are known, which the grading benchmarks share."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from consensus_grading import Scale, grade
from consensus_grading.simulation import simulate_class

DATA = Path(os.environ.get("CONSENSUS_GRADING_DATA", Path(__file__).parents[2] / "shared" / "data"))
WORK = ["assignment", "submission"]


@dataclass(frozen=True)
class GradedClass:
    name: str
    ratings: pl.DataFrame
    scale: Scale
    truth: pl.DataFrame  # assignment, submission, score

    def graded(self, checked=None, ratings=None, **options):
        """The grades of the work whose truth is known, beside that truth. `checked` work goes to staff."""
        staff = None if checked is None else self.truth.join(checked, on=WORK, how="semi")
        grades = grade(self.ratings if ratings is None else ratings, self.scale, staff=staff, **options).grades
        return grades.join(self.truth.rename({"score": "truth"}), on=WORK).sort(WORK)


def real_classes():
    if not (DATA / "classes").exists():
        print("The real classes are left out: set CONSENSUS_GRADING_DATA.")
    for path in sorted(DATA.glob("classes/*/about.json")):
        about = json.loads(path.read_text(encoding="utf-8"))
        ratings, reference = (pl.read_csv(path.parent / name) for name in ("ratings.csv", "reference.csv"))
        truth = reference.group_by(WORK).agg(pl.col("score").sum()).sort(WORK)
        yield GradedClass(path.parent.name, ratings, Scale(about["low"], about["high"]), truth)


def simulated(world, students=300, assignments=1, **options):
    made = simulate_class(students, 4, assignments, world=world, **options)
    return GradedClass(world, made.ratings, made.scale, made.truth.drop("author"))


def error(grades, column="grade"):
    return float(np.sqrt(((grades[column] - grades["truth"]) ** 2).mean()))


def against_mean(grades):
    return error(grades) / error(grades, "mean")


def in_interval(grades):
    return grades["truth"].is_between(grades["low"], grades["high"]).mean()


def a_tenth(grades, first, count=None):
    """A tenth of each assignment and at least five, or else `count`, in the order of `first`."""
    place, size = pl.int_range(pl.len()).over("assignment"), pl.len().over("assignment")
    return grades.sort(first, maintain_order=True).filter(place < (count or pl.max_horizontal(5, size // 10)))


def at_random(grades, seed, count=None):
    return a_tenth(grades, pl.int_range(pl.len()).shuffle(seed), count)


def unchecked(course, draws, count=None, **options):
    """For each random choice of work for staff, the grades of the rest."""
    chosen = (at_random(course.truth, seed, count) for seed in range(draws))
    return [course.graded(checked, **options).filter(~pl.col("checked")) for checked in chosen]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
