"""What staff arrange for particular students: extensions, teams and must-not pairs."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple
from datetime import datetime

import polars as pl
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from consensus_grading.grade_rules import LARGEST_TEAM
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.locks import lock_assignment, lock_everything
from peer_review.db.names import sort_key
from peer_review.domain import audit
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.people.members import find_people
from peer_review.domain.people.names import name_work
from peer_review.domain.ratings.authors import add_authors
from peer_review.domain.reviewing.accommodations import apply_accommodations
from peer_review.domain.reviewing.allocation import reallocate_for, request_allocation
from peer_review.domain.reviewing.deadlines import deadlines_for
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Authorship, Course, Rater, Review, Role
from peer_review.models.reviewing import MAX_TEAM_NAME, Extension, KeptApart, Plan, TeamMember


def team_of(assignment: Assignment, student: Rater) -> QuerySet[Rater]:
    """The student and any teammates who are still in the course."""
    team = assignment.team_members.filter(student=student).values("team")
    members = assignment.team_members.filter(team__in=team, student__active=True).values_list("student", flat=True)
    return Rater.objects.filter(pk__in={student.pk, *members}).order_by("sort_name", "pk")


@transaction.atomic
def extend(
    plan: Plan, student: Rater, *, by: Actor, submit_by: datetime | None = None, review_by: datetime | None = None
) -> None:
    """Set one student's deadlines; None is the class's. A team shares its time to hand in."""
    assignment = plan.assignment
    lock_assignment(assignment)
    if plan.phase == "closed":
        raise Refused(_("Grading has closed. Reopen it first."))
    if not plan.has_deadlines:
        raise Refused(_("This assignment has no deadlines to extend."))
    if (submit_by and submit_by < plan.submit_by) or (review_by and review_by < plan.review_by):
        raise InputError(_("An extension cannot end before the class's deadline."))
    if submit_by and submit_by >= (review_by or plan.review_by):
        raise InputError(_("That leaves no time to review. Extend the reviews too."))
    if review_by and plan.within_grading(review_by) != review_by:
        raise InputError(_("Grading closes before then. Move the close of grading first."))
    team = team_of(assignment, student)
    before = _deadlines_of(plan, team)
    for member in team:
        own = Extension.objects.get_or_create(assignment=assignment, student=member, standing_days=None)[0]
        own.submit_by = submit_by
        # A teammate needs more time to review only if the new deadline would leave them none.
        if member == student or (submit_by and submit_by >= (own.review_by or plan.review_by)):
            own.review_by = review_by
        own.save()
    assignment.extensions.filter(submit_by=None, review_by=None).delete()
    audit.record("extend", assignment, by, person=student.pk)
    refresh_pending(assignment, team.values_list("pk", flat=True))
    # A deadline that moves means nothing to the allocation until the earlier of its two moments.
    if moved := [min(pair) for pair in zip(before, _deadlines_of(plan, team), strict=True) if pair[0] != pair[1]]:
        request_allocation(assignment, max(min(moved), timezone.now()))


def _deadlines_of(plan: Plan, students: QuerySet[Rater]) -> list[datetime]:
    return [moment for student in students for moment in astuple(deadlines_for(plan, student))]


def find_students(course: Course, names: Sequence[str]) -> dict[str, int]:
    """Map ids, email addresses or names that only one student has to keys, or say which are unknown."""
    students = read_frame(
        course.raters.filter(role=Role.STUDENT),
        id=("external_id", pl.String),
        name=("name", pl.String),
        key=("pk", pl.Int64),
    )
    # Letter case matters only where it tells two students apart.
    spellings = students.unpivot(index="key").select(pl.col("value").str.to_lowercase(), "key").unique()
    named = dict(spellings.unique("value", keep="none").iter_rows())
    keys, by_id = set(students["key"]), find_people(course, names)
    found = {name: key for name in names if (key := by_id.get(name) or named.get(name.lower(), 0)) in keys}
    if unknown := [name for name in dict.fromkeys(names) if name not in found]:
        message = _("“%(name)s” is not the id, email address or name of exactly one student.")
        raise InputError([message % {"name": name[:80]} for name in unknown[:20]])
    return found


@transaction.atomic
def set_teams(plan: Plan, teams: Sequence[Sequence[str]], *, by: Actor, names: Sequence[str] = ()) -> None:
    """Each team takes its members out of any earlier one. Someone who joins a team's work becomes its author.

    `names` follow the teams. One that is left empty goes by its number.
    """
    assignment = plan.assignment
    lock_assignment(assignment)
    _check_names(names)
    keys = find_students(assignment.course, [name for team in teams for name in team])
    authorships = Authorship.objects.filter(submission__assignment=assignment)
    wrote = dict(authorships.values_list("rater_id", "submission_id"))
    authors_of = Counter(wrote.values())
    first = (assignment.team_members.aggregate(last=Max("team"))["last"] or 0) + 1
    places: dict[int, int] = {}
    joiners = []
    for number, team in enumerate(teams, first):
        members, facts = {keys[name] for name in team}, {"team": ", ".join(team)[:120], "most": LARGEST_TEAM}
        works = [wrote[member] for member in members if member in wrote]
        if len(members) > LARGEST_TEAM:
            raise InputError(_("%(team)s: a team has at most %(most)s members. Put each team on its own line.") % facts)
        if members & places.keys():
            raise InputError(_("%(team)s: someone here is also in a team above.") % facts)
        if works and (len(set(works)) > 1 or authors_of[works[0]] != len(works)):
            raise Refused(_("%(team)s: this would split or join work that has been handed in.") % facts)
        places |= dict.fromkeys(members, number)
        joiners += [(works[0], member) for member in members if works]
    table = pl.DataFrame(list(places.items()), {"student_id": pl.Int64, "team": pl.Int64}, orient="row")
    named = dict(enumerate(names, first))
    titles = pl.Series([named.get(number, "") for number in places.values()], dtype=pl.String)
    table = table.with_columns(team_name=titles, sort_name=pl.Series(map(sort_key, titles), dtype=pl.String))
    write_frame(TeamMember, table, update_on=["assignment_id", "student_id"], assignment_id=assignment.pk)
    _free_names(assignment, names, first)
    add_authors(assignment, joiners, by=by)
    name_work(authors_of)
    apply_accommodations(plan)
    given = assignment.extensions.filter(standing_days=None)
    for own in given.exclude(submit_by=None).order_by("-submit_by").select_related("student"):
        if own.student_id in places:
            _share_extension(own)
    audit.record("set_teams", assignment, by, count=len(teams))


def _check_names(names: Sequence[str]) -> None:
    if any(len(name) > MAX_TEAM_NAME for name in names):
        raise InputError(_("A team's name has at most %(most)s characters.") % {"most": MAX_TEAM_NAME})
    counts = Counter(name.casefold() for name in names if name)
    if twice := [name for name in names if counts[name.casefold()] > 1]:
        raise InputError(_("Two teams are named “%(name)s”.") % {"name": twice[0]})


def _free_names(assignment: Assignment, names: Sequence[str], first: int) -> None:
    """What is left of an earlier team gives its name up to the new one."""
    taken, earlier = {name.casefold() for name in names if name}, assignment.team_members.filter(team__lt=first)
    clashing = {team for team, name in earlier.values_list("team", "team_name") if name.casefold() in taken}
    earlier.filter(team__in=clashing).update(team_name="", sort_name="")


def _share_extension(own: Extension) -> None:
    for member in team_of(own.assignment, own.student):
        shared = Extension.objects.get_or_create(assignment=own.assignment, student=member, standing_days=None)[0]
        for name in ("submit_by", "review_by"):
            setattr(shared, name, max(filter(None, [getattr(own, name), getattr(shared, name)]), default=None))
        shared.save()


def leave_team(plan: Plan, removed: Collection[int], remaining: Collection[int]) -> None:
    """Those who were taken off a piece of work are no longer in a team with its `remaining` authors."""
    members = plan.assignment.team_members
    theirs = members.filter(student__in=remaining).values("team")
    if removed and members.filter(student__in=removed, team__in=theirs).delete()[0]:
        apply_accommodations(plan)


@transaction.atomic
def dissolve_team(plan: Plan, team: int, *, by: Actor) -> None:
    assignment = plan.assignment
    lock_assignment(assignment)
    members = assignment.team_members.filter(team=team)
    if members.filter(student__submissions__assignment=assignment).exists():
        raise Refused(_("This team has handed in its work. Change the authors on that work's page instead."))
    members.delete()
    apply_accommodations(plan)
    audit.record("dissolve_team", assignment, by, team=team)


@transaction.atomic
def keep_apart(one: Rater, other: Rater, *, by: Actor) -> None:
    """From now on. Unfinished reviews between the two are withdrawn, and both get others."""
    if one == other:
        raise InputError(_("Name two different students."))
    lock_everything(one.course_id)
    first, second = sorted((one, other), key=lambda person: person.pk)
    KeptApart.objects.get_or_create(first=first, second=second)
    running = Assignment.objects.filter(course=one.course_id, state=Assignment.State.OPEN, plan__isnull=False)
    between = Q(rater=one, submission__authors=other) | Q(rater=other, submission__authors=one)
    reviews = Review.objects.filter(between, assignment__in=running, kind=Review.Kind.PEER, state__in=Review.UNFINISHED)
    reviews.update(state=Review.State.VOID)
    audit.record("keep_apart", one.course, by, people=[first.pk, second.pk])
    reallocate_for(one)


@transaction.atomic
def allow_together(pair: KeptApart, *, by: Actor) -> None:
    audit.record("allow_together", pair.first.course, by, people=[pair.first_id, pair.second_id])
    pair.delete()
