"""The mail that lets an account choose a new password. Its link is made as it is sent, so no row holds it."""

import logging
from datetime import datetime

from django.contrib.auth import get_user_model
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from peer_review.conf import options
from peer_review.domain import jobs
from peer_review.domain.mail.sending import GIVE_UP_AFTER, RETRY_AFTER, is_temporary

logger = logging.getLogger(__name__)


def request_reset(account_id: int) -> None:
    language, now = translation.get_language(), timezone.now().isoformat()
    jobs.enqueue(send_reset, None, priority=jobs.URGENT, account_id=account_id, language=language, asked_at=now)


def send_reset(account_id: int, language: str, asked_at: str) -> None:
    account = get_user_model().objects.filter(pk=account_id, is_active=True).first()
    asked = datetime.fromisoformat(asked_at)
    # Someone who has got in since then needs it no longer.
    if account is None or (account.last_login and account.last_login > asked):
        return
    site, key = options().SITE_URL.rstrip("/"), urlsafe_base64_encode(str(account.pk).encode())
    link = site + reverse("password_reset_confirm", args=[key, default_token_generator.make_token(account)])
    with translation.override(language):
        subject = _("Choose a new password")
        news = _(
            "Someone asked to reset your password at %(domain)s. If that was you, open this link. If not, ignore it."
        )
    body = f"{news % {'domain': site.partition('://')[2]}}\n\n{link}\n"
    try:
        EmailMessage(subject, body, to=[account.email], headers={"Auto-Submitted": "auto-generated"}).send()
    except OSError as error:
        logger.warning("The mail server did not take a message: %s", type(error).__name__)
        if is_temporary(error) and timezone.now() - asked < GIVE_UP_AFTER:
            same = {"account_id": account_id, "language": language, "asked_at": asked_at}
            jobs.enqueue(send_reset, None, priority=jobs.URGENT, run_after=timezone.now() + RETRY_AFTER, **same)
