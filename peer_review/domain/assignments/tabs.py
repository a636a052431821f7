"""Which of the staff's pages have something to show."""

from typing import Any

from django.db.models import Exists, OuterRef, Q

from peer_review.db.existence import any_with, has_any
from peer_review.models import Assignment, Course, Criterion, Grade, RaterResult, Review, StudentGrade, Submission
from peer_review.models.appeals import Appeal
from peer_review.models.flags import Analysis, AnalysisState, Flag
from peer_review.models.reviewing import Plan


def filled_tabs(course: Course, assignment: Assignment | None) -> dict[str, bool]:
    """For the assignment's tabs, or else for the course's."""
    subject, tabs = (assignment, _of_assignment()) if assignment else (course, _of_course())
    row = type(subject).objects.filter(pk=subject.pk).values_list(*tabs.values()).first()
    return dict(zip(tabs, row or (), strict=False))


def _of_assignment() -> dict[str, Any]:
    own = {"assignment": OuterRef("pk")}
    grades, work = has_any(Grade.objects.all()), has_any(Submission.objects.filter(is_sample=False))
    of_students = Review.objects.filter(**own, submission__is_sample=False)
    peers, staff = (
        any_with(of_students.filter(kind=kind), "state", Review.State.SUBMITTED)
        for kind in (Review.Kind.PEER, Review.Kind.SPOT_CHECK)
    )
    reviews = peers | staff
    to_mark = work & Exists(Criterion.objects.filter(**own, by_staff=True))
    troubled = Analysis.objects.filter(Q(state=AnalysisState.FAILED) | ~Q(screening_error=""), **own)
    graded = Exists(Assignment.objects.filter(pk=OuterRef("pk"), feedback_only=False))
    return {
        "progress": Exists(Plan.objects.filter(**own)),
        "grades": grades | has_any(StudentGrade.objects.all()),
        "reviewers": has_any(RaterResult.objects.all()),
        "spot_checks": graded & (grades | reviews | to_mark),
        "flags": has_any(Flag.objects.all()) | Exists(troubled),
        "appeals": Exists(Appeal.objects.filter(submission__assignment=OuterRef("pk"))),
        "export": grades | reviews,
    }


def _of_course() -> dict[str, Any]:
    own = {"assignment__course": OuterRef("pk")}
    checks = Review.objects.filter(**own, kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED)
    return {
        "gradebook": Exists(Assignment.objects.filter(has_any(StudentGrade.objects.all()), course=OuterRef("pk"))),
        "accuracy": Exists(checks.filter(submission__grade__isnull=False)),
    }
