"""After the site has gone back to a backup, other systems may hold keys and grades that it no longer knows."""

import random
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from peer_review.db.locks import lock_assignment
from peer_review.db.sequences import skip_keys
from peer_review.domain import audit
from peer_review.domain.grades.publishing import amend, released_side
from peer_review.models import SYSTEM, Assignment, Grade, Rater, StudentGrade
from peer_review.models.lti import LtiDelivery
from peer_review.models.student_grades import Restoration

# The clock is the one thing that a restore does not turn back. Seconds from here fit a version for 68 years.
EPOCH = datetime(2025, 1, 1, tzinfo=UTC)


def skip_lost_keys() -> None:
    """Sign-in links and platforms hold keys given out since the backup, which must not come to mean someone else."""
    # Random, since one backup may be restored twice.
    gap = random.randint(1, 500) * 1_000_000
    for model in (Rater, Assignment):
        skip_keys(model, gap)


def reissue_grades() -> int:
    """Announce every released grade again, under a version above any given before. Returns how many assignments."""
    highest = [model.objects.aggregate(last=Max("version"))["last"] or 0 for model in (Grade, StudentGrade)]
    Restoration.objects.create(version_floor=max(int((timezone.now() - EPOCH).total_seconds()), *highest))
    released = Assignment.objects.filter(released_at__isnull=False).order_by("pk")
    for assignment in released:
        _reissue(assignment)
    return len(released)


@transaction.atomic
def _reissue(assignment: Assignment) -> None:
    lock_assignment(assignment)
    sent = LtiDelivery.objects.filter(column__assignment=assignment, state=LtiDelivery.State.SENT)
    sent.update(state=LtiDelivery.State.WAITING, attempts=0, retry_at=None)
    assignment.grades.update(changed_at=timezone.now())
    sides, entry = released_side(assignment.student_grades.all()), audit.record("restore", assignment, SYSTEM)
    amend(assignment, entry, sides, announce=assignment.grades.all())
