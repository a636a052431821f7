"""What a verified launch does: it finds or makes the course, the person and the link."""

from dataclasses import replace

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import Launch
from peer_review.db.locks import lock_course
from peer_review.domain.assignments.kinds import starting_address
from peer_review.domain.courses.editing import create_course
from peer_review.domain.lti import identity, passback, questions, roles, roster
from peer_review.domain.lti.links import note_link
from peer_review.domain.people.members import find_people, update_person
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Rater, Role
from peer_review.models.lti import LtiContext, LtiLink, LtiPlatform, origin
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED


def accept_launch(platform: LtiPlatform, launch: Launch) -> tuple[Rater, LtiLink | None]:
    member = launch.member
    if not launch.context_id or not member.subject:
        raise Refused(_("Open this tool from inside a course, while signed in to the LMS."))
    if member.role is None:
        _shut_out(platform, launch)
        if launch.is_preview:
            raise Refused(
                _(
                    "The LMS's preview student cannot open this tool, since it would score real students' work. "
                    "To see a peer review as students do, open it as yourself and use its preview."
                )
            )
        raise Refused(_("Only a course's instructors, assistants and students can open this tool."))
    if platform.is_moodle:
        member = replace(member, role=_moodle_role(platform, launch, member.role))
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
        if platform.is_moodle and member.role != Role.STUDENT and not known:
            # Only the roster tells a teacher from a non-editing one.
            roster.request_sync(context)
        roster.sync_if_stale(context, by_staff=member.role != Role.STUDENT)
        return person, note_link(context, launch) if launch.link_id and not launch.deep_linking else None


def _known(platform: LtiPlatform, launch: Launch) -> tuple[LtiContext | None, Rater | None]:
    context = platform.contexts.filter(external_id=launch.context_id).first()
    keys = find_people(context.course, [launch.member.subject], platform.source) if context else {}
    return context, Rater.objects.get(pk=keys[launch.member.subject]) if keys else None


def _shut_out(platform: LtiPlatform, launch: Launch) -> None:
    """Roles follow the latest launch, even when it brings none."""
    if (person := _known(platform, launch)[1]) and person.active:
        update_person(person, by=SYSTEM, active=False)


def _moodle_role(platform: LtiPlatform, launch: Launch, launched: Role) -> Role:
    context, person = _known(platform, launch)
    try:
        return roles.role_at_launch(platform, launch, launched, person)
    except Refused:
        if context:
            roster.request_sync(context)
        raise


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
    if "columns_url" in changed and not context.course.lti_contexts.exclude(columns_url="").exists():
        questions.ask_about_earlier(context.course_id)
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


def landing(person: Rater, link: LtiLink, kind: str) -> str:
    course, assignment = person.course, link.assignment
    if assignment is None:
        if link.column_url and person.role == Role.INSTRUCTOR:
            return reverse("peer_review:lti_link", args=[course.slug, link.pk])
        return course.get_absolute_url()
    if person.role != Role.STUDENT:
        return starting_address(assignment, kind if person.role == Role.INSTRUCTOR else "")
    if Plan.objects.filter(assignment=assignment, kind=SELF_PACED).exists():
        # It says where they stand, and after a grade whether they can try again.
        return reverse("peer_review:my_assignment", args=[course.slug, assignment.pk])
    # Until there is a grade, whatever the student has to do is on their home page.
    graded = person.grades.shown().values_list("assignment", flat=True)
    if not assignment.is_open or assignment.pk in graded:
        return reverse("peer_review:my_grade", args=[course.slug, assignment.pk])
    return course.get_absolute_url()
