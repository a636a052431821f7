"""Reviews of samples that staff have graded. A sample is one more piece of work to the model, and one more check."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Codes, Floats
from consensus_grading.consensus.ratings import Ratings, encode, peer_rows
from consensus_grading.consensus.scale import Rubrics
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _


@dataclass(frozen=True)
class Practice:
    """Codes go on from those of the peer ratings, and scores run from 0 to 1."""

    # Per review
    item: Codes
    rater: Codes
    score: Floats
    # Per sample
    assignment: Codes
    staff_grade: Floats


def read_practice(table: pl.DataFrame | None, ratings: Ratings, rubric: Rubrics) -> Practice:
    if table is None or table.is_empty():
        no_codes, no_scores = np.empty(0, np.intp), np.empty(0)
        return Practice(no_codes, no_codes, no_scores, no_codes, no_scores)
    if "staff_score" not in table.columns:
        raise InputError(_("The table has no column named %(names)s.") % {"names": "staff_score"})
    if "assignment" not in table.columns and len(ratings.assignments) == 1:
        table = table.with_columns(assignment=pl.lit(ratings.assignments[0]))
    table = table.filter(pl.col("^(score|staff_score)$").cast(pl.Float64).is_not_nan().pipe(pl.all_horizontal))
    given, right = (
        Ratings.from_rows(peer_rows(rows, rubric), rubric) for rows in (table, table.with_columns(score="staff_score"))
    )
    return Practice(
        given.item + len(ratings.submissions),
        _continued(given.raters, ratings.raters)[given.rater],
        given.share,
        _continued(given.assignments, ratings.assignments)[given.item_assignment],
        right.item_share,
    )


def _continued(ids: pl.Series, known: pl.Series) -> Codes:
    """Each id's position among the known ones, with new positions for the others."""
    code = encode(ids.cast(known.dtype, strict=False), known)
    return np.where(code >= 0, code, len(known) + np.cumsum(code < 0) - 1)
