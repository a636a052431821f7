"""Grades."""

from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, page_of
from peer_review.api.ratings import SubmissionQuery, authors_of, chosen_work, criterion_keys
from peer_review.api.shapes import Count, Id, Input, Key, Moment, Reason, Score, check_moment
from peer_review.domain.grades import overrides, preview, release
from peer_review.domain.grades.final_grades import gradebook_of
from peer_review.models import Assignment, Grade

GRADEBOOK = "Each author's final grade, with any reviewing grade and late penalty. Only on the work that it rests on."
STATUS = "`held` lacks reviews or a criterion, or its authors have other work. `changed` differs from released."
MAX_FALLS_LISTED = 10_000


class GradeQuery(SubmissionQuery):
    changed_since: Annotated[Moment, Meta(description="Give the latest `changed_at` you have seen.")] | UnsetType = (
        UNSET
    )
    status: Grade.Status | UnsetType = UNSET

    def __post_init__(self) -> None:
        check_moment(self.changed_since)


class GradeInfo(Struct):
    submission: str
    authors: list[str]
    attempt: int
    status: Annotated[Grade.Status, Meta(description=STATUS)]
    kept: Annotated[bool, Meta(description="It is not offered for release, since a higher grade was kept.")]
    grade: Annotated[float | None, Meta(description="The newest result, or its override. For staff.")]
    released_grade: Annotated[float | None, Meta(description="What the authors see, or null.")]
    version: Annotated[int, Meta(description="0 until released. It rises with `released_grade` or `gradebook`.")]
    gradebook: Annotated[dict[str, float], Meta(description=GRADEBOOK)]
    low: Annotated[float | None, Meta(description="With `high`, the computed grade's 90% interval.")]
    high: float | None
    mean: float | None
    median: float | None
    ratings: int
    criteria: Annotated[dict[str, float | None], Meta(description="The computed grade's parts, by criterion key.")]
    staff_graded: bool
    overridden: bool
    released_at: datetime | None
    changed_at: datetime


class NewOverride(Input):
    submission: Id
    grade: Annotated[Score | None, Meta(description="Null returns to the computed grade.")]
    reason: Annotated[Reason, Meta(description="The authors read this.")]
    confirm_lowering: bool = False


class Release(Input):
    reason: Reason = ""
    confirm_lowering: Annotated[bool, Meta(description="Let released grades fall, kept ones too.")] = False
    leave_kept: Annotated[bool, Meta(description="Do not lower the grades that were kept before.")] = False
    keep_higher: Annotated[bool, Meta(description="Leave the released grades that would fall.")] = False
    revision: Annotated[Key | None, Meta(description="The preview's, to release only what it showed.")] = None


class Fall(Struct):
    learner: Annotated[str | None, Meta(description="Null for work whose grade is no learner's.")]
    submission: str | None
    before: float | None
    after: Annotated[float | None, Meta(description="Null if the grade would be taken away.")]
    kept: bool


class ReleasePreview(Struct):
    can_release: bool
    first: Annotated[int, Meta(description="How many grades would be shown for the first time.")]
    rising: int
    falling: int
    held: int
    revision: int
    kept: Annotated[int, Meta(description="How many lower grades were declined with `keep_higher`.")]
    undecided: Annotated[int, Meta(description="How many learners are held until you say which work counts.")]
    falls: Annotated[list[Fall], Meta(description=f"What `confirm_lowering` would lower, up to {MAX_FALLS_LISTED:,}.")]


def _in_full(rows: QuerySet[Grade]) -> QuerySet[Grade]:
    rows = rows.select_related("submission", "result").defer("submission__text", "result__reviews")
    return rows.prefetch_related("submission__authors")


def _show_all(assignment: Assignment, grades: list[Grade]) -> list[GradeInfo]:
    keys = criterion_keys(assignment)
    gradebook = gradebook_of(grade.submission_id for grade in grades if grade.version)
    return [_show(grade, keys, gradebook.get(grade.submission_id, {})) for grade in grades]


def _show(grade: Grade, keys: dict[int | None, str], gradebook: dict[str, float]) -> GradeInfo:
    result = grade.result
    return GradeInfo(
        submission=grade.submission.external_id,
        authors=authors_of(grade.submission),
        attempt=grade.submission.attempt,
        status=grade.status,
        kept=grade.is_kept,
        grade=grade.value,
        released_grade=grade.released_value,
        version=grade.version,
        gradebook=gradebook,
        low=result.low if result else None,
        high=result.high if result else None,
        mean=grade.mean,
        median=grade.median,
        ratings=grade.ratings,
        criteria={keys[key]: value for key, value, _mean in result.criteria} if result else {},
        staff_graded=bool(result and result.checked),
        overridden=grade.override_id is not None,
        released_at=grade.released_at,
        changed_at=grade.changed_at,
    )


def list_grades(call: Call, assignment: Assignment, query: GradeQuery) -> Page[GradeInfo]:
    """List grades, in the order of their last change.

    A grade that changes while you page comes again at the end.
    """
    keys = chosen_work(assignment, query)
    rows = Grade.objects.filter(assignment=assignment) if keys is None else Grade.objects.filter(submission__in=keys)
    if query.status:
        rows = rows.with_status(query.status)
    # A cursor lies past this moment already, and a second bound can lead the database to seek by the wrong one.
    if query.changed_since and query.cursor is UNSET:
        rows = rows.filter(changed_at__gt=query.changed_since)
    page = page_of(call, _in_full(rows), query, lambda grade: grade, ("changed_at", "pk"))
    return Page(_show_all(assignment, page.results), page.next)


def override(call: Call, assignment: Assignment, body: NewOverride) -> GradeInfo:
    """Set one grade by hand, or remove its override.

    It changes no other grade, and outlives later runs. If the grade is released, its authors see the change at once.
    """
    submission = get_object_or_404(assignment.submissions, external_id=str(body.submission))
    if body.grade is None:
        overrides.remove_override(submission, body.reason, by=call.by, confirm_lowering=body.confirm_lowering)
    else:
        value = float(body.grade)
        overrides.override_grade(submission, value, body.reason, by=call.by, confirm_lowering=body.confirm_lowering)
    return _show_all(assignment, [get_object_or_404(_in_full(Grade.objects.all()), submission=submission)])[0]


def preview_release(call: Call, assignment: Assignment) -> ReleasePreview:
    """See what a release would do."""
    seen, possible = preview.grade_counts(assignment), release.can_release(assignment)
    falls = [
        Fall(row["learner"], row["work_id"], row["before"], row["after"], kept)
        for kept, count in ((False, seen.falling), (True, seen.kept))
        for row in preview.falls_in(assignment, kept=kept)[: MAX_FALLS_LISTED if count else 0]
    ]
    counts = (seen.first, seen.rising, seen.falling, seen.held)
    return ReleasePreview(possible, *counts, assignment.revision, seen.kept, seen.undecided, falls)


def release_grades(call: Call, assignment: Assignment, body: Release) -> Count:
    """Release every grade that is ready or has changed.

    Held grades stay held. A released grade falls only with `confirm_lowering`.
    """
    return Count(release.release_grades(assignment, by=call.by, **body.given()))
