"""Links that open one course as one person."""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.urls import reverse

from peer_review.conf import options
from peer_review.models import Rater
from peer_review.permissions import pass_for

SALT = "peer_review.sign_in"


def sign_in_path(person: Rater, *, mailed: bool = False) -> str:
    return reverse("peer_review:enter", args=[signing.dumps(pass_for(person, mailed=mailed), salt=SALT)])


def pass_in(token: str) -> list[Any] | None:
    try:
        return list(signing.loads(token, salt=SALT, max_age=timedelta(days=options().SIGN_IN_LINK_DAYS)))
    except signing.BadSignature:
        return None
