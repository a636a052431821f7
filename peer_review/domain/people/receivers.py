from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest

from peer_review import permissions


@receiver(user_logged_in)
def replace_earlier_sign_ins(request: HttpRequest | None, **_: Any) -> None:
    """Django keeps a session's data when someone signs in, and with it the last person's passes."""
    if request is not None and hasattr(request, "session"):
        permissions.drop_passes(request)
