"""Staff grades, checked and matched to the peer-rated work."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from consensus_grading.consensus.arrays import Codes, Floats
from consensus_grading.consensus.cells import WORK, rubrics_of, scored_rows
from consensus_grading.consensus.ratings import Ratings, only_assignment
from consensus_grading.consensus.scale import Rubrics, Scale
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

UNNAMED = ""
NO_ONE_GRADER = -1  # for a grade that several members of staff gave, and for a practice sample


@dataclass(frozen=True)
class Checks:
    marks: Ratings  # Staff members are its raters.
    criteria: pl.DataFrame  # assignment, submission, criterion, weight, staff
    grades: pl.DataFrame  # assignment, submission, staff, item (null if no peer rated), grader


def read_checks(staff: pl.DataFrame, ratings: Ratings, rubric: Rubrics) -> Checks:
    if "assignment" not in staff.columns and "submission" in staff.columns:
        staff = _with_assignment(staff, ratings, rubric)
    grader = pl.col("rater").cast(pl.String).fill_null(UNNAMED) if "rater" in staff.columns else pl.lit(UNNAMED)
    rows = scored_rows(staff.with_columns(rater=grader), ["submission", "rater"], only_assignment(rubric))
    if len(ratings.submissions):
        rows = same_id_types(rows, ratings.submissions)
    if isinstance(rubric, Scale):
        rubric = with_known_rubrics(rubric, rows, ratings)
    marks = Ratings.from_rows(rows, rubric)
    given = marks.cells.group_by("item", "criterion").agg(given=pl.col("score").mean())
    criteria = marks.criterion_means.join(given, on=["item", "criterion"], how="left", maintain_order="left")
    peers = ratings.submissions.cast(marks.submissions.schema).with_row_index("item")
    if criteria["given"].has_nulls():
        # Where staff left a criterion blank, the peers' mean stands.
        usual = ratings.criterion_means.select(*WORK, "criterion", peers="mean").cast(marks.submissions.schema)
        criteria = criteria.join(usual, on=[*WORK, "criterion"], how="left", maintain_order="left")
        criteria = criteria.with_columns(mean=pl.coalesce("given", "peers", "mean"))
    criteria = criteria.select(*WORK, "criterion", "weight", staff="mean")
    last_grader = marks.rater[np.cumsum(marks.item_reviews) - 1]
    grades = (
        criteria.group_by(WORK, maintain_order=True)
        .agg((pl.col("staff") * pl.col("weight")).sum())
        .join(peers, on=WORK, how="left", maintain_order="left")
        .with_columns(grader=np.where(marks.item_reviews > 1, NO_ONE_GRADER, last_grader))
    )
    return Checks(marks, criteria, grades)


def same_id_types(rows: pl.DataFrame, model: pl.DataFrame) -> pl.DataFrame:
    try:
        return rows.cast(model.schema)
    except pl.exceptions.InvalidOperationError as error:
        raise InputError(_("The tables do not use the same kind of ids.")) from error


def with_known_rubrics(scale: Scale, rows: pl.DataFrame, ratings: Ratings) -> Rubrics:
    """The peers' criteria define a rubric; `rows` do so only for an assignment that no peer rated."""
    assignments = rows["assignment"].unique()
    own = dict(zip(assignments, rubrics_of(scale, assignments, [rows]), strict=True))
    return own | dict(zip(ratings.assignments, ratings.rubrics, strict=True))


def _with_assignment(staff: pl.DataFrame, ratings: Ratings, rubric: Rubrics) -> pl.DataFrame:
    if len(ratings.assignments) <= 1:
        only = pl.lit(ratings.assignments[0]) if len(ratings.assignments) else only_assignment(rubric)
        return staff.with_columns(assignment=only)
    staff = same_id_types(staff, ratings.submissions.select("submission"))
    unique = ratings.submissions.unique("submission", keep="none")
    staff = staff.join(unique, on="submission", how="left")
    if staff["assignment"].has_nulls():
        name = staff.filter(pl.col("assignment").is_null())["submission"][0]
        raise InputError(
            _("The staff grades need an assignment column: it is not clear where submission %(name)s belongs.")
            % {"name": name}
        )
    return staff


def matched_checks(checks: Checks | None, ratings: Ratings) -> tuple[Codes, Floats, Codes]:
    """For each check of peer-rated work: its item, the staff grade from 0 to 1, and who gave it."""
    if checks is None:
        return np.empty(0, np.intp), np.empty(0), np.empty(0, np.intp)
    matched = checks.grades.drop_nulls("item")
    item = matched["item"].to_numpy().astype(np.intp)
    share = (matched["staff"].to_numpy() - ratings.item_low[item]) / ratings.item_span[item]
    return item, share, matched["grader"].to_numpy()
