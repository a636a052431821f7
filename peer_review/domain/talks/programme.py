"""Listing the talks, and opening them to the audience."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain.ratings.authors import add_authors, without_submission
from peer_review.domain.reviewing.arrangements import find_students, set_teams
from peer_review.domain.reviewing.progress import FINISHED, peer_reviews
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Rater, Submission
from peer_review.models.base import ID_LENGTH
from peer_review.models.reviewing import Plan
from peer_review.models.talks import Talk

MAX_TALKS = 500


@dataclass(frozen=True)
class Entry:
    """`speakers` are ids, email addresses or names. One who is named alone brings their team."""

    speakers: Sequence[str]
    title: str = ""


def talks_of(assignment: Assignment) -> QuerySet[Talk]:
    talks = Talk.objects.filter(submission__assignment=assignment)
    return talks.select_related("submission").prefetch_related("submission__authors")


def ratings_by_talk(assignment: Assignment) -> dict[int, int]:
    """How many of the audience have rated each, by its submission's key."""
    done = peer_reviews(assignment).filter(state__in=FINISHED)
    return dict(done.values_list("submission").annotate(Count("pk")))


def _lock_until_closed(plan: Plan) -> None:
    lock_assignment(plan.assignment)
    if plan.phase == "closed":
        raise Refused(_("Grading has closed. Reopen it first."))


def _teams(assignment: Assignment) -> dict[int, set[int]]:
    """Each team member's whole team, as keys."""
    teams = defaultdict(set)
    for student, team in assignment.team_members.filter(student__active=True).values_list("student", "team"):
        teams[team].add(student)
    return {student: team for team in teams.values() for student in team}


def unlisted(assignment: Assignment, *, in_teams: bool) -> list[Entry]:
    """A talk for each student who has none, or for each such team: this assignment's, or else the roster's."""
    students, teams = without_submission(assignment).order_by("sort_name", "pk"), _teams(assignment)
    names = dict(assignment.team_members.values_list("student", "team_name"))
    if in_teams:
        on_roster = assignment.course.raters.exclude(team="").order_by().values("pk")
        students = students.filter(pk__in=on_roster.union(assignment.team_members.order_by().values("student")))
    groups = defaultdict(list)
    for key, id_, roster_team in students.values_list("pk", "external_id", "team"):
        if key in teams:
            groups[min(teams[key]), names[key]].append(id_)
        elif not in_teams:
            groups[key, ""].append(id_)
        elif roster_team:
            groups[0, roster_team].append(id_)
    return [Entry(speakers, title) for (_key, title), speakers in groups.items()]


@transaction.atomic
def add_talks(plan: Plan, entries: Sequence[Entry], *, by: Actor) -> list[Talk]:
    """They follow those already listed. Nobody speaks twice, since a student has one grade here."""
    assignment = plan.assignment
    _lock_until_closed(plan)
    if not entries:
        raise InputError(_("There is nobody to add."))
    if talks_of(assignment).count() + len(entries) > MAX_TALKS:
        raise InputError(_("An assignment holds at most %(most)s talks.") % {"most": MAX_TALKS})
    keys, teams = find_students(assignment.course, [n for entry in entries for n in entry.speakers]), _teams(assignment)
    people = Rater.objects.in_bulk({*keys.values(), *teams})
    listed = set(Rater.objects.filter(submissions__assignment=assignment).values_list("pk", flat=True))
    taken = set(assignment.submissions.values_list("external_id", flat=True))
    talks, authors, new_teams = [], [], []
    for entry in entries:
        speakers = {keys[name] for name in entry.speakers}
        if not speakers:
            raise InputError(_("“%(title)s” needs a speaker after the colon.") % {"title": entry.title[:80]})
        if again := speakers & listed:
            raise InputError(_("%(name)s is listed for another talk already.") % {"name": people[min(again)]})
        team = teams.get(min(speakers), set()) - listed
        if len(speakers) == 1:
            speakers |= team
        elif speakers != team:
            new_teams.append(entry.speakers)
        name = _unused(entry.title or ", ".join(sorted(str(people[key]) for key in speakers)), taken)
        work = Submission.objects.create(assignment=assignment, external_id=name)
        talks.append(Talk.objects.create(submission=work, has_title=bool(entry.title)))
        authors += [(work.pk, key) for key in speakers]
        listed |= speakers
        taken.add(name)
    if new_teams:
        set_teams(plan, new_teams, by=by)
    add_authors(assignment, authors, by=by)
    return talks


def _unused(name: str, taken: set[str]) -> str:
    stem = name[: ID_LENGTH - len(f" ({MAX_TALKS})")]
    return next(each for n in range(1, len(taken) + 2) if (each := f"{stem} ({n})" if n > 1 else stem) not in taken)


@transaction.atomic
def open_talks(plan: Plan, talk: Submission | None = None, *, alone: bool = False) -> None:
    """One talk, or with none named, all of them. `alone` closes the others."""
    _lock_until_closed(plan)
    if plan.phase == "upcoming":
        raise Refused(_("This assignment has not opened yet."))
    if alone:
        close_talks(plan)
    _named(plan, talk).update(state=Talk.State.OPEN)


@transaction.atomic
def close_talks(plan: Plan, talk: Submission | None = None) -> None:
    """Nobody else can begin. Whoever has begun can finish, so moving on cuts nobody off."""
    lock_assignment(plan.assignment)
    _named(plan, talk).filter(state=Talk.State.OPEN).update(state=Talk.State.CLOSED)


def _named(plan: Plan, talk: Submission | None) -> QuerySet[Talk]:
    return talks_of(plan.assignment).filter(Q(submission=talk) if talk else Q())
