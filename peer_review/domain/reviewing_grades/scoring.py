"""Keeping each student's reviewing grade up to date for staff, and fixing it at release."""

from datetime import timedelta
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading import Scale
from consensus_grading.errors import InputError
from consensus_grading.reviewing_grade import reviewing_grades
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.cached_counts import remembered
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit, jobs
from peer_review.domain.grades.final_grades import released_work
from peer_review.domain.grades.release import publish
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.progress import review_counts
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Authorship, Grade, GradingRun, Review, Role
from peer_review.models.assignments import Policy
from peer_review.models.grading import CountedReview
from peer_review.models.reviewing_grades import Helpfulness, ReviewingGrade, Vote

PARTS = ("asked", "done", "order_agreement", "helpfulness")
NEWEST = Coalesce("by_hand", "share")


def _newest_run(assignment: Assignment) -> int | None:
    number: int | None = assignment.runs.filter(state=GradingRun.State.DONE).aggregate(last=Max("number"))["last"]
    return number


def is_scored(assignment: Assignment, policy: Policy) -> bool:
    return policy.scored_run is not None and policy.scored_run == _newest_run(assignment)


def request_scoring(assignment: Assignment, delay_seconds: int = 0) -> None:
    if Policy.of(assignment).reviewing_weight:
        due = timezone.now() + timedelta(seconds=delay_seconds)
        jobs.enqueue(score_reviewers, assignment.course_id, run_after=due, assignment_id=assignment.pk)


def score_reviewers(assignment_id: int) -> None:
    assignment = Assignment.objects.filter(pk=assignment_id).first()
    if assignment is None or (run := _newest_run(assignment)) is None:
        return
    expected = Policy.of(assignment).expected_reviews
    table = _calculate(assignment, expected)
    with transaction.atomic():
        lock_assignment(assignment)
        # Otherwise a newer job is on its way.
        if (run, expected) != (_newest_run(assignment), Policy.of(assignment).expected_reviews):
            return
        students = read_frame(assignment.course.raters.filter(role=Role.STUDENT), rater=("pk", pl.Int64))
        rows = table.join(students, on="rater").select(*PARTS, "share", rater_id="rater").sort("rater_id")
        write_frame(ReviewingGrade, rows, update_on=["assignment_id", "rater_id"], assignment_id=assignment.pk)
        Policy.objects.filter(assignment=assignment).update(scored_run=run)


def _calculate(assignment: Assignment, expected: int) -> pl.DataFrame:
    authors = read_frame(
        Authorship.objects.filter(submission__assignment=assignment), rater_id=("rater_id", pl.Int64)
    ).unique()
    counts = authors.join(review_counts(assignment), on="rater_id", how="full", coalesce=True).fill_null(0)
    if not plan_of(assignment) and not assignment.is_open:
        counts = counts.with_columns(pl.col("asked").clip(expected))
    # An assignment's own votes come after its release, so its first reviewing grades rest on the earlier ones'.
    votes = read_frame(
        Vote.objects.filter(review__assignment__course=assignment.course_id, review__state=Review.State.SUBMITTED),
        rater=("review__rater_id", pl.Int64),
        submission=("review__submission_id", pl.Int64),
        value=("value", pl.Float64),
        strict=("strict", pl.Boolean),
    ).with_columns(pl.col("value") / Helpfulness.MUCH.value)
    scale = Scale(assignment.low, assignment.high)
    return reviewing_grades(counts.rename({"rater_id": "rater"}), _counted_reviews(assignment), scale, votes)


def _counted_reviews(assignment: Assignment) -> pl.DataFrame:
    results = assignment.grades.filter(result__isnull=False)
    rows = [
        (review.review_id, submission, review.score, review.corrected, grade if checked else None)
        for submission, grade, checked, reviews in results.values_list(
            "submission_id", "result__grade", "result__checked", "result__reviews"
        ).iterator()
        for review in map(CountedReview._make, reviews)
    ]
    columns = {"review": pl.Int64, "submission": pl.Int64} | dict.fromkeys(("score", "corrected", "staff"), pl.Float64)
    raters = read_frame(assignment.reviews.all(), review=("pk", pl.Int64), rater=("rater_id", pl.Int64))
    return pl.DataFrame(rows, columns, orient="row").join(raters, on="review")


def _show(rows: QuerySet[ReviewingGrade], weight: int) -> int:
    parts = {f"released_{name}": F(name) for name in (*PARTS, "by_hand")}
    return rows.update(**parts, released_share=NEWEST, released_weight=weight)


def fix_at_release(assignment: Assignment) -> None:
    """Store the reviewing grade of each student who is about to see their first grade here."""
    policy = Policy.of(assignment)
    if not policy.reviewing_weight:
        return
    rows = assignment.reviewing_grades
    first = assignment.grades.filter(held=False, released_value=None)
    newcomers = Authorship.objects.filter(submission__grade__in=first, rater__role=Role.STUDENT)
    if not is_scored(assignment, policy) or newcomers.filter(~Exists(rows.filter(rater=OuterRef("rater")))).exists():
        score_reviewers(assignment.pk)
    _show(rows.filter(~Exists(_own_work(assignment)), rater__in=newcomers.values("rater")), policy.reviewing_weight)


def _own_work(assignment: Assignment) -> QuerySet[Authorship]:
    return released_work(assignment, by_person=True).filter(rater=OuterRef("rater"))


def _pending(assignment: Assignment, weight: int) -> QuerySet[Any]:
    """Students whose released grade does not rest on the newest figure or weight, with the `change` it would make."""
    latest = _own_work(assignment).order_by("-submission__attempt", "-submission")
    work = latest.values("submission__grade__released_value")[:1]
    rows = assignment.reviewing_grades.annotate(work=work, newest=NEWEST).filter(work__isnull=False)

    def gain(share: Any) -> Any:
        return assignment.low + (assignment.high - assignment.low) * share - F("work")

    differs = ~Q(released_weight=weight) | (Q(released_weight__gt=0) & ~Q(released_share=F("newest")))
    before = F("released_weight") * gain(Coalesce("released_share", 0.0))
    return rows.filter(differs).annotate(change=weight * gain(F("newest")) - before)


@remembered
def pending_changes(assignment: Assignment) -> dict[str, int]:
    """How many released grades an update would touch in `all`, and how many of those would be `falling`."""
    pending = _pending(assignment, Policy.of(assignment).reviewing_weight)
    return pending.aggregate(all=Count("pk"), falling=Count("pk", filter=Q(change__lt=0)))


@transaction.atomic
def update_released(assignment: Assignment, reason: str, *, by: Actor, lower: bool = False) -> int:
    """Bring released grades up to date with the newest reviewing grades and weight. They fall only with `lower`."""
    lock_assignment(assignment)
    policy = Policy.of(assignment)
    if policy.reviewing_weight and not is_scored(assignment, policy):
        raise Refused(_("The reviewing grades are still being worked out. Try again in a moment."))
    pending = _pending(assignment, policy.reviewing_weight)
    chosen = pending if lower else pending.filter(change__gte=0)
    return _move(assignment, chosen, policy.reviewing_weight, reason, by)


def _move(assignment: Assignment, rows: QuerySet[ReviewingGrade], weight: int, reason: str, by: Actor) -> int:
    if not rows.exists():
        return 0
    entry = audit.record("update_reviewing_grades", assignment, by, reason, weight=weight)
    touched = assignment.grades.filter(
        pk__in=Authorship.objects.filter(rater__in=rows.values("rater")).values("submission__grade"),
        released_value__isnull=False,
    )
    # A new version tells gradebooks and students. A change to the work's own grade must wait for its own release.
    touched.update(changed_at=timezone.now())
    publish(assignment, touched.with_status(Grade.Status.RELEASED), entry)
    return _show(ReviewingGrade.objects.filter(pk__in=rows.values("pk")), weight)


@transaction.atomic
def set_by_hand(row: ReviewingGrade, share: float | None, reason: str, *, by: Actor) -> None:
    """Set one student's reviewing grade, or with None return to the computed one. If released, it shows at once."""
    assignment = row.assignment
    lock_assignment(assignment)
    if share is not None and not 0 <= share <= 1:
        raise InputError(_("A reviewing grade runs from 0% to 100%."))
    row.refresh_from_db(fields=["released_weight"])
    own = ReviewingGrade.objects.filter(pk=row.pk)
    own.update(by_hand=share)
    # Under their work it shows in their record, but a team's record is the team-mates' too.
    work = assignment.submissions.filter(authors=row.rater_id).last()
    subject = work if work and work.authorships.count() == 1 else assignment
    audit.record("set_reviewing_grade", subject, by, reason, person=row.rater_id, share=share)
    if row.released_weight:
        _move(assignment, own, row.released_weight, "", by)
