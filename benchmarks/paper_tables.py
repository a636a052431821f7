"""Tables 1 and 2 of France's paper over all 63 scales, beside the printed ones, and the three fitters compared.

python benchmarks/paper_tables.py ALL_14_RATERS.csv
"""

import argparse
import time
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np
import polars as pl

from consensus_grading import Scale
from consensus_grading.consensus.paper import fit_model
from consensus_grading.consensus.paper.fit import Fitter

BIASES = ("none", "additive", "weighted")
# Mean AIC by easiness, then number of criteria, then bias.
PRINTED = {
    False: [
        (1748.3835, 1606.3782, 1594.8557),
        (2564.1290, 2403.0307, 2388.3201),
        (3069.9430, 2900.0774, 2883.6062),
        (3439.5761, 3264.5649, 3246.7570),
        (3731.4040, 3553.0088, 3533.9920),
        (3972.6799, 3791.8770, 3771.9457),
    ],
    True: [
        (1762.4229, 1633.3617, 1623.4503),
        (2558.8114, 2420.3363, 2405.7195),
        (3053.2057, 2912.0755, 2895.5383),
        (3414.7207, 3273.3753, 3255.7925),
        (3700.3412, 3559.6947, 3540.9898),
        (3936.6527, 3796.9912, 3777.9122),
    ],
}


def summed(ratings, criteria):
    """The arguments of `fit_model` for the sum of these criteria."""
    totals = (
        ratings.filter(pl.col("criterion").is_in(criteria))
        .group_by("rater", "submission", maintain_order=True)
        .agg(pl.col("score").sum())
    )
    return *totals.get_columns(), Scale(len(criteria), 6 * len(criteria))


def print_row(label, scales, printed, **options):
    ours = [np.mean([fit_model(*scale, bias=bias, plain=True, **options).aic for scale in scales]) for bias in BIASES]
    print(f"{label:>8}" + "".join(f"{a:13.3f}{b:10.3f}{a - b:+z8.3f}" for a, b in zip(ours, printed, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--most-competence", type=float, default=5, help="inf gives the product's default")
    arguments = parser.parse_args()
    ratings = pl.read_csv(arguments.ratings)
    criteria = ratings["criterion"].unique(maintain_order=True).to_list()
    scales = [[summed(ratings, chosen) for chosen in combinations(criteria, size)] for size in range(1, 7)]

    for easiness, printed in PRINTED.items():
        print(f"\nTable {1 + easiness}: mean AIC {'with' if easiness else 'without'} item easiness")
        print("criteria" + "".join(f"{bias:>13}{'paper':>10}{'gap':>8}" for bias in BIASES))
        options = {"easiness": easiness, "most_competence": arguments.most_competence}
        for size, row in enumerate(printed):
            print_row(size + 1, scales[size], row, **options)
        print_row("1*", [scales[0][0], *scales[0][:-1]], printed[0], **options)
    print("\n* With the first criterion counted twice, and the last left out.")

    print("\nAIC and CPU seconds of each fitter, on all six criteria")
    print(" " * 24 + "".join(f"{fitter:>20}" for fitter in get_args(Fitter)))
    fit_model(*scales[-1][0], bias="additive", fitter="gradient")  # Loads SciPy.
    for easiness in (False, True):
        for bias in ("none", "additive", "multiplicative", "both", "weighted"):
            line = f"{bias + ', easiness' * easiness:24}"
            for fitter in get_args(Fitter):
                started = time.process_time()
                fit = fit_model(*scales[-1][0], bias=bias, easiness=easiness, fitter=fitter)
                line += f"{fit.aic:13.3f}{time.process_time() - started:7.3f}"
            print(line)


if __name__ == "__main__":
    main()
