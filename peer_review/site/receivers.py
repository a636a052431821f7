"""The stand-alone site's accounts exist for its courses alone."""

from typing import Any

from django.contrib.auth.models import User
from django.dispatch import receiver

from peer_review.signals import account_unlinked


@receiver(account_unlinked)
def delete_unused_account(account: User, **kwargs: Any) -> None:
    """Unless an operator gave it a standing of its own, which one course's instructor must not end."""
    privileged = (
        account.is_staff or account.is_superuser or account.groups.exists() or account.user_permissions.exists()
    )
    if not privileged and not account.peer_review_raters.exists():
        account.delete()
