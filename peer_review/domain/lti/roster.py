"""Keeping a course's people in step with the platform's roster, where it offers one."""

from dataclasses import replace
from datetime import timedelta

import polars as pl
from django.db import transaction
from django.utils import timezone

from peer_review.clients.lti.claims import Member
from peer_review.clients.lti.services import services
from peer_review.clients.lti.transport import ServiceError
from peer_review.db.bulk import write_frame
from peer_review.domain import jobs
from peer_review.domain.lti import identity, passback, roles
from peer_review.domain.lti.keys import signing_key
from peer_review.domain.people.members import update_person
from peer_review.models import SYSTEM, Role
from peer_review.models.lti import LtiContext, LtiListing, Problem

STALE_FOR_STAFF, STALE_FOR_STUDENTS = timedelta(hours=1), timedelta(days=1)
# Small enough that launches get their turn at the database between two batches.
BATCH = 5_000


def sync_if_stale(context: LtiContext, *, by_staff: bool) -> None:
    """A student's click alone brings in nobody else: staff must have opened the tool in that course first."""
    asked, fresh_for = context.roster_asked_at, STALE_FOR_STAFF if by_staff else STALE_FOR_STUDENTS
    if (timezone.now() - asked > fresh_for) if asked else by_staff:
        request_sync(context)


def request_sync(context: LtiContext) -> None:
    if context.roster_url:
        context.roster_asked_at = timezone.now()
        context.save(update_fields=["roster_asked_at"])
        jobs.enqueue(sync, context.course_id, context_id=context.pk)


def _fetch(context: LtiContext) -> list[Member]:
    with services(context.platform, signing_key()) as platform:
        members = {member.subject: member for member in platform.members(context.roster_url) if member.role}
        if not members:
            raise ServiceError(Problem.ROSTER)
        # Canvas adds its own user ids only to a link's roster, which may cover just a part of the class.
        link = context.links.order_by("column_url", "pk").first() if context.platform.is_canvas else None
        try:
            for member in platform.members(context.roster_url, rlid=link.external_id) if link else ():
                if known := members.get(member.subject):
                    members[member.subject] = replace(known, ids=known.ids | member.ids)
        except ServiceError:
            # The link may have been deleted. Those ids then come with each student's own launch.
            pass
    return list(members.values())


def sync(context_id: int) -> None:
    stored = LtiContext.objects.filter(pk=context_id, platform__active=True)
    context = stored.select_related("platform", "course").first()
    if context is None:
        return
    course = context.course
    # Read first, so that a student who enrols and launches meanwhile is not taken for one who left.
    expected = set(course.raters.filter(identity.has_subject(), role=Role.STUDENT).values_list("pk", flat=True))
    listed = dict(context.listings.values_list("rater_id", "role"))
    try:
        members = _fetch(context)
    except ServiceError as error:
        stored.update(roster_problem=error.problem)
        return
    keys: dict[str, int] = {}
    for start in range(0, len(members), BATCH):
        keys |= identity.admit(context, members[start : start + BATCH])
    present = {keys[member.subject]: str(member.role) for member in members}
    inactive = set(course.raters.filter(active=False).values_list("pk", flat=True))
    # Staff who were never listed, such as the platform's administrators, have not left.
    departed, returned = {*expected, *listed} - {*present, *inactive}, (present.keys() - listed) & inactive
    for key in departed | returned:
        if person := course.raters.filter(pk=key).first():
            update_person(person, by=SYSTEM, active=key in returned)
    with transaction.atomic():
        if context.platform.is_moodle:
            roles.follow_roster(context, listed, present)
        context.listings.all().delete()
        table = pl.DataFrame({"rater_id": list(present), "role": list(present.values())})
        write_frame(LtiListing, table, context_id=context.pk)
        stored.update(roster_problem="", roster_synced_at=timezone.now())
    identity.join_imported(course)
    passback.catch_up(course)
