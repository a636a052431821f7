from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest

from peer_review import permissions
from peer_review.domain.people.names import NAMING, name_people
from peer_review.models import Rater


@receiver(user_logged_in)
def replace_earlier_sign_ins(request: HttpRequest | None, **_: Any) -> None:
    """Django keeps a session's data when someone signs in, and with it the last person's passes."""
    if request is not None and hasattr(request, "session"):
        permissions.drop_passes(request)


@receiver(post_save, sender=Rater)
def keep_names(instance: Rater, update_fields: frozenset[str] | None, raw: bool, **_: Any) -> None:
    if not raw and (update_fields is None or update_fields & NAMING):
        name_people([instance.pk])
