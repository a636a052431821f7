"""Does honest reviewing earn more than not reading? Prints mean reviewing grades in simulated classes.

Usage: python benchmarks/reviewing_grade.py [CLASSES]
"""

import sys

import numpy as np
import polars as pl

from consensus_grading import Scale, grade
from consensus_grading.reviewing_grade import reviewing_grades
from consensus_grading.simulation import simulate_class

SHORTCUTS = ("full marks", "class average", "near the average", "random")
SETTINGS = {
    "ordinary, 4 reviews": {},
    "ordinary, 3 reviews": {"reviews": 3},
    "ordinary, 2 reviews": {"reviews": 2},
    "additive bias": {"world": "additive"},
    "generous (+15%)": {"generosity": 0.15},
    "very generous (+30%)": {"generosity": 0.3},
    "generous, scale 1 to 5": {"generosity": 0.15, "scale": Scale(1, 5)},
    "60% take a shortcut": {"share": 0.6},
}


def simulate(seed, students=120, share=0.2, **settings):
    """Each student's `strategy` and reviewing grade. Authors vote by their score alone: out of spite, or flattered."""
    simulated, random = simulate_class(students, seed=seed, **settings), np.random.default_rng([seed, 1])
    ratings, scale = simulated.ratings, simulated.scale
    strategy = random.choice(["honest", *SHORTCUTS], students, p=[1 - share] + [share / 4] * 4)
    chosen, size, average = strategy[ratings["rater"]], len(ratings), round(ratings["score"].mean())
    scores = np.select(
        [chosen == name for name in SHORTCUTS],
        [
            scale.high,
            average,
            (average + random.integers(-1, 2, size)).clip(scale.low, scale.high),
            random.integers(scale.low, scale.high + 1, size),
        ],
        ratings["score"],
    )
    consensus = grade(ratings.with_columns(score=scores.astype(float)), scale)
    strict = pl.col("score") < pl.col("grade")
    votes = consensus.reviews.join(consensus.grades, on="submission").select(
        "rater", "submission", strict=strict, value=(~strict).cast(pl.Float64)
    )
    counts = ratings.group_by("rater").agg(asked=pl.len(), done=pl.len())
    table = reviewing_grades(counts, consensus.reviews, scale, votes).sort("rater")
    return table.with_columns(strategy=strategy)


def main(classes):
    names = ("honest", *SHORTCUTS)
    print("| Class | " + " | ".join(names) + " | honest, lowest tenth |\n" + "| --- " * (len(names) + 2) + "|")
    for title, settings in SETTINGS.items():
        table = pl.concat(simulate(seed, **settings) for seed in range(100, 100 + classes))
        shares = {name: table.filter(strategy=name)["share"] for name in names}
        figures = [*(shares[name].mean() for name in names), shares["honest"].quantile(0.1)]
        print(f"| {title} | " + " | ".join(f"{figure:.0%}" for figure in figures) + " |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
