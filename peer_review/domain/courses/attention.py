"""What waits for staff across a course, and who is behind."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from consensus_grading.comments.reasons import Reason
from peer_review.db.cached_counts import BY_CLOCK_FOR, is_very_large
from peer_review.domain import jobs
from peer_review.domain.grades.preview import apart_from
from peer_review.domain.lti import attention as lms
from peer_review.domain.ratings.authors import authors_have_left
from peer_review.domain.reviewing.allocation import allocation_is_pending
from peer_review.domain.reviewing.progress import behind_on_reviews, behind_on_work, count_unprovided, owed_reviews
from peer_review.domain.teams.conflicts import in_conflict
from peer_review.models import Assignment, Course, Grade, Rater, Review, StudentGrade
from peer_review.models.appeals import Appeal
from peer_review.models.courses import Overview
from peer_review.models.flags import Analysis, Flag
from peer_review.models.reviewing import Plan, UnreadableReport

# The most pressing first.
KINDS = (
    "failed",
    *lms.KINDS,
    "unscreened",
    "appeals",
    "reports",
    "unreadable",
    "undecided",
    "held",
    "conflicts",
    "flags",
    "checks",
    "unprovided",
    "missing",
    "ready",
)
BEHIND = ("late_work", "late_reviews")
NAMED = 5

# A kind, an assignment's key, a count, and the first few students concerned.
_Row = tuple[str, int, int, list[int]]


@dataclass(frozen=True)
class Item:
    kind: str
    assignment: Assignment
    count: int
    people: list[Rater]

    @property
    def unnamed(self) -> int:
        return self.count - len(self.people)


@dataclass(frozen=True)
class Attention:
    items: list[Item]
    behind: list[Item]
    counted_at: datetime | None


def attention_for(course: Course) -> Attention:
    """A very large course is counted by a worker, and its page shows the latest count."""
    rows, counted_at = list(_from_students(course.pk)), None
    if not is_very_large(course):
        rows += _from_whole_class(course.pk)
    else:
        overview = Overview.objects.filter(course=course).first()
        if overview is None or overview.made_at < timezone.now() - BY_CLOCK_FOR:
            jobs.enqueue(count_attention, course.pk, course_id=course.pk)
        if overview:
            rows, counted_at = rows + overview.counts, overview.made_at
    assignments = course.assignments.in_bulk()
    people = course.raters.in_bulk([key for *_, keys in rows for key in keys])
    items = [
        Item(kind, assignments[assignment], count, [people[key] for key in keys if key in people])
        for kind, assignment, count, keys in sorted(rows, key=lambda row: ((KINDS + BEHIND).index(row[0]), row[1]))
        if assignment in assignments
    ]
    return Attention([i for i in items if i.kind in KINDS], [i for i in items if i.kind in BEHIND], counted_at)


def count_attention(course_id: int) -> None:
    if Course.objects.filter(pk=course_id).exists():
        counts = list(_from_whole_class(course_id))
        Overview.objects.update_or_create(course_id=course_id, defaults={"counts": counts, "made_at": timezone.now()})


def _count(kind: str, rows: QuerySet[Any], assignment: str, course_id: int) -> Iterator[_Row]:
    counts = rows.filter(**{f"{assignment}__course": course_id}).order_by().values_list(assignment)
    return ((kind, key, count, []) for key, count in counts.annotate(Count("pk")))


def _from_students(course_id: int) -> Iterator[_Row]:
    """What students are waiting on. These tables are small in any course."""
    yield from _count("appeals", Appeal.objects.filter(answered_at=None), "submission__assignment", course_id)
    yield from _count("reports", Flag.objects.filter(reason=Reason.REPORTED).open(), "assignment", course_id)
    yield from _count("unreadable", UnreadableReport.objects.filter(settled=False), "review__assignment", course_id)


def _from_whole_class(course_id: int) -> Iterator[_Row]:
    assignments = Assignment.objects.filter(course=course_id)
    for key in assignments.filter(state=Assignment.State.FAILED).values_list("pk", flat=True):
        yield "failed", key, 1, []
    yield from ((*matter, []) for matter in lms.matters_in(course_id))
    yield from _count("held", Grade.objects.filter(~authors_have_left()).held_for_staff(), "assignment", course_id)
    for assignment in assignments.filter(auto_release=True, team_rule__rates_teammates=True):
        if teams := in_conflict(assignment, assignment.grades.releasable()):
            yield "conflicts", assignment.pk, len(teams), []
    undecided = StudentGrade.objects.filter(status=StudentGrade.Status.UNDECIDED)
    yield from _count("undecided", undecided, "assignment", course_id)
    graded = {"assignment__state": Assignment.State.GRADED, "assignment__course": course_id}
    works, ready = Grade.objects.filter(**graded).releasable(), Counter[int]()
    for rows in (works, apart_from(StudentGrade.objects.filter(**graded).releasable(), works)):
        ready.update({key: count for _kind, key, count, _people in _count("ready", rows, "assignment", course_id)})
    yield from (("ready", key, count, []) for key, count in ready.items())
    yield from _count("flags", Flag.objects.exclude(reason=Reason.REPORTED).open(), "assignment", course_id)
    yield from _count("unscreened", Analysis.objects.exclude(screening_error=""), "assignment", course_id)
    checks = Review.objects.filter(
        assignment=OuterRef("pk"),
        kind=Review.Kind.SPOT_CHECK,
        state=Review.State.SUBMITTED,
        submission__is_sample=False,
    )
    unchecked = assignments.filter(
        ~Exists(checks), state=Assignment.State.GRADED, released_at=None, feedback_only=False
    )
    for key in unchecked.values_list("pk", flat=True):
        yield "checks", key, 1, []
    now = timezone.now()
    running = Plan.objects.filter(assignment__in=assignments.filter(state=Assignment.State.OPEN), submit_by__lte=now)
    for plan in running.select_related("assignment"):
        yield from _behind("late_work", plan, behind_on_work(plan))
        if not allocation_is_pending(plan.assignment) and (unprovided := count_unprovided(plan)):
            yield "unprovided", plan.assignment_id, unprovided, []
        if plan.review_by <= now and (missing := owed_reviews(plan).filter(due__lte=now).count()):
            yield "missing", plan.assignment_id, missing, []
            yield from _behind("late_reviews", plan, behind_on_reviews(plan))


def _behind(kind: str, plan: Plan, students: QuerySet[Any]) -> Iterator[_Row]:
    if count := students.count():
        yield (
            kind,
            plan.assignment_id,
            count,
            list(students.order_by("sort_name", "pk").values_list("pk", flat=True)[:NAMED]),
        )
