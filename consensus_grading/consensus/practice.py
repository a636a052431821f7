"""Reviews of samples that staff have graded. They tell raters apart, and never move the class."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Floats, sums
from consensus_grading.consensus.habits import evidence
from consensus_grading.consensus.ratings import Ratings, encode, peer_rows
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _


@dataclass(frozen=True)
class Practice:
    totals: Floats  # The sums of `evidence` for each rater, at a noise of 1.

    @property
    def reviews(self) -> int:
        return int(self.totals[0].sum())

    def evidence(self, raters: slice, noise: float, flattening: float) -> Floats:
        """The gaps are from the average rater, who draws scores to the middle by the share `flattening`."""
        totals = self.totals[:, raters].copy()
        totals[6] += flattening * (2 * totals[5] + flattening * totals[3])
        totals[4:6] += flattening * totals[2:4]
        totals[1:] /= noise
        return totals


def read_practice(table: pl.DataFrame, ratings: Ratings, rubric: Rubrics) -> Practice | None:
    if "staff_score" not in table.columns:
        raise InputError(_("The table has no column named %(names)s.") % {"names": "staff_score"})
    table = table.filter(pl.col("^(score|staff_score)$").cast(pl.Float64).is_not_nan().pipe(pl.all_horizontal))
    given, right = (
        Ratings.from_rows(peer_rows(rows, rubric), rubric) for rows in (table, table.with_columns(score="staff_score"))
    )
    rater = encode(given.raters.cast(ratings.raters.dtype, strict=False), ratings.raters)[given.rater]
    known = rater >= 0
    if not known.any():
        return None
    # How far the class as a whole is from staff on a sample is left to spot checks. The 1 lets a lone rater count.
    shared = sums(given.item, given.share - right.share, len(given.submissions)) / (given.item_reviews + 1)
    quality = right.share + shared[given.item]
    terms = evidence((given.share - quality)[known], quality[known], 1)
    return Practice(np.array([sums(rater[known], row, len(ratings.raters)) for row in terms]))
