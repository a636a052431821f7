"""Erasing a person. It follows the models' relations, so a feature's new table is cleared without being listed here."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from django.db import models, transaction
from django.db.models import ForeignObjectRel, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from peer_review.db.locks import lock_everything
from peer_review.domain import audit
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.people.members import update_person
from peer_review.domain.people.names import name_work
from peer_review.domain.ratings.erased import remember_person, remember_work
from peer_review.models import (
    Actor,
    AuditEntry,
    Authorship,
    Comment,
    Grade,
    Override,
    Rater,
    Rating,
    Result,
    Review,
    Role,
    StudentGrade,
    Submission,
)
from peer_review.models.appeals import Appeal
from peer_review.models.base import new_erased_id, relations_to
from peer_review.models.errands import UNDER_WAY
from peer_review.models.flags import Report
from peer_review.models.import_history import ReplacedComment, ReplacedScore
from peer_review.models.privacy import ErasedId
from peer_review.models.reviewing import Draft, TeamMember
from peer_review.models.teams import TeamNote, TeamRating
from peer_review.signals import account_unlinked

# Numbers under our own keys. Runs rest on them, so they stay when a person is erased.
NUMBERS: Collection[type[models.Model]] = (
    Review,
    Rating,
    ReplacedScore,
    TeamRating,
    Result,
    Grade,
    Override,
    AuditEntry,
    ErasedId,
)
SHORT_ID = 5


def _pointing_at(rows: QuerySet[Any]) -> Iterator[tuple[ForeignObjectRel, QuerySet[Any]]]:
    keys = list(rows.values_list("pk", flat=True))
    for relation in relations_to(rows.model):
        yield relation, relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": keys})


def _clear_below(rows: QuerySet[Any], but: Collection[type[models.Model]] = ()) -> None:
    for relation, found in _pointing_at(rows):
        if found.model in (*NUMBERS, *but):
            continue
        if relation.on_delete is models.SET_NULL:
            found.update(**{relation.field.name: None})
        else:
            found.delete()


@transaction.atomic
def erase_person(person: Rater, *, by: Actor) -> None:
    """Remove the person's identity, words and work. Their scores stay under a bare key, so no grade ever moves.

    A team's work stays with the rest of the team.
    """
    lock_everything(person.course_id)
    account = person.user
    # Leaving first hands on their unfinished reviews, and is refused to a course's last instructor.
    update_person(person, by=by, active=False, role=Role.STUDENT)

    shared = Authorship.objects.filter(submission__authors=person).exclude(rater=person).values("submission")
    work = Submission.objects.filter(pk__in=list(person.submissions.values_list("pk", flat=True)))
    alone = Submission.objects.filter(pk__in=list(work.exclude(pk__in=shared).values_list("pk", flat=True)))
    remember_person(person)
    known_as = [person.external_id, person.email, person.name, *person.outside_ids.values_list("value", flat=True)]
    for submission in work:
        if submission in alone or any(_names(submission.external_id, text) for text in known_as if text):
            remember_work(person.course, submission)
            work.filter(pk=submission.pk).update(external_id=new_erased_id())
    alone.update(text="", link="")
    # Reasons and comments are free text, and may name the person whom they are about.
    own_words = Q(actor_kind="person", actor_key=person.pk, submission__in=work)
    about_them = Q(submission__in=alone) | Q(details__person=person.pk)
    AuditEntry._base_manager.filter(about_them | own_words, course=person.course_id).update(reason="")
    Comment.objects.filter(review__submission__in=alone).delete()
    # A reviewer's draft can quote the work.
    Draft.objects.filter(review__submission__in=alone).delete()
    ReplacedComment.objects.filter(review__submission__in=alone).delete()
    _leave_teams_unnamed(person, [text for text in known_as if text])
    # A file that waits to be imported or downloaded may list them.
    person.course.uploads.all().delete()
    person.course.pulls.all().delete()
    person.course.exports.all().delete()
    person.course.long_actions.exclude(state__in=UNDER_WAY).delete()
    graded_in = [own.assignment for own in person.grades.select_related("assignment").order_by("assignment")]
    # Someone who was taken off this work may still see its grade.
    _clear_below(alone, but=(StudentGrade,))
    _clear_below(person.reviews.all())
    _leave_requests_to_the_team(person, work.exclude(pk__in=alone))
    _clear_below(Rater.objects.filter(pk=person.pk), but=(Appeal, Report))
    for assignment in graded_in:
        refresh_pending(assignment, [person.pk])

    person.external_id, person.name, person.email, person.section = new_erased_id(), "", "", ""
    person.user, person.enrolled, person.team = None, False, ""
    person.save()
    name_work(work.values_list("pk", flat=True))
    audit.record("erase_person", person.course, by, person=person.pk)
    if account:
        account_unlinked.send(Rater, account=account)


def _leave_teams_unnamed(person: Rater, known_as: list[str]) -> None:
    """Team-mates' notes to staff are about the person, and a team may be called after them."""
    TeamNote.objects.filter(submission__team_ratings__teammate=person).delete()
    for place in person.team_places.exclude(team_name=""):
        if any(_names(place.team_name, text) for text in (*known_as, *person.name.split())):
            team = TeamMember.objects.filter(assignment=place.assignment_id, team=place.team)
            team.update(team_name="", sort_name="")
            theirs = Submission.objects.filter(assignment=place.assignment_id, authors__in=team.values("student"))
            name_work(theirs.values_list("pk", flat=True))


def _leave_requests_to_the_team(person: Rater, team_work: QuerySet[Submission]) -> None:
    """An appeal, or a report of a review, was made for the whole team. It stands, without the person's words."""
    with translation.override(person.course.language):
        note = _("The student who wrote this was erased, and their words with them. Ask the rest of the team.")
    for theirs, path in (
        (person.appeals.all(), "submission"),
        (Report.objects.filter(student=person), "review__submission"),
    ):
        theirs.exclude(**{f"{path}__in": team_work}).delete()
        theirs.update(text=note)


def _names(id_: str, text: str) -> bool:
    """A short id can be part of another by chance, as "7" is of "team-17", so it counts only as a whole word."""
    pattern = re.escape(text) if len(text) > SHORT_ID else rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
    return bool(re.search(pattern, id_, re.IGNORECASE))
