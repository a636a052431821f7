"""Tying accounts to places in a course.

Nothing that a visitor types leads to an existing place, or is stored where a roster or a ratings file could match
it. An address counts once a link sent to it was opened, and a place is claimed only with its own sign-in link.
"""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.people.members import end_sign_ins, find_people, merge_people, update_person
from peer_review.errors import Refused
from peer_review.models import Actor, Course, Rater, Role
from peer_review.models.courses import JoinLink
from peer_review.signals import account_unlinked, person_changed

JOINED = "joined-"
MAX_JOINS_AN_HOUR = 5000
CONFIRM_WITHIN = timedelta(days=14)


def _random_code(length: int) -> str:
    return get_random_string(length, "abcdefghjkmnpqrstuvwxyz23456789")


@transaction.atomic
def set_join_link(course: Course, *, active: bool, by: Actor) -> None:
    """Make a new link, or none. Either way the earlier one ends, and those who joined by it stay."""
    lock_course(course.pk)
    JoinLink.objects.filter(course=course).delete()
    if active:
        JoinLink.objects.create(course=course, code=_random_code(20))
    audit.record("make_join_link" if active else "end_join_link", course, by)


def course_to_join(code: str) -> Course | None:
    if not code.isalnum():
        return None
    # A course that is being deleted has nobody left in it.
    return Course.objects.filter(join_link__code=code, raters__active=True, raters__role=Role.INSTRUCTOR).first()


@transaction.atomic
def join_course(course: Course, account: Any, name: str) -> Rater:
    """Give the account a new student's place, or return the one that it has."""
    lock_course(course.pk)
    if own := course.raters.filter(user=account).first():
        if not own.active:
            raise Refused(_("You were removed from this course. Ask the instructor to let you back in."))
        return own
    lately = course.audit_entries.filter(action="join", created_at__gt=timezone.now() - timedelta(hours=1))
    if lately.count() >= MAX_JOINS_AN_HOUR:
        raise Refused(_("Very many people have joined in the last hour. Try again later."))
    person = course.raters.create(user=account, name=name, external_id=JOINED + _random_code(10), enrolled=True)
    audit.record("join", course, Actor.of(person))
    person_changed.send(Rater, person=person)
    return person


def unconfirmed(course_id: int) -> QuerySet[Rater]:
    """Students who came by the join link, and are known only by what they typed."""
    joined = Rater.objects.filter(course=course_id, user__isnull=False, external_id__startswith=JOINED)
    return joined.filter(email="", active=True, role=Role.STUDENT)


def claimed_address(person: Rater) -> str:
    """Their account's address, while the course has none for them."""
    account = person.user
    if account is None or person.email or not person.external_id.startswith(JOINED):
        return ""
    return (getattr(account, account.get_email_field_name(), "") or "").lower()


def _signer(person: Rater) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"peer_review.confirm:{person.user_id}:{claimed_address(person)}")


def confirmation_path(person: Rater) -> str:
    return reverse("peer_review:confirm_address", args=[person.course.slug, _signer(person).sign(str(person.pk))])


def confirms(person: Rater, token: str) -> bool:
    try:
        return bool(claimed_address(person)) and _signer(person).unsign(token, CONFIRM_WITHIN) == str(person.pk)
    except signing.BadSignature:
        return False


@transaction.atomic
def confirm_address(person: Rater) -> None:
    """They have shown that the address is theirs, so a student's place that is listed under it is theirs too."""
    course, address = person.course, claimed_address(person)
    lock_course(course.pk)
    # A mistyped address can live on as someone's id after it was corrected.
    listed = course.raters.filter(pk__in=find_people(course, [address]).values(), email__in=["", address]).first()
    if listed is None:
        update_person(person, by=Actor.of(person), email=address)
    elif listed.role == Role.STUDENT and listed.active:
        attach_account(listed, person.user)
        update_person(listed, by=Actor.of(listed), email=listed.email or address)
    else:
        raise Refused(_("This address belongs to another place in the course. Ask your instructor."))


@transaction.atomic
def attach_account(person: Rater, account: Any) -> None:
    """The caller knows that whoever is signed in to `account` holds this person's own link."""
    lock_course(person.course_id)
    person.refresh_from_db()
    if person.user_id == account.pk:
        return
    if person.user_id:
        raise Refused(_("This place in the course belongs to another account. Your instructor can free it."))
    if own := person.course.raters.filter(user=account).first():
        students = own.role == person.role == Role.STUDENT
        if not (students and own.active and own.external_id.startswith(JOINED)):
            raise Refused(_("Your account already has another place in this course."))
        merge_people(person, own)
    update_person(person, by=Actor.of(person), user=account, enrolled=True)


@transaction.atomic
def detach_account(person: Rater, *, by: Actor) -> None:
    """For a place that the wrong account took, or an account that is lost. Its earlier links end too."""
    if account := person.user:
        if by == Actor.of(person):
            raise Refused(_("That would lock you out of your own course."))
        update_person(person, by=by, user=None)
        end_sign_ins(person, by=by)
        account_unlinked.send(Rater, account=account)
