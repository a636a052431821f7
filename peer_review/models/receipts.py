"""What a form's action answered, kept so that the action happens once."""

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Only the browser that sent the form can open `sealed`, by sending the same form again."""

    # Keyed digests: of all that was sent, and of who sent it.
    digest = models.CharField(max_length=64, unique=True)
    browser = models.CharField(max_length=64, db_index=True)
    # Empty while the action is under way.
    sealed = models.TextField(blank=True)
    # The answer was a page and not a redirect, so reloading it sends the form again.
    is_page = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
