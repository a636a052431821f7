"""Links that open one course as one person."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from peer_review.conf import options
from peer_review.models import Rater

SALT = "peer_review.sign_in"


def sign_in_path(person: Rater) -> str:
    return reverse("peer_review:enter", args=[signing.dumps([person.pk, person.pass_version], salt=SALT)])


def person_for(token: str) -> Rater | None:
    try:
        key, version = signing.loads(token, salt=SALT, max_age=timedelta(days=options().SIGN_IN_LINK_DAYS))
    except signing.BadSignature:
        return None
    return Rater.objects.select_related("course").filter(pk=key, pass_version=version, active=True).first()
