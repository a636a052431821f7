from typing import Any

from django.dispatch import receiver

from peer_review import signals
from peer_review.models import Assignment


@receiver(signals.run_finished)
def analyse_after_grading(assignment: Assignment, **kwargs: Any) -> None:
    from peer_review.domain.flags.analysis import request_analysis

    request_analysis(assignment)
