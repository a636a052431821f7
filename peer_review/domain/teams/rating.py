"""Team-mates rate each other's part in their work, and the instructor says how much that counts."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.grade_rules import LARGEST_TEAM
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.release import settle
from peer_review.domain.validation import change
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Grade, Rater, Submission
from peer_review.models.teams import Contribution, TeamNote, TeamRating, TeamRule


@transaction.atomic
def set_team_rule(assignment: Assignment, *, by: Actor, **values: Any) -> None:
    """A released grade changes only at the next release."""
    lock_assignment(assignment)
    if changed := change(TeamRule.of(assignment), values):
        audit.record("set_team_rule", assignment, by, fields=changed)
        settle(assignment)


def members_of(work: Submission) -> QuerySet[Rater]:
    return work.authors.filter(active=True).order_by("sort_name", "pk")


def why_not_rating(rule: TeamRule, work: Submission | None) -> str:
    """Why the authors of this work cannot rate each other now. Empty if they can."""
    assignment = rule.assignment
    if not rule.rates_teammates:
        return _("Team-mates do not rate each other in this assignment.")
    if not assignment.is_open or (assignment.closes_at and assignment.closes_at <= timezone.now()):
        return _("This assignment has closed.")
    if work is None:
        return _("You can rate your team-mates once your team has handed in its work.")
    if not 1 < members_of(work).count() <= LARGEST_TEAM:
        return _("You have no team-mates to rate in this work.")
    # A grade that moved after one late rating would show that rating.
    if Grade.objects.filter(submission=work, released_value__isnull=False).exists():
        return _("Your team's grade has been released, so its ratings can no longer change.")
    return ""


@transaction.atomic
def rate_teammates(work: Submission, student: Rater, scores: Mapping[int, int], note: str = "") -> None:
    """`scores` has every member's key, the student's own among them. They replace what the student gave before."""
    assignment = work.assignment
    lock_assignment(assignment)
    if reason := why_not_rating(TeamRule.of(assignment), work):
        raise Refused(reason)
    members = set(members_of(work).values_list("pk", flat=True))
    if student.pk not in members or scores.keys() != members:
        raise Refused(_("Your team has changed. Rate everyone who is in it now."))
    if not set(scores.values()) <= set(Contribution.values):
        raise InputError(_("Choose one of the answers for each member."))
    earlier = work.team_ratings.filter(rater=student)
    known = {*work.team_ratings.values_list("teammate", flat=True), *members}
    if len(known) > LARGEST_TEAM:
        raise Refused(_("A team has at most %(most)s members.") % {"most": LARGEST_TEAM})
    counted = not earlier.filter(counted=False).exists()
    earlier.delete()
    TeamRating.objects.bulk_create(
        TeamRating(submission=work, rater=student, teammate_id=key, score=score, counted=counted)
        for key, score in scores.items()
    )
    work.team_notes.filter(student=student).delete()
    if note:
        TeamNote.objects.create(submission=work, student=student, text=note)
    settle(assignment, known)


@transaction.atomic
def count_ratings(work: Submission, rater: Rater, counted: bool, *, by: Actor) -> None:
    """Leave out all that one member gave, or count it again. A released grade changes only at the next release."""
    lock_assignment(work.assignment)
    if work.team_ratings.filter(rater=rater).exclude(counted=counted).update(counted=counted):
        audit.record("count_team_ratings", work.assignment, by, person=rater.pk, submission=work.pk, counted=counted)
        settle(work.assignment, [rater.pk])
