"""Tying places in the platform to assignments and courses here."""

import time
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import Launch, address
from peer_review.clients.lti.messages import Link, deep_link_answer
from peer_review.db.locks import lock_course
from peer_review.domain import audit
from peer_review.domain.lti import columns, passback, questions, roster
from peer_review.domain.lti.keys import signing_key
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course, Rater, Role
from peer_review.models.lti import LtiContext, LtiLink, LtiPassback, LtiPlatform, Question

CHOICE_SALT, CODE_SALT = "peer_review.lti.choice", "peer_review.lti.code"
LIFETIME = timedelta(hours=1)


def note_link(context: LtiContext, launch: Launch) -> LtiLink:
    """A link in a copied course still names the old course's assignment, and so starts without one."""
    link, _created = context.links.get_or_create(external_id=launch.link_id)
    assignment = link.assignment
    named = launch.assignment_key
    # What an instructor chose here stands until the link is set to something else in the platform.
    if named and named != link.named_key and (picked := context.course.assignments.filter(pk=named).first()):
        assignment = picked
        # The picker has said that its grades will be sent, unless its reviews were pulled.
        LtiPassback.objects.filter(assignment=picked).exclude(question=Question.PULLED).update(question="")
    title, column_url = launch.link_title, launch.column_url or link.column_url
    if (link.title, link.column_url, link.named_key) != (title, column_url, named):
        link.title, link.column_url, link.named_key = title, column_url, named
        _tie(link, assignment)
    return link


@transaction.atomic
def point_link(link: LtiLink, assignment: Assignment) -> None:
    """An instructor who gives an assignment the link's column is asking for its grades there."""
    if link.column_url:
        LtiPassback.objects.filter(assignment=assignment).update(question="")
    _tie(link, assignment)


@transaction.atomic
def _tie(link: LtiLink, assignment: Assignment | None) -> None:
    link.assignment = assignment
    link.save()
    if assignment:
        if link.column_url:
            columns.attach(link.context, assignment, link.column_url)
        passback.request(assignment)


@dataclass(frozen=True)
class Choice:
    """A deep linking request. It travels signed in the form, so that it works where a frame can keep no cookie."""

    platform: int
    person: int
    deployment_id: str
    return_url: str
    data: Any
    expires: float


def start_choice(platform: LtiPlatform, person: Rater, launch: Launch) -> str:
    return_url = address(launch.deep_linking.get("deep_link_return_url"))
    if person.role != Role.INSTRUCTOR:
        raise Refused(_("Only an instructor can add an assignment."))
    if not return_url:
        raise Refused(_("The LMS left something out of this launch: %(what)s") % {"what": "deep_link_return_url"})
    data, expires = launch.deep_linking.get("data"), time.time() + LIFETIME.total_seconds()
    choice = Choice(platform.pk, person.pk, launch.deployment_id, return_url, data, expires)
    return signing.dumps(asdict(choice), salt=CHOICE_SALT)


def read_choice(ticket: str) -> tuple[Choice, LtiPlatform]:
    """However old, so that its platform can still show why it is refused. `chooser` says whether it holds."""
    try:
        choice = Choice(**signing.loads(ticket, salt=CHOICE_SALT))
        return choice, LtiPlatform.objects.get(pk=choice.platform, active=True)
    except (signing.BadSignature, LtiPlatform.DoesNotExist):
        raise Refused(_("This page has expired.")) from None


def chooser(choice: Choice) -> Rater:
    person = Rater.objects.filter(pk=choice.person, role=Role.INSTRUCTOR, active=True).first()
    if person is None or time.time() > choice.expires:
        raise Refused(_("This page has expired."))
    return person


def answer_choice(choice: Choice, platform: LtiPlatform, assignment: Assignment, launch_url: str, kind: str) -> str:
    """`kind` is what a new assignment is to become when an instructor first opens it."""
    setting, item = LtiPassback.of(assignment), columns.activity_item(assignment, platform)
    graded = assignment.lti_columns.exists() or not (setting.paused or setting.question == Question.PULLED)
    custom = {"assignment": str(assignment.pk)} | ({"kind": kind} if kind else {})
    link = Link(launch_url, item["label"], custom, item if graded and not assignment.feedback_only else None)
    return deep_link_answer(platform, signing_key(), choice.deployment_id, choice.data, link)


def connection_code(course: Course) -> str:
    return signing.dumps(course.pk, salt=CODE_SALT)


@transaction.atomic
def move_connection(course: Course, code: str, *, by: Actor) -> Course:
    """Have launches open the course whose code this is, in place of the empty one that the first launch made."""
    try:
        target = Course.objects.get(pk=signing.loads(code.strip(), salt=CODE_SALT, max_age=LIFETIME))
    except (signing.BadSignature, Course.DoesNotExist):
        raise Refused(_("That code is wrong, or more than an hour old.")) from None
    for key in sorted((course.pk, target.pk)):
        lock_course(key)
    if course.assignments.exists() or not course.lti_contexts.exists() or target.lti_contexts.exists():
        raise Refused(_("Only a course without assignments can be replaced, and only by one that has no LMS yet."))
    course.lti_contexts.update(course=target)
    # First, since a roster job that still waits for the old course would stand in for the new one's, and go with it.
    course.delete()
    for context in target.lti_contexts.all():
        context.listings.all().delete()
        roster.request_sync(context)
    questions.ask_about_earlier(target.pk)
    audit.record("connect_lms", target, by)
    return target
