"""Keeping a form's first answer for its repeats. The database decides which is first, so it holds across processes."""

import json
from base64 import urlsafe_b64encode
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from peer_review.models.receipts import Receipt


def _keyed(purpose: str, text: str) -> bytes:
    return salted_hmac(f"peer_review.receipts.{purpose}", text, algorithm="sha256").digest()


class Sending:
    """One form as one browser sent it.

    An answer may hold a secret, such as a new token. Its key is made from `sent`, which is stored nowhere, so not even
    the database and the site's secret key together can open it.
    """

    def __init__(self, sent: str, browser: str) -> None:
        self._digest, self._browser = _keyed("digest", sent).hex(), _keyed("browser", browser).hex()
        self._cipher = Fernet(urlsafe_b64encode(_keyed("seal", sent)))
        self._row = Receipt.objects.filter(digest=self._digest)

    def claim(self) -> bool:
        """True for the first to ask, who must then `keep` an answer or `forget` the claim."""
        if self._row.exists():
            return False
        try:
            with transaction.atomic():
                Receipt.objects.create(digest=self._digest, browser=self._browser)
        except IntegrityError:
            return False
        return True

    def answer(self) -> dict[str, Any] | None:
        sealed = self._row.values_list("sealed", flat=True).first()
        return json.loads(self._cipher.decrypt(sealed)) if sealed else None

    @transaction.atomic
    def keep(self, answer: dict[str, Any], *, is_page: bool) -> None:
        # Whoever closes, reopens, goes back and closes again means it. Only a page can still be reloaded by mistake.
        Receipt.objects.filter(browser=self._browser, is_page=False).exclude(sealed="").delete()
        self._row.update(sealed=self._cipher.encrypt(json.dumps(answer).encode()).decode(), is_page=is_page)

    def forget(self) -> None:
        self._row.delete()


def forget_old_receipts() -> None:
    """A receipt is of no use once its session has ended."""
    old = Receipt.objects.filter(created_at__lt=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE))
    if old.exists():
        old.delete()
