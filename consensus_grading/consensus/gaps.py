"""Rubrics with gaps: criteria that staff mark instead of peers, and criteria that nobody scored.

Only the peers' part of a rubric is fitted. Staff's marks are added to it afterwards, and nothing moves them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from consensus_grading.consensus.cells import WORK, criteria_table
from consensus_grading.consensus.ratings import Ratings, peer_rows
from consensus_grading.consensus.scale import Blank, Rubric, Rubrics
from consensus_grading.consensus.staff import Checks, read_checks

CRITERION = ["assignment", "criterion"]
CELL = [*WORK, "criterion"]
SCORES = [*WORK, "rater", "criterion", "score"]


@dataclass(frozen=True)
class Gaps:
    staff_criteria: pl.DataFrame  # assignment, criterion, low, high, weight
    marks: pl.DataFrame  # assignment, submission, criterion, weight, mark: staff's scores on those
    held: pl.DataFrame  # assignment, submission, criterion: what keeps a submission from having a grade

    def add_marks(self, grades: pl.DataFrame) -> pl.DataFrame:
        """From the grades for the peers' part to the whole grades, without the work that is held."""
        ids = grades.select(WORK).schema
        parts = self.marks.cast(ids).group_by(WORK).agg(staff_part=(pl.col("mark") * pl.col("weight")).sum())
        return (
            grades.join(self.held.cast(ids), on=WORK, how="anti", maintain_order="left")
            .join(parts, on=WORK, how="left", maintain_order="left")
            .with_columns(pl.col("staff_part").fill_null(0))
            .with_columns(pl.col("grade", "low", "high", "mean", "median") + pl.col("staff_part"))
        )

    def add_criteria(self, criteria: pl.DataFrame) -> pl.DataFrame:
        ids = criteria.select(WORK).schema
        marks = self.marks.cast(ids).select(*CELL, grade="mark")
        whole = pl.concat([criteria, marks], how="diagonal").sort(WORK, maintain_order=True)
        return whole.join(self.held.cast(ids), on=WORK, how="anti", maintain_order="left")

    def add_ranges(self, assignments: pl.DataFrame) -> pl.DataFrame:
        parts = self.staff_criteria.cast(assignments.select("assignment").schema).group_by("assignment")
        ranges = parts.agg((pl.col("low", "high") * pl.col("weight")).sum().name.prefix("staff_"))
        table = assignments.join(ranges, on="assignment", how="left", maintain_order="left")
        ends = [pl.col(end) + pl.col(f"staff_{end}").fill_null(0) for end in ("low", "high")]
        return table.with_columns(ends).select(assignments.columns)


@dataclass(frozen=True)
class PeersPart:
    """What is fitted."""

    ratings: Ratings
    checks: Checks | None
    practice: pl.DataFrame | None
    rubric: Rubrics
    gaps: Gaps | None = None  # None if every rubric has one criterion.


def peers_part(
    table: pl.DataFrame, rubric: Rubrics, staff: pl.DataFrame | None, practice: pl.DataFrame | None
) -> PeersPart:
    ratings = Ratings.from_rows(peer_rows(table, rubric), rubric)
    checks = None if staff is None or staff.is_empty() else read_checks(staff, ratings, rubric)
    whole = PeersPart(ratings, checks, practice, rubric)
    sides = [side for side in (ratings, checks and checks.marks) if side and len(side.assignments)]
    rubrics = {name: each for side in sides for name, each in zip(side.assignments, side.rubrics, strict=True)}
    if all(len(each.criteria) == 1 for each in rubrics.values()):
        return whole
    ids = sides[-1].submissions.schema
    peers = ratings.cells.cast(ids)
    by_staff = checks.marks.cells if checks else peers.clear()
    criteria = _criteria(rubrics, ids["assignment"], peers, by_staff)
    staff_criteria, peer_criteria = criteria.filter("by_staff"), criteria.filter(~pl.col("by_staff"))
    work = pl.concat([side.submissions.cast(ids) for side in sides]).unique(maintain_order=True)
    counted = _with_zeros(peers.join(peer_criteria, on=CRITERION, how="semi", maintain_order="left"), peer_criteria)
    needed = work.join(
        criteria.filter(pl.col("by_staff") | (pl.col("blank") != "skip")), on="assignment", maintain_order="left_right"
    )
    # Even where a blank does not apply, staff's marks alone are not the whole grade.
    untouched = work.join(counted, on=WORK, how="anti").join(
        by_staff.join(peer_criteria, on=CRITERION, how="semi"), on=WORK, how="anti"
    )
    needed = pl.concat([needed, untouched.join(peer_criteria.filter(blank="skip"), on="assignment")]).select(CELL)
    held = needed.join(
        pl.concat([counted.select(CELL), by_staff.select(CELL)]), on=CELL, how="anti", maintain_order="left"
    )
    marks = by_staff.join(staff_criteria, on=CRITERION, how="semi", maintain_order="left")
    marks = marks.group_by(CELL, maintain_order=True).agg(pl.col("weight").first(), mark=pl.col("score").mean())
    gaps = Gaps(staff_criteria, marks, held)
    if staff_criteria.is_empty() and len(counted) == len(peers):
        return replace(whole, gaps=gaps)
    others = dict(rubric) if isinstance(rubric, Mapping) else {}  # Such as one that has only practice reviews so far.
    return _without(others | rubrics, counted, by_staff, practice, gaps)


def _criteria(
    rubrics: dict[object, Rubric], kind: pl.DataType, peers: pl.DataFrame, staff: pl.DataFrame
) -> pl.DataFrame:
    """With `blank` and `by_staff`. Unless a blank has a meaning, a criterion that only staff scored is theirs."""
    by_peers, by_staff = (set(cells.select(CRITERION).unique().iter_rows()) for cells in (peers, staff))
    rated = {assignment for assignment, _name in by_peers}
    flags: list[bool] = []
    for assignment, rubric in rubrics.items():
        is_open = rubric.blank == Blank.HOLD and assignment in rated
        only_staff = by_staff - by_peers if is_open else set()
        own = [each.by_staff or (assignment, each.name) in only_staff for each in rubric.criteria]
        flags += [False] * len(own) if all(own) else own
    return criteria_table(pl.Series(list(rubrics), dtype=kind), list(rubrics.values())).with_columns(
        by_staff=pl.Series(flags), blank=pl.Series([str(r.blank) for r in rubrics.values() for _each in r.criteria])
    )


def _with_zeros(cells: pl.DataFrame, criteria: pl.DataFrame) -> pl.DataFrame:
    """Where a blank means zero, each review gets the lowest score on the criteria that it left out."""
    criteria = criteria.filter(blank="zero").select(*CRITERION, score="low")
    if criteria.is_empty():
        return cells
    reviews = cells.select(*WORK, "rater", "review").unique(maintain_order=True)
    zeros = reviews.join(criteria, on="assignment").join(cells, on=["review", "criterion"], how="anti")
    return pl.concat([cells, zeros], how="diagonal").sort("review", "criterion")


def _without(
    rubrics: dict[object, Rubric],
    peers: pl.DataFrame,
    staff: pl.DataFrame,
    practice: pl.DataFrame | None,
    gaps: Gaps,
) -> PeersPart:
    staff_criteria = gaps.staff_criteria
    theirs = set(staff_criteria.select(CRITERION).iter_rows())
    narrowed = {
        assignment: replace(rubric, criteria=tuple(c for c in rubric.criteria if (assignment, c.name) not in theirs))
        for assignment, rubric in rubrics.items()
    }
    ratings = Ratings.from_rows(peers.select(SCORES), narrowed)
    staff = staff.join(staff_criteria, on=CRITERION, how="anti", maintain_order="left").select(SCORES)
    if practice is not None and "criterion" in practice.columns:
        key = [name for name in CRITERION if name in practice.columns]
        practice = practice.join(staff_criteria.cast(practice.select(key).schema), on=key, how="anti")
    return PeersPart(ratings, read_checks(staff, ratings, narrowed) if len(staff) else None, practice, narrowed, gaps)
