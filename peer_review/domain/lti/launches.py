"""What a verified launch does: it finds or makes the course, the person and the link."""

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import Launch
from peer_review.db.locks import lock_course
from peer_review.domain.courses.editing import create_course
from peer_review.domain.lti import identity, passback, roster
from peer_review.domain.lti.links import note_link
from peer_review.domain.people.members import find_people, update_person
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Rater, Role
from peer_review.models.lti import LtiContext, LtiLink, LtiPlatform, origin


def accept_launch(platform: LtiPlatform, launch: Launch) -> tuple[Rater, LtiLink | None]:
    member = launch.member
    if not launch.context_id or not member.subject:
        raise Refused(_("Open this tool from inside a course, while signed in to the LMS."))
    if member.role is None:
        _shut_out(platform, launch)
        raise Refused(_("Only a course's instructors, assistants and students can open this tool."))
    with transaction.atomic():
        context = _context(platform, launch)
        course = context.course
        lock_course(course.pk)
        known = find_people(course, [member.subject], platform.source)
        key = identity.admit(context, [member])[member.subject]
        joined = bool(known) and identity.join_imported(course, [key])
        person = course.raters.get(pk=find_people(course, [member.subject], platform.source)[member.subject])
        returned = (person.role, person.active) != (member.role, True)
        if returned:
            update_person(person, by=SYSTEM, role=member.role, active=True)
        if joined or returned or not known:
            passback.catch_up(course, person)
        roster.sync_if_stale(context, by_staff=member.role != Role.STUDENT)
        return person, note_link(context, launch) if launch.link_id and not launch.deep_linking else None


def _shut_out(platform: LtiPlatform, launch: Launch) -> None:
    """Roles follow the latest launch, even when it brings none."""
    if context := platform.contexts.filter(external_id=launch.context_id).first():
        keys = find_people(context.course, [launch.member.subject], platform.source)
        for person in Rater.objects.filter(pk__in=keys.values(), active=True):
            update_person(person, by=SYSTEM, active=False)


def _context(platform: LtiPlatform, launch: Launch) -> LtiContext:
    known = platform.contexts.select_related("course").filter(external_id=launch.context_id)
    context = known.first()
    if context is None:
        # A class that launches all at once must get one course.
        list(
            LtiPlatform.objects.filter(issuer=platform.issuer).select_for_update(no_key=True).order_by("pk").only("pk")
        )
        context = known.first() or _add_context(platform, launch)
    # Open edX leaves the services out of a deep linking launch.
    services = {"columns_url": launch.columns_url, "scopes": launch.scopes, "roster_url": launch.roster_url}
    changed = {name: value for name, value in services.items() if value and value != getattr(context, name)}
    for name, value in changed.items():
        setattr(context, name, value)
    context.save(update_fields=list(changed))
    return context


def _add_context(platform: LtiPlatform, launch: Launch) -> LtiContext:
    """Registrations share a course only if one site holds their keys: any Canvas may use Canvas's issuer."""
    others = LtiContext.objects.filter(platform__issuer=platform.issuer, external_id=launch.context_id)
    for other in others.select_related("platform", "course"):
        if origin(other.platform.keys_url) == origin(platform.keys_url):
            return platform.contexts.create(course=other.course, external_id=launch.context_id)
    return platform.contexts.create(course=create_course(launch.context_title), external_id=launch.context_id)


def landing(person: Rater, link: LtiLink) -> str:
    course, assignment = person.course, link.assignment
    if assignment is None:
        if link.column_url and person.role == Role.INSTRUCTOR:
            return reverse("peer_review:lti_link", args=[course.slug, link.pk])
        return course.get_absolute_url()
    if person.role != Role.STUDENT:
        return assignment.get_absolute_url()
    # Until there is a grade, whatever the student has to do is on their home page.
    graded = person.grades.shown().values_list("assignment", flat=True)
    if not assignment.is_open or assignment.pk in graded:
        return reverse("peer_review:my_grade", args=[course.slug, assignment.pk])
    return course.get_absolute_url()
