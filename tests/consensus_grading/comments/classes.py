"""Simulated classes with comments."""

from random import Random

import polars as pl

from consensus_grading.comments.simulate import simulate_comment

PRAISE = "An excellent essay: the argument is very clear, convincing and well supported, and I enjoyed every page."
INSULT = "Only an idiot would hand in this paragraph."


def commented_class(students=30, language="en", seed=0):
    """Scores from 0 to 10. Student `sN` wrote `work-N`, whose three reviews are rows 3N to 3N + 2."""
    rng, rows = Random(seed), []
    for work in range(students):
        quality = 1 + 8 * work / students
        for step in (1, 2, 3):
            score = float(min(max(round(rng.gauss(quality, 0.6)), 0), 10))
            comment = simulate_comment(score / 10, rng, language)
            rows.append((f"work-{work}", f"s{work}", f"s{(work + step) % students}", score, comment))
    return pl.DataFrame(rows, ["submission", "author", "rater", "score", "comment"], orient="row")


def changed(table, row, **values):
    table = table.clone()
    for name, value in values.items():
        table[row, name] = value
    return table
