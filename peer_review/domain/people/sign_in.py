"""Links that open one course as one person."""

from datetime import timedelta
from typing import Any

import polars as pl
from django.core import signing
from django.urls import reverse

from peer_review.conf import options
from peer_review.domain import audit
from peer_review.models import Actor, Course, Rater, Role
from peer_review.permissions import pass_for

SALT = "peer_review.sign_in"


def sign_in_path(person: Rater, *, mailed: bool = False) -> str:
    return reverse("peer_review:enter", args=[signing.dumps(pass_for(person, mailed=mailed), salt=SALT)])


def sign_in_links(course: Course, site: str, *, by: Actor) -> pl.DataFrame:
    students = course.raters.filter(role=Role.STUDENT, active=True).order_by("sort_name", "pk")
    rows = [(each.external_id, each.name, each.email, site + sign_in_path(each)) for each in students.iterator()]
    audit.record("give_sign_in_links", course, by, count=len(rows))
    return pl.DataFrame(rows, dict.fromkeys(("id", "name", "email", "link"), pl.String), orient="row")


def pass_in(token: str) -> list[Any] | None:
    try:
        return list(signing.loads(token, salt=SALT, max_age=timedelta(days=options().SIGN_IN_LINK_DAYS)))
    except signing.BadSignature:
        return None
