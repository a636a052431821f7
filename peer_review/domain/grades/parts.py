"""How a student's grade follows from its parts."""

from collections.abc import Iterable
from typing import Any

import polars as pl
from django.db.models import F, QuerySet

from peer_review.db.bulk import read_matching, stream_frame
from peer_review.domain.grades.rounding import rounded
from peer_review.models import Assignment, Authorship
from peer_review.models.student_grades import SIDE, GradeState

KINDS: dict[str, Any] = dict.fromkeys(SIDE, pl.Float64) | {"state": pl.String}
KINDS |= dict.fromkeys(("submission_id", "result_id", "override_id", "reviewing_weight", "days_late"), pl.Int64)

People = list[int] | None


def listed(people: Iterable[int] | None) -> People:
    return None if people is None else list(set(people))


def read_people(rows: QuerySet[Any], people: People, /, **columns: tuple[str, Any]) -> pl.DataFrame:
    """`rater_id` and the `columns`, for everyone or for just those `people`."""
    columns = {"rater_id": ("rater_id", pl.Int64), **columns}
    return stream_frame(rows, **columns) if people is None else read_matching(rows, "rater_id", people, **columns)


def authorships_in(assignment: Assignment, *, by_person: bool) -> QuerySet[Authorship]:
    """Pass `by_person` if you go on to pick out a few people."""
    # The sum hides the assignment's index from SQLite, which would otherwise read the whole class for each person.
    key = F("submission__assignment")
    return Authorship.objects.alias(key=key + 0 if by_person else key).filter(key=assignment.pk)


def reviewing_points(share: pl.Expr, assignment: Assignment) -> pl.Expr:
    return rounded(assignment.low + (assignment.high - assignment.low) * share, assignment)


def running_totals(assignment: Assignment) -> dict[str, pl.Expr]:
    """Where a grade stands after the team-mate factor, the reviewing grade and the late penalty."""
    work, factor, percent = pl.col("work"), pl.col("factor"), pl.col("late_percent")
    scaled = rounded(assignment.low + (work - assignment.low) * factor, assignment)
    own = pl.when(factor == 1).then(work).otherwise(scaled)
    blended = rounded(own + pl.col("reviewing_weight") / 100 * (pl.col("reviewing") - own), assignment).fill_null(own)
    lowered = rounded(blended - percent / 100 * (assignment.high - min(assignment.low, 0)), assignment)
    late = pl.when(percent == 0).then(blended).otherwise(lowered)
    return {"own": own, "blended": blended, "late": late}


def with_value(side: pl.DataFrame, assignment: Assignment) -> pl.DataFrame:
    """Add the `penalty` in points, and the final `value`."""
    totals, is_missing = running_totals(assignment), pl.col("state") == GradeState.MISSING.value
    return side.with_columns(
        penalty=(totals["blended"] - totals["late"]).round(assignment.decimals).fill_null(0),
        value=pl.when(is_missing).then(float(min(assignment.low, 0))).otherwise(totals["late"]),
    )


def falls() -> pl.Expr:
    """For a frame with both sides. Losing a grade is a fall, but to be excused in place of a zero is not."""
    before, after = pl.col("released_value"), pl.col("value")
    forgiven = (pl.col("released_state") == GradeState.MISSING.value) & (pl.col("state") == GradeState.EXCUSED.value)
    return before.is_not_null() & (after < before).fill_null(True) & ~forgiven
