"""Moodle's roles, which neither a launch nor its roster tells alone.

| In Moodle                         | Launch     | Roster     |
| Teacher                           | Instructor | Instructor |
| Non-editing teacher               | Instructor | Learner    |
| Teacher who switched to "Student" | Learner    | Instructor |

Only a teacher who can edit the course reaches the content picker.
"""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from peer_review.clients.lti.claims import Launch
from peer_review.clients.lti.services import services
from peer_review.clients.lti.transport import ServiceError
from peer_review.domain.lti.identity import has_subject
from peer_review.domain.lti.keys import signing_key
from peer_review.domain.people.members import update_person
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Rater, Role
from peer_review.models.lti import LtiContext, LtiListing, LtiPlatform


def role_at_launch(platform: LtiPlatform, launch: Launch, launched: Role, person: Rater | None) -> Role:
    """Call it outside a transaction, since it may ask Moodle, and a refusal may also shut them out."""
    contexts = platform.contexts.filter(external_id=launch.context_id)
    listed = LtiListing.objects.filter(context__in=contexts, rater=person).values_list("role", flat=True).first()
    if launched == Role.INSTRUCTOR:
        if listed:
            return Role.ASSISTANT if listed == Role.STUDENT else launched
        if launch.deep_linking or (person and person.role == Role.INSTRUCTOR):
            return launched
        if launch.roster_url:
            return launched if _teaches(platform, launch) else Role.ASSISTANT
        # Nothing will ever tell, so they get the lesser role, unless the course would have nobody to set it up.
        leaders = Rater.objects.filter(has_subject(), course__lti_contexts__in=contexts, role=Role.INSTRUCTOR)
        return Role.ASSISTANT if leaders.filter(active=True).exists() else launched
    if person is None or launched != Role.STUDENT or Role.STUDENT in (person.role, listed):
        return launched
    if not listed and person.active:
        # Without a roster's word, they may really have stopped teaching here.
        update_person(person, by=SYSTEM, active=False)
    raise Refused(
        _(
            "Moodle sent you as a student, but here you are on the staff. If you switched your role, return to your "
            "normal one. If you have become a student, try again in a minute, or ask an instructor to change your role."
        )
    )


def _teaches(platform: LtiPlatform, launch: Launch) -> bool:
    try:
        with services(platform, signing_key()) as moodle:
            return launch.member.subject in moodle.teachers(launch.roster_url)
    except ServiceError:
        # The next launch asks again, and so does the worker that reads the whole roster.
        return False


def follow_roster(context: LtiContext, before: Mapping[int, str], now: Mapping[int, str]) -> None:
    """Each mapping gives the listed role by Rater key."""
    people = context.course.raters
    for person in people.filter(role=Role.INSTRUCTOR):
        if now.get(person.pk) == Role.STUDENT:
            # A former teacher's next launch says whether they still assist.
            demoted = before.get(person.pk) == Role.INSTRUCTOR
            update_person(person, by=SYSTEM, role=Role.STUDENT if demoted else Role.ASSISTANT)
    newly = [key for key, role in now.items() if role == Role.INSTRUCTOR != before.get(key)]
    for person in people.filter(pk__in=newly).exclude(role=Role.INSTRUCTOR):
        update_person(person, by=SYSTEM, role=Role.INSTRUCTOR)
