"""The grade that each checked submission would have had without its own check."""

import numpy as np
import polars as pl

from consensus_grading.consensus.calibration import Calibrated, StaffGrades, calibrate
from consensus_grading.consensus.estimate import Z_90
from consensus_grading.consensus.ratings import Ratings

FOLDS = 10
FIGURES = ("staff", "grade", "low", "high", "mean")


def held_out(ratings: Ratings, calibrated: Calibrated | None, *, moves_grades: bool) -> pl.DataFrame:
    """Cross-validation. The peers' model never sees a check, so only the calibration is fitted again.

    Figures are in points, on the criteria that peers score, and `span` is the length of that scale.
    """
    if calibrated is None:
        return ratings.submissions.with_columns(**dict.fromkeys(("item", "span", *FIGURES), pl.lit(0.0)))
    peers, staff, priors, _calibration = calibrated
    items = len(ratings.submissions)
    checks = np.flatnonzero(staff.item < items)  # The others are practice samples.
    item = staff.item[checks]
    # Dealt out in order of assignment and grade, so that each fold is a fair sample whatever the names are.
    dealt = checks[np.lexsort((staff.grade[checks], peers.grade[item].round(9), ratings.item_assignment[item]))]
    given, centre, reach = np.zeros((3, items))
    for fold in range(min(FOLDS, len(dealt))):
        hidden = dealt[fold::FOLDS]
        rest = calibrate(peers, StaffGrades._make(np.delete(part, hidden) for part in staff), priors)
        work = staff.item[hidden]
        given[work] = staff.grade[hidden]
        centre[work], reach[work] = (peers.grade + rest.move(peers))[work], Z_90 * np.sqrt(rest.variance(peers))[work]
    grade = centre if moves_grades else peers.grade[:items]
    shares = given, grade, np.minimum(centre - reach, grade), np.maximum(centre + reach, grade)
    points = *map(ratings.item_points, shares), ratings.item_mean
    figures = dict(zip(FIGURES, points, strict=True))
    return ratings.submissions.with_columns(item=np.arange(items), span=ratings.item_span, **figures)[np.sort(item)]
