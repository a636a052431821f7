"""A prepared export's file goes with its row."""

from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from peer_review.models.exports import FOLDER, Export


def delete_files(token: str) -> None:
    """The whole folder, since a worker that died may have left half a file there."""
    folder = f"{FOLDER}/{token}"
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)


@receiver(post_delete, sender=Export)
def delete_stored_file(instance: Export, **_: Any) -> None:
    transaction.on_commit(lambda: delete_files(str(instance.token)), robust=True)
