"""Does cheating pay? One student changes all the scores that they give, and we watch their own grade.

Figures are percentages of the scale. "Lead" is the gain on the class average, which matters on a curve.
"""

import numpy as np
import polars as pl

from consensus_grading import grade
from consensus_grading.simulation import simulate_class

CHEATS = 30
SCORE = pl.col("score")
TACTICS = {
    "a tenth lower": (SCORE - 2).clip(0),
    "half marks": (SCORE / 2).round(),
    "all near zero": pl.lit(1.0),
    "all zero": pl.lit(0.0),
}


def gains(students, method, checks):
    """Per tactic and cheat: the change in their own grade, in their lead, and in the grades that they reviewed."""
    found = {name: [] for name in TACTICS}
    for cheat in range(CHEATS):
        course = simulate_class(students, 4, seed=cheat)
        me, mine = cheat % students, pl.col("rater") == cheat % students
        others = course.truth.filter(pl.col("author") != me)
        staff = others.sample(max(5, students // 10), seed=cheat) if checks else None
        honest = grade(course.ratings, course.scale, staff=staff, method=method).grades["grade"]
        for name, score in TACTICS.items():
            ratings = course.ratings.with_columns(score=pl.when(mine).then(score).otherwise(SCORE))
            change = grade(ratings, course.scale, staff=staff, method=method).grades["grade"] - honest
            change *= 100 / course.scale.span
            reviewed = change.gather(ratings.filter(mine)["submission"])
            found[name].append([change[me], change[me] - change.mean(), reviewed.mean()])
    return np.array(list(found.values()))


if __name__ == "__main__":
    print("students  method     checks   own: mean    most   lead: mean    most   those reviewed")
    for students in (12, 30, 120):
        for method, checks in (("mean", False), ("consensus", False), ("consensus", True)):
            own, lead, reviewed = gains(students, method, checks).T
            figures = f"{own.mean():+12.2f}{own.max():+8.2f}{lead.mean():+13.2f}{lead.max():+8.2f}"
            print(f"{students:8}  {method:11}{'yes' if checks else 'no':6}{figures}{reviewed.mean():+17.1f}")
