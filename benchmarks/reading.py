"""How fast ratings are read and checked, beside the same checks on the standard library's csv module and on pandas.

python benchmarks/reading.py [RATINGS]
"""

import csv
import importlib.util
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from consensus_grading import Scale
from consensus_grading.files import read_ratings
from consensus_grading.files.workbook import workbook

SCALE = Scale(0, 20)


def simulated(count):
    random, row = np.random.default_rng(0), np.arange(count)
    work = row // 5
    table = pl.DataFrame({"work": work, "rater": (work + row % 5 * 7 + 1) % (count // 5)})
    return table.select(
        assignment=pl.lit("essay"),
        submission=pl.format("s{}", "work"),
        rater=pl.format("r{}", "rater"),
        score=random.integers(0, 41, count) / 2,
    )


def ours(path):
    return len(read_ratings(path, SCALE).table)


def with_csv_module(path):
    scores = {}
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            key, score = (row["assignment"], row["submission"].strip(), row["rater"].strip()), float(row["score"])
            if not (all(key) and SCALE.low <= score <= SCALE.high):
                raise ValueError(row)
            scores[key] = score
    return len(scores)


def with_pandas(path):
    import pandas as pd

    key = ["assignment", "submission", "rater"]
    table = pd.read_csv(path, dtype=dict.fromkeys(key, str), keep_default_na=False)
    table[key] = table[key].apply(lambda column: column.str.strip())
    if (table[key] == "").any(axis=None) or not table["score"].between(SCALE.low, SCALE.high).all():
        raise ValueError(path)
    return len(table.drop_duplicates(key, keep="last"))


def report(name, read, path):
    runs = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), time.process_time()
        count = read(path)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    print(f"{name:42}{count:>10,} ratings {min(runs)[0]:7.3f} s, {min(cpu for _, cpu in runs):7.3f} s of CPU")


def main(count):
    table = simulated(count)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings"
        simulated(1500).write_csv(path)
        report("a class of 300", ours, path)
        table.write_csv(path)
        report("clean CSV", ours, path)
        report("  the csv module, with the same checks", with_csv_module, path)
        if importlib.util.find_spec("pandas"):
            report("  pandas, with the same checks", with_pandas, path)
        table.write_csv(path, separator=";", decimal_comma=True, line_terminator="\r\n", quote_style="always")
        report("semicolons, decimal commas, quotes, CRLF", ours, path)
        named = pl.format("Student.{}@Example.edu", "rater").alias("rater")
        table.with_columns(named, score=pl.format("{} / 20", "score")).write_csv(path)
        report('emails in mixed case, scores as "4 / 20"', ours, path)
        path.write_bytes(workbook({"Ratings": table.head(count // 10)}))
        report("xlsx (its own process's CPU not counted)", ours, path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
