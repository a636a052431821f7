from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from peer_review.models.reader import Rendition


@receiver(post_delete, sender=Rendition)
def delete_stored_files(instance: Rendition, **_: Any) -> None:
    """Only once the row is gone for good: a rollback could not bring the files back."""

    def delete() -> None:
        instance.bundle.delete(save=False)
        instance.anonymous_copy.delete(save=False)

    transaction.on_commit(delete, robust=True)
