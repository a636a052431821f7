"""The pending side of each student's grade: what the next release would show them."""

from collections.abc import Iterable

import polars as pl
from django.db import transaction
from django.db.models.functions import Coalesce
from django.utils import timezone

from peer_review.db.bulk import in_parts, read_frame, read_matching, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain.grades.lateness import lateness
from peer_review.domain.grades.parts import (
    KINDS,
    People,
    authorships_in,
    falls,
    listed,
    read_people,
    reviewing_points,
    with_value,
)
from peer_review.domain.self_paced.members import owing_members
from peer_review.domain.teams.factors import with_factor, with_teammates
from peer_review.models import Assignment, Authorship, Grade, StudentGrade
from peer_review.models.assignments import Policy
from peer_review.models.student_grades import SIDE, GradeState, GradeStatus
from peer_review.models.teams import TeamRule

# Stands for "no grade at all" where an instructor declined to take one away.
NO_GRADE = -1e300
# A change in any of these is worth a release.
TELLING = ("state", "submission_id", "work", "factor", "reviewing", "reviewing_weight", "late_percent", "value")
WRITTEN = (*SIDE, "status", "declined")


@transaction.atomic
def refresh_pending(assignment: Assignment, people: Iterable[int] | None = None) -> None:
    """Work out the pending side, for everyone or for those `people`. Call it after changing anything that it rests on.

    It shows a student nothing, and writes only the rows that changed.
    """
    if not assignment.grades.exists() and not assignment.student_grades.exists():
        return
    lock_assignment(assignment)
    team_rule = TeamRule.of(assignment)
    keys = with_teammates(team_rule, listed(people))
    stored = _stored(assignment, keys)
    rows = stored.join(_counted_work(assignment, keys, stored), on="rater_id", how="full", coalesce=True)
    # Work that has not been graded yet needs no row.
    rows = rows.filter(pl.col("was_status").is_not_null() | pl.col("has_grade"))
    rows = with_factor(team_rule, _with_state(rows))
    rows = _with_penalty(assignment, keys, _with_reviewing(assignment, keys, rows))
    rows = _with_status(with_value(rows, assignment))
    changed = rows.filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"was_{name}")) for name in WRITTEN))
    write_frame(
        StudentGrade,
        changed.select("rater_id", *WRITTEN).sort("rater_id"),
        update_on=["assignment_id", "rater_id"],
        assignment_id=assignment.pk,
    )
    if _block_unclaimed_work(assignment) or changed.height:
        assignment.revision += 1
        assignment.save(update_fields=["revision"])


def _stored(assignment: Assignment, people: People) -> pl.DataFrame:
    return read_people(
        assignment.student_grades.all(),
        people,
        chosen_id=("chosen_id", pl.Int64),
        if_missing=("if_missing", pl.String),
        penalty_waived=("penalty_waived", pl.Boolean),
        was_status=("status", pl.String),
        was_declined=("declined", pl.Float64),
        **{f"was_{name}": (name, KINDS[name]) for name in SIDE},
        **{f"released_{name}": (f"released_{name}", KINDS[name]) for name in TELLING},
    )


def _counted_work(assignment: Assignment, people: People, stored: pl.DataFrame) -> pl.DataFrame:
    """One row per author: their latest attempt that has a grade to show, and whether another of theirs ties with it."""
    sources = {"value": pl.Float64, "result_id": pl.Int64, "override_id": pl.Int64}
    works = read_people(
        authorships_in(assignment, by_person=people is not None).filter(submission__is_sample=False),
        people,
        submission_id=("submission_id", pl.Int64),
        attempt=("submission__attempt", pl.Int64),
        queued=("submission__queued__id", pl.Int64),
        held=("submission__grade__held", pl.Boolean),
        declined=("submission__grade__declined", pl.Float64),
        **{f"new_{name}": (f"submission__grade__{name}", kind) for name, kind in sources.items()},
        **{f"seen_{name}": (f"submission__grade__released_{name}", kind) for name, kind in sources.items()},
    ).join(stored.select("rater_id", "chosen_id"), on="rater_id", how="left")
    if works["queued"].count():
        owing = owing_members(assignment, people).with_columns(owes=True)
        works = works.join(owing, on=["rater_id", "submission_id"], how="left").with_columns(
            pl.when(pl.col("owes").is_null()).then(pl.col("^(new|seen)_.*$"))
        )
    new, seen, has_grade = pl.col("new_value"), pl.col("seen_value"), pl.col("held").is_not_null()
    held = pl.col("held").fill_null(True)
    stays = seen.is_not_null() & (held | new.eq_missing(seen) | new.eq_missing(pl.col("declined")))
    works = works.with_columns(
        *(
            pl.when(stays).then(f"seen_{name}").when(~held).then(f"new_{name}").alias(name.replace("value", "work"))
            for name in sources
        ),
        has_grade=has_grade,
        is_chosen=pl.col("submission_id").eq_missing(pl.col("chosen_id")),
    )
    usable = pl.col("work").is_not_null()
    latest = pl.coalesce(
        pl.when(usable).then("attempt").max().over("rater_id"), pl.col("attempt").max().over("rater_id")
    )
    return (
        works.filter(pl.col("attempt") == latest)
        .with_columns(undecided=(pl.col("has_grade").sum().over("rater_id") > 1) & ~pl.col("is_chosen"))
        .sort("is_chosen", "has_grade", "submission_id")
        .unique("rater_id", keep="last")
        .select("rater_id", "submission_id", "work", "result_id", "override_id", "has_grade", "undecided")
    )


def _with_state(rows: pl.DataFrame) -> pl.DataFrame:
    undecided = pl.col("undecided").fill_null(False)
    state = (
        pl.when(pl.col("submission_id").is_null())
        .then("if_missing")
        .when(undecided | pl.col("work").is_null())
        .then(pl.lit(GradeState.HELD.value))
        .otherwise(pl.lit(GradeState.GRADED.value))
    )
    return rows.with_columns(
        pl.when(~undecided).then(pl.col("submission_id", "work", "result_id", "override_id")),
        pl.col("released_state").fill_null(GradeState.NONE.value),
        state=state,
        undecided=undecided,
    )


def _with_reviewing(assignment: Assignment, people: People, rows: pl.DataFrame) -> pl.DataFrame:
    """A reviewing grade is fixed at the student's first release, and then moves only when the instructor says so."""
    weight = Policy.of(assignment).reviewing_weight
    scored = assignment.reviewing_grades.annotate(newest=Coalesce("by_hand", "share"))
    shares = read_people(scored if weight else scored.none(), people, share=("newest", pl.Float64))
    graded, fixed = pl.col("work").is_not_null(), pl.col("released_submission_id").is_not_null()
    newest = reviewing_points(pl.col("share"), assignment)
    return (
        rows.join(shares, on="rater_id", how="left")
        .with_columns(reviewing=pl.when(graded & fixed).then("released_reviewing").when(graded).then(newest))
        .with_columns(
            reviewing_weight=pl.when(pl.col("reviewing").is_null())
            .then(0)
            .when(fixed)
            .then("released_reviewing_weight")
            .otherwise(weight)
        )
    )


def _with_penalty(assignment: Assignment, people: People, rows: pl.DataFrame) -> pl.DataFrame:
    late = lateness(assignment, people)
    applies = pl.col("work").is_not_null() & ~pl.col("penalty_waived").fill_null(False)
    return rows.join(late, on=["rater_id", "submission_id"], how="left").with_columns(
        pl.col("days_late").fill_null(0), late_percent=pl.when(applies).then("late_percent").fill_null(0)
    )


def _with_status(rows: pl.DataFrame) -> pl.DataFrame:
    unseen = pl.col("released_state") == GradeState.NONE.value
    same = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"released_{name}")) for name in TELLING)
    cases = {
        GradeStatus.UNDECIDED: pl.col("undecided"),
        GradeStatus.HELD: pl.col("state") == GradeState.HELD.value,
        GradeStatus.RELEASED: same | (unseen & (pl.col("state") == GradeState.NONE.value)),
        GradeStatus.READY: unseen,
        GradeStatus.KEPT: falls() & pl.col("value").fill_null(NO_GRADE).eq_missing(pl.col("was_declined")),
        GradeStatus.FALLING: falls(),
        GradeStatus.CHANGED: pl.lit(True),
    }
    status = pl.coalesce(pl.when(condition).then(pl.lit(name.value)) for name, condition in cases.items())
    return rows.with_columns(status=status).with_columns(
        declined=pl.when(pl.col("status") == GradeStatus.KEPT.value).then("was_declined")
    )


def _block_unclaimed_work(assignment: Assignment) -> bool:
    """Work is not released while it would count for none of its authors, so "Released" is true wherever it stands."""
    key = {"submission_id": ("submission_id", pl.Int64)}
    stuck = read_people(
        assignment.student_grades.filter(status__in=[GradeStatus.UNDECIDED, GradeStatus.KEPT]),
        None,
        status=("status", pl.String),
        declined_work=("submission_id", pl.Int64),
    )
    theirs = read_people(authorships_in(assignment, by_person=True), stuck["rater_id"].to_list(), **key)
    authors = read_matching(
        Authorship.objects.all(),
        "submission_id",
        theirs["submission_id"].unique(),
        rater_id=("rater_id", pl.Int64),
        **key,
    ).join(stuck, on="rater_id", how="left")
    undecided = pl.col("status").eq_missing(GradeStatus.UNDECIDED.value)
    wanted = (
        authors.group_by("submission_id")
        .agg(
            unclaimed=(undecided | pl.col("declined_work").eq_missing(pl.col("submission_id"))).all(),
            blocked=pl.when(undecided.any())
            .then(pl.lit(Grade.Block.UNDECIDED.value))
            .otherwise(pl.lit(Grade.Block.KEPT.value)),
        )
        .filter("unclaimed")
    )
    stored = read_frame(assignment.grades.exclude(blocked=""), was=("blocked", pl.String), **key)
    changed = wanted.join(stored, on="submission_id", how="full", coalesce=True)
    changed = changed.filter(pl.col("blocked").ne_missing(pl.col("was")))
    count = 0
    for (blocked,), group in changed.group_by("blocked"):
        for grades in in_parts(Grade.objects.all(), "submission_id", group["submission_id"]):
            count += grades.update(blocked=blocked or "", changed_at=timezone.now())
    return count > 0
