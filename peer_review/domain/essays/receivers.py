from typing import Any

from django.dispatch import receiver

from peer_review import signals
from peer_review.models import Assignment


@receiver(signals.run_finished)
def follow_new_grades(assignment: Assignment, **_details: Any) -> None:
    from peer_review.domain.essays.opinions import refresh

    refresh(assignment)
