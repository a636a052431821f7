"""How often fair raters get a label, and how often biased ones are found.

python benchmarks/rater_labels.py [FOLDER_OF_REAL_CLASSES]
"""

import argparse
import json
from pathlib import Path

import polars as pl

from consensus_grading import Scale, grade
from consensus_grading.consensus.diagnostics import rater_report
from consensus_grading.simulation import simulate_class

LABELS = {
    "harsh or lenient": pl.col("label").is_not_null(),
    "low competence": pl.col("erratic"),
    "changed": pl.col("changed"),
}
SHAPES = ((20, 3, 1), (300, 4, 1), (300, 4, 6), (30, 20, 1))


def print_rates(name, reports):
    rates = pl.concat(reports).select(**LABELS, any=pl.any_horizontal(LABELS.values())).mean()
    print(f"{name:48}" + "".join(f"{rate:18.1%}" for rate in rates.row(0)))


def simulated(world, students, reviews, assignments):
    for seed in range(1500 // students):
        made = simulate_class(students, reviews, assignments, world=world, seed=seed)
        yield rater_report(grade(made.ratings, made.scale)).join(made.raters.select("rater", truth="bias"), on="rater")


def shuffled(folder):
    """Each submission's reviews change places among its raters, who are then all alike, with real scores."""
    about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
    ratings = pl.read_csv(folder / "ratings.csv")
    criteria = ratings["criterion"].n_unique()
    reviews = ratings.group_by("assignment", "submission", "rater", maintain_order=True).agg(pl.col("score").sum())
    for seed in range(20):
        order = pl.int_range(len(reviews), eager=True).shuffle(seed)
        mixed = reviews.with_columns(order=order).with_columns(
            pl.col("score").sort_by("order").over("assignment", "submission")
        )
        yield rater_report(grade(mixed, Scale(about["low"] * criteria, about["high"] * criteria)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", type=Path, nargs="?")
    classes = parser.parse_args().classes
    print(" " * 48 + "".join(f"{name:>18}" for name in (*LABELS, "any")))
    for shape in SHAPES:
        print_rates("fair: {} students, {} reviews, {} assignments".format(*shape), simulated("fair", *shape))
    for about in sorted(classes.glob("*/about.json")) if classes else ():
        print_rates(f"{about.parent.name}, shuffled", shuffled(about.parent))
    print("\nRaters who move scores at least 30% of the way to an end of the scale")
    for shape in SHAPES:
        strong = [report.filter(pl.col("truth").abs() >= 0.3) for report in simulated("weighted", *shape)]
        print_rates("{} students, {} reviews, {} assignments".format(*shape), strong)


if __name__ == "__main__":
    main()
