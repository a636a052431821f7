from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from peer_review import signals
from peer_review.models import Assignment, Rater
from peer_review.models.reviewing import Attachment, Handout, Plan


@receiver(signals.person_changed)
def hand_on_reviews(person: Rater, **_: Any) -> None:
    from peer_review.domain.reviewing.allocation import reallocate_for

    reallocate_for(person)


@receiver(signals.settings_changed)
def allocate_for_new_waits(assignment: Assignment, names: list[str], **_: Any) -> None:
    from peer_review.domain.reviewing.allocation import request_allocation

    if {"min_ratings", "longest_wait_days"} & set(names):
        request_allocation(assignment)


@receiver(signals.authors_changed)
def follow_authors(
    assignment: Assignment, removed: Collection[int] = (), remaining: Collection[int] = (), **_: Any
) -> None:
    from peer_review.domain.reviewing.allocation import request_allocation
    from peer_review.domain.reviewing.arrangements import leave_team

    if plan := Plan.objects.filter(assignment=assignment).first():
        plan.assignment = assignment
        leave_team(plan, removed, remaining)
        request_allocation(assignment)


@receiver(post_delete, sender=Attachment)
@receiver(post_delete, sender=Handout)
def delete_stored_file(instance: Attachment | Handout, **_: Any) -> None:
    """Only once the row is gone for good: a rollback could not bring the file back."""
    transaction.on_commit(lambda: instance.file.delete(save=False), robust=True)
