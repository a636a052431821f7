"""How far team-mate factors are from the true shares in simulated teams, beside WebPA's formula.

Usage: python benchmarks/teams.py [TEAMS [SEED]]
"""

import sys
import time

import numpy as np
import polars as pl

from consensus_grading import Scale
from consensus_grading.teams import team_factors

SCALE = Scale(1, 5)
CASES = ("honest", "free rider", "silent free rider", "grudge", "pact")


def simulate(case, size, teams, random):
    """Scores by team, rater and author, and the true shares. Raters differ in generosity, and flatter themselves."""
    truth = random.lognormal(0, 0.15, (teams, size))
    if "free rider" in case:
        truth[:, 0] = random.uniform(0.2, 0.5, teams)
    truth /= truth.mean(1, keepdims=True)
    level = random.normal(3.3, 0.35, (teams, 1, 1)) + random.normal(0, 0.35, (teams, size, 1))
    scores = level * truth[:, None] + random.normal(0, 0.4, (teams, size, size))
    seats = np.arange(size)
    scores[:, seats, seats] = np.maximum(scores[:, seats, seats], level[..., 0]) + 0.4
    if case == "grudge":
        scores[:, 0, 1] = SCALE.low
    if case == "pact":
        scores[:, :2, :2], scores[:, :2, 2:] = SCALE.high, scores[:, :2, 2:] - 1
    scores = scores.round().clip(SCALE.low, SCALE.high)
    if case == "silent free rider":
        scores[:, 0] = np.nan
    return scores, truth


def webpa(scores, *, self_ratings):
    """Each rater shares out one point. A student's sum is scaled up for those who did not rate."""
    size = scores.shape[1]
    scores = np.nan_to_num(scores) * (1 if self_ratings else 1 - np.eye(size))
    totals = scores.sum(2, keepdims=True)
    return (scores / np.maximum(totals, 1e-9)).sum(1) * size / (totals > 0).sum(1)


def ours(scores):
    team, rater, author = np.isfinite(scores).nonzero()
    table = pl.DataFrame({"team": team, "rater": rater, "author": author, "score": scores[team, rater, author]})
    return team_factors(table, SCALE)


def main(teams=1000, seed=100):
    print("Root mean square error of the factor, and the share of teams marked as in conflict.\n")
    print("| Team | Size | Ours | WebPA | WebPA without self-ratings | In conflict |\n" + "| --- " * 6 + "|")
    for case in CASES:
        for size in (3, 4, 5, 6):
            scores, truth = simulate(case, size, teams, np.random.default_rng([seed, size]))
            found = ours(scores)
            factors = found["factor"].to_numpy().reshape(truth.shape)
            each = (factors, webpa(scores, self_ratings=True), webpa(scores, self_ratings=False))
            errors = " | ".join(f"{np.sqrt(((factor - truth) ** 2).mean()):.3f}" for factor in each)
            print(f"| {case} | {size} | {errors} | {found['conflict'].mean():.0%} |")
    scores, started = simulate("honest", 5, 2000, np.random.default_rng(seed))[0], time.process_time()
    ours(scores)
    print(f"\n10,000 students in teams of five: {time.process_time() - started:.2f} s of CPU.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
