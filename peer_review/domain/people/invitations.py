"""Mailing people their way into a course."""

from collections.abc import Sequence

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.domain import audit
from peer_review.domain.mail.outbox import queue, with_address
from peer_review.domain.mail.sending import can_send_mail
from peer_review.domain.people.members import enrol_students, find_people
from peer_review.domain.people.places import claimed_address
from peer_review.errors import Refused
from peer_review.models import Actor, Course, Rater, Role
from peer_review.models.mail import Notice


def _this_hour() -> str:
    """As a cause, it sends one mail however often a button is pressed."""
    return f"{timezone.now():%Y%m%d%H}"


def not_yet_invited(course: Course) -> QuerySet[Rater]:
    invited = Notice.objects.filter(rater=OuterRef("pk"), kind=Notice.Kind.INVITATION).exclude(
        state__in=[Notice.State.FAILED, Notice.State.NEEDLESS]
    )
    return with_address(course.raters.filter(~Exists(invited), role=Role.STUDENT, user=None))


@transaction.atomic
def invite(course: Course, people: QuerySet[Rater], *, by: Actor) -> int:
    """Mail each of them their own sign-in link, and return how many have an address for it."""
    if not can_send_mail():
        raise Refused(_("This site sends no mail. Give out the join link or sign-in links instead."))
    people = with_address(people)
    count = people.count()
    Notice.objects.filter(rater__in=people, kind=Notice.Kind.INVITATION, state=Notice.State.FAILED).delete()
    entry = audit.record("invite", course, by, count=count)
    # A replaced link is news even within the hour.
    replaced = course.audit_entries.filter(action="end_sign_ins", pk__lt=entry.pk).values_list("pk", flat=True).last()
    queue(course.pk, people, Notice.Kind.INVITATION, f"{_this_hour()}:{replaced or 0}")
    return count


@transaction.atomic
def invite_addresses(course: Course, addresses: Sequence[str], *, by: Actor) -> int:
    """Enrol as students those who are new, and invite them all."""
    enrol_students(course, pl.DataFrame({"email": addresses}, {"email": pl.String}), by=by)
    return invite(course, course.raters.filter(pk__in=find_people(course, addresses).values()), by=by)


def request_confirmation(person: Rater) -> bool:
    """Mail a link to the address of someone who came by the join link, if there is any to confirm."""
    if wanted := can_send_mail() and bool(claimed_address(person)):
        queue(person.course_id, Rater.objects.filter(pk=person.pk), Notice.Kind.CONFIRMATION, _this_hour())
    return wanted


def resend_links(address: str) -> None:
    """For someone without an account who has lost their invitation."""
    invited = Notice.objects.filter(rater=OuterRef("pk"), kind=Notice.Kind.INVITATION)
    people = with_address(Rater.objects.filter(Exists(invited), email=address.lower(), user=None))
    for course_id in people.values_list("course", flat=True).distinct():
        queue(course_id, people.filter(course=course_id), Notice.Kind.INVITATION, f"{_this_hour()}:lost")
