"""Moodle's roles, which neither a launch nor its roster tells alone.

| In Moodle                         | Launch     | Roster     |
| Teacher                           | Instructor | Instructor |
| Non-editing teacher               | Instructor | Learner    |
| Teacher who switched to "Student" | Learner    | Instructor |

Only a teacher who can edit the course reaches the content picker.
"""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from peer_review.domain.lti.identity import has_subject
from peer_review.domain.people.members import update_person
from peer_review.errors import Refused
from peer_review.models import SYSTEM, Rater, Role
from peer_review.models.lti import LtiContext


def role_at_launch(context: LtiContext, person: Rater | None, launched: Role, *, in_picker: bool) -> Role:
    """Call it outside a transaction, since a refusal may also shut them out."""
    listed = context.listings.filter(rater=person).values_list("role", flat=True).first() if person else None
    if launched == Role.INSTRUCTOR:
        if listed:
            return Role.ASSISTANT if listed == Role.STUDENT else launched
        if in_picker or (person and person.role == Role.INSTRUCTOR):
            return launched
        # Until the roster tells, they get the lesser role, unless the course would have nobody to set it up.
        is_led = context.course.raters.filter(has_subject(), role=Role.INSTRUCTOR, active=True).exists()
        return Role.ASSISTANT if is_led else launched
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
