"""The one-time link that makes a site's first account. Its key is a file in the data folder, which `serve` prints.

So only someone who can read that folder or the server's output can claim the site.
"""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from peer_review.site.storage import kept_secret

# A site that only an LMS or the API uses never gets an account, and its logs must not hold a way in for ever.
VALID_HOURS = 24


def _key_file() -> Path:
    return Path(settings.DATA_DIR, "first_account_key")


def _valid_key() -> str:
    with suppress(FileNotFoundError):
        if time.time() - _key_file().stat().st_mtime < VALID_HOURS * 3600 and not User.objects.exists():
            return _key_file().read_text()
    return ""


def offer_link() -> str | None:
    """The link's path, or None if there is an account. A link that still works stays the same, and starts anew."""
    if not _valid_key():
        _key_file().unlink(missing_ok=True)
    if User.objects.exists():
        return None
    key = kept_secret(_key_file(), 24)
    _key_file().touch()
    return reverse("first_account", args=[key])


def is_offered() -> bool:
    return bool(_valid_key())


def opens(key: str) -> bool:
    return bool(valid := _valid_key()) and constant_time_compare(key, valid)


def claim_site(key: str, email: str, password: str) -> User | None:
    """Make a superuser, unless the link is wrong or used."""
    # Of two requests at once, only one can delete the file. The other's account is rolled back.
    with suppress(FileNotFoundError), transaction.atomic():
        if opens(key):
            account = User.objects.create_superuser(email, email, password)
            _key_file().unlink()
            return account
    return None
