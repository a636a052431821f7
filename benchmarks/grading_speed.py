"""`consensus-grading grade` from file to file, start-up included, beside the PG1 fit alone."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from pg1 import coded, pg1

from consensus_grading import grade
from consensus_grading.simulation import simulate_class

COMMAND = Path(sys.executable).with_name("consensus-grading")
# A small process starts the command, since a child's peak memory includes its parent's.
LAUNCH = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "w"), check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
SHAPES = [(300, 4, 1), (20_000, 5, 1), (200_000, 5, 1), (20_000, 5, 10)]  # students, reviews each, assignments


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def measure(course, folder):
    ratings = course.ratings.drop("author").sample(fraction=1, shuffle=True, seed=0)
    named = [pl.format(f"{name[0]}{{}}", name).alias(name) for name in ("assignment", "submission", "rater")]
    ratings.with_columns(named).write_csv(folder / "ratings.csv")
    command = [COMMAND, "grade", folder / "ratings.csv", "--scale", "0", "20"]
    answer = subprocess.check_output([sys.executable, "-c", LAUNCH, folder / "grades.csv", *command])
    whole, megabytes = map(float, answer.split())
    rival = seconds(pg1, *coded(ratings, course.scale))
    return whole, megabytes, seconds(grade, ratings, course.scale), rival, rival / whole


if __name__ == "__main__":
    print("  ratings  assignments  command (s)    MB  function (s)  PG1 fit (s)  PG1 / command")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            course = simulate_class(*shape)
            figures = "{:13.2f}{:6.0f}{:14.2f}{:13.2f}{:15.1f}".format(*measure(course, Path(folder)))
            print(f"{len(course.ratings):9,}{shape[2]:13}{figures}")
