"""Issuing, checking and revoking API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from peer_review.domain import audit
from peer_review.models import Actor, Course
from peer_review.models.api_tokens import ApiToken, Owner

PREFIX = "cgt_"
# Noting every use would make each read a write, and SQLite has one writer.
USE_NOTED_EVERY = timedelta(hours=1)


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a quick hash is as safe as a slow one.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(owner: Owner, name: str, *, by: Actor, read_only: bool = False) -> str:
    """Return the token. It cannot be read again."""
    secret = PREFIX + secrets.token_hex(32)
    token = owner.api_tokens.create(name=name, digest=_digest(secret), ending=secret[-4:], read_only=read_only)
    record("create_token", owner, by, token=token.pk)
    return secret


def find_token(secret: str) -> ApiToken | None:
    live = ApiToken.objects.filter(digest=_digest(secret), revoked_at=None)
    token, now = live.select_related("course", "platform").first(), timezone.now()
    if token and (token.used_at is None or token.used_at + USE_NOTED_EVERY < now):
        live.update(used_at=now)
    return token


def revoke_token(token: ApiToken, *, by: Actor) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record("revoke_token", token.owner, by, token=token.pk)


def record(action: str, owner: Owner, by: Actor, **details: int) -> None:
    """The audit log belongs to courses, so a platform's own changes have no entry."""
    if isinstance(owner, Course):
        audit.record(action, owner, by, "", **details)
