"""Mailing people their way into a course."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.db.bulk import read_frame
from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.mail.outbox import queue, queue_rows, with_address
from peer_review.domain.mail.sending import can_send_mail
from peer_review.domain.people.members import enrol_students, find_people
from peer_review.domain.people.places import claimed_address, unconfirmed
from peer_review.errors import Refused
from peer_review.models import Actor, Course, Rater, Role
from peer_review.models.mail import Notice
from peer_review.permissions import address_mark

State = Notice.State


def _this_hour() -> str:
    """As a cause, it sends one mail however often a button is pressed."""
    return f"{timezone.now():%Y%m%d%H}"


def _invitations() -> QuerySet[Notice]:
    """Those that are on their way or went to the address that the person has now."""
    current = Q(address="") | Q(address=F("rater__email"))
    return Notice.objects.filter(current, kind=Notice.Kind.INVITATION, state__in=[State.WAITING, State.TAKEN])


def not_yet_invited(course: Course) -> QuerySet[Rater]:
    invited = _invitations().filter(rater=OuterRef("pk"))
    return with_address(course.raters.filter(~Exists(invited), role=Role.STUDENT, user=None))


@dataclass(frozen=True)
class Invited:
    """How many get a mail now, and how many got this same link within the hour.

    Those `to_confirm` came by the join link with an address that was invited, and are asked to confirm it instead.
    """

    on_their_way: int
    already: int
    to_confirm: tuple[Rater, ...] = ()


@transaction.atomic
def invite(course: Course, people: QuerySet[Rater], *, by: Actor) -> Invited:
    """Mail each of them who has an address their own sign-in link."""
    if not can_send_mail():
        raise Refused(_("This site sends no email. Give out the join link or sign-in links instead."))
    lock_course(course.pk)
    people = with_address(people)
    theirs = Notice.objects.filter(rater__in=people, kind=Notice.Kind.INVITATION)
    theirs.exclude(pk__in=_invitations().filter(course=course)).delete()
    # A replaced link is news even within the hour.
    key = pl.format("invitation:{}:{}", pl.lit(_this_hour()), "version")
    rows = read_frame(people, rater_id=("pk", pl.Int64), version=("pass_version", pl.Int64)).select("rater_id", key=key)
    sent = read_frame(theirs.filter(state=State.TAKEN), rater_id=("rater_id", pl.Int64), key=("key", pl.String))
    new = rows.join(sent, on=rows.columns, how="anti")
    queue_rows(course.pk, new, Notice.Kind.INVITATION, None)
    audit.record("invite", course, by, count=new.height)
    return Invited(new.height, rows.height - new.height)


@transaction.atomic
def invite_addresses(course: Course, names: Mapping[str, str], *, by: Actor) -> Invited:
    """Enrol as students those who are new, and invite them all. `names` is by address, and renames nobody."""
    lock_course(course.pk)
    known = find_people(course, names)
    claims = ((each, claimed_address(each)) for each in unconfirmed(course.pk).select_related("user"))
    joined = {each: address for each, address in claims if address in names and address not in known}
    for person in joined:
        request_confirmation(person)
    named = set(course.raters.filter(pk__in=known.values()).exclude(name="").values_list("pk", flat=True))
    claimed = set(joined.values())
    rows = [
        (address, "" if known.get(address) in named else name)
        for address, name in names.items()
        if address not in claimed
    ]
    roster = pl.DataFrame(rows, {"email": pl.String, "name": pl.String}, orient="row")
    enrol_students(course, roster, by=by)
    invited = invite(course, course.raters.filter(pk__in=find_people(course, roster["email"]).values()), by=by)
    return replace(invited, to_confirm=tuple(joined))


def request_confirmation(person: Rater) -> bool:
    """Mail a link to the address of someone who came by the join link, if there is any to confirm."""
    if wanted := can_send_mail() and bool(claimed_address(person)):
        queue(person.course_id, Rater.objects.filter(pk=person.pk), Notice.Kind.CONFIRMATION, _this_hour())
    return wanted


def resend_links(address: str) -> None:
    """For someone without an account who is listed under this address, whether or not they were ever invited."""
    address = address.lower()
    people = with_address(Rater.objects.filter(email=address, user=None))
    for person in people:
        cause = f"{_this_hour()}:{person.pass_version}:{address_mark(address)}"
        queue(person.course_id, people.filter(pk=person.pk), Notice.Kind.LOST_LINK, cause)
