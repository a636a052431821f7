"""Which of the staff's pages have something to show."""

from typing import Any

from django.db.models import Exists, OuterRef, Q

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
    grades, work = Exists(Grade.objects.filter(**own)), Exists(Submission.objects.filter(**own, is_sample=False))
    handed_in = {"kind__in": [Review.Kind.PEER, Review.Kind.SPOT_CHECK], "state": Review.State.SUBMITTED}
    reviews = Exists(Review.objects.filter(**own, **handed_in, submission__is_sample=False))
    to_mark = work & Exists(Criterion.objects.filter(**own, by_staff=True))
    troubled = Analysis.objects.filter(Q(state=AnalysisState.FAILED) | ~Q(screening_error=""), **own)
    graded = Exists(Assignment.objects.filter(pk=OuterRef("pk"), feedback_only=False))
    return {
        "progress": Exists(Plan.objects.filter(**own)),
        "grades": grades | Exists(StudentGrade.objects.filter(**own)),
        "reviewers": Exists(RaterResult.objects.filter(**own)),
        "spot_checks": graded & (grades | reviews | to_mark),
        "flags": Exists(Flag.objects.filter(**own)) | Exists(troubled),
        "appeals": Exists(Appeal.objects.filter(submission__assignment=OuterRef("pk"))),
        "export": grades | reviews,
    }


def _of_course() -> dict[str, Any]:
    own = {"assignment__course": OuterRef("pk")}
    checks = Review.objects.filter(**own, kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED)
    return {
        "gradebook": Exists(StudentGrade.objects.filter(**own)),
        "accuracy": Exists(checks.filter(submission__grade__isnull=False)),
    }
