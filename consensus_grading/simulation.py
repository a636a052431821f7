"""Simulated classes whose true grades are known, for tests, benchmarks and the demo."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from consensus_grading.consensus.scale import Scale

# How raters err. "weighted": a share of the way to one end of the scale. "additive": by a fixed number of points.
# "lazy": as "weighted", but some give everyone full marks. "fair": no bias, and all equally careful.
World = Literal["weighted", "additive", "lazy", "fair"]
WORLDS: tuple[World, ...] = ("weighted", "additive", "lazy", "fair")
SCALE = Scale(0, 20)


@dataclass(frozen=True)
class SimulatedClass:
    """Ids are integers from 0. A student's id is both their `rater` and their `author`."""

    ratings: pl.DataFrame  # assignment, submission, author, rater, score
    truth: pl.DataFrame  # assignment, submission, author, score
    raters: pl.DataFrame  # rater, bias (from -1 to 1), noise (in points), lazy
    scale: Scale


def simulate_class(
    students: int = 120,
    reviews: int = 4,
    assignments: int = 1,
    *,
    world: World = "weighted",
    scale: Scale = SCALE,
    generosity: float = 0.0,
    seed: int = 0,
) -> SimulatedClass:
    """Everyone hands in each assignment and gives `reviews` classmates a whole number of points.

    `generosity` is the share of the scale by which the whole class marks above the truth.
    """
    random = np.random.default_rng(seed)
    varied = world != "fair"
    bias = random.normal(0, 0.22 * varied, students).clip(-0.9, 0.9)
    noise = 0.085 * random.lognormal(0, 0.55 * varied, students)
    lazy = random.random(students) < (0.15 if world == "lazy" else 0)
    quality = random.normal(0.68, 0.17, assignments * students).clip(0, 1)

    circles = [random.permutation(students) for _ in range(assignments)]
    rater = np.concatenate([np.tile(circle, reviews) for circle in circles])
    submission = np.concatenate(
        [
            assignment * students + np.roll(circle, step)
            for assignment, circle in enumerate(circles)
            for step in 1 + random.choice(students - 1, reviews, replace=False)
        ]
    )
    lean, seen = bias[rater], quality[submission]
    expected = seen + lean / 2 if world == "additive" else (1 - abs(lean)) * seen + lean.clip(0)
    share = np.where(lazy[rater], 1, random.normal(expected + generosity, noise[rater]))
    score = np.round(scale.low + scale.span * share).clip(scale.low, scale.high)

    ids = {"assignment": pl.col("submission") // students, "author": pl.col("submission") % students}
    ratings = pl.DataFrame({"submission": submission, "rater": rater, "score": score})
    truth = pl.DataFrame({"submission": np.arange(len(quality)), "score": scale.low + scale.span * quality})
    return SimulatedClass(
        ratings.with_columns(**ids).select("assignment", "submission", "author", "rater", "score"),
        truth.with_columns(**ids).select("assignment", "submission", "author", "score"),
        pl.DataFrame({"rater": np.arange(students), "bias": bias, "noise": noise * scale.span, "lazy": lazy}),
        scale,
    )
