from typing import Any

from django.dispatch import receiver

from peer_review import signals
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan


@receiver(signals.run_finished)
def analyse_after_grading(assignment: Assignment, **kwargs: Any) -> None:
    from peer_review.domain.flags.analysis import request_analysis

    request_analysis(assignment)


@receiver(signals.ratings_changed)
def screen_if_shared(assignment: Assignment, **kwargs: Any) -> None:
    """Comments that reach their authors ahead of any grade cannot wait for a run."""
    shared = assignment.feedback_only or Plan.objects.filter(assignment=assignment, early_feedback=True).exists()
    if shared and assignment.ratings_changed_at:
        from peer_review.domain.flags.analysis import request_screening

        request_screening(assignment)
