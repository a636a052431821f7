from typing import Any

from django.dispatch import receiver

from peer_review import signals
from peer_review.models import Assignment
from peer_review.models.student_grades import StudentGradeQuerySet


@receiver(signals.run_finished)
def score_reviewers(assignment: Assignment, **_: Any) -> None:
    from peer_review.domain.reviewing_grades.scoring import request_scoring

    request_scoring(assignment)


@receiver(signals.authors_changed)
def score_new_authors(assignment: Assignment, **_: Any) -> None:
    """So that the preview has their reviewing grade in it, as the release will."""
    if assignment.state == Assignment.State.GRADED:
        from peer_review.domain.reviewing_grades.scoring import request_scoring

        request_scoring(assignment)


@receiver(signals.releasing)
def fix_reviewing_grades(assignment: Assignment, students: StudentGradeQuerySet, **_: Any) -> None:
    from peer_review.domain.reviewing_grades.releasing import fix_at_release

    fix_at_release(assignment, students)
