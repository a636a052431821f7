"""Tying submissions to the people who wrote them."""

import re
from collections.abc import Iterable

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from django.utils import timezone

from consensus_grading.files.roster import team_members
from peer_review.db.bulk import in_parts, read_frame, read_matching, write_frame
from peer_review.db.locks import lock_assignment, lock_with_plan
from peer_review.domain import audit
from peer_review.domain.grades.parts import read_people
from peer_review.domain.grades.release import settle
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.people.names import name_work
from peer_review.models import Actor, Assignment, Authorship, Grade, Rater, Review, Role, StudentGrade, Submission
from peer_review.models.base import ERASED
from peer_review.signals import authors_changed

PAIR = {"submission_id": pl.Int64, "rater_id": pl.Int64}


def authorships_of(submissions: Iterable[int]) -> pl.DataFrame:
    """`submission_id` and `rater_id`, for each author of these submissions."""
    columns = {name: (name, kind) for name, kind in PAIR.items()}
    return read_matching(Authorship.objects.all(), "submission_id", submissions, **columns)


@transaction.atomic
def add_authors(assignment: Assignment, pairs: Iterable[tuple[int, int]], *, by: Actor) -> int:
    """Tie (submission, person) keys together, and return how many ties are new."""
    lock_assignment(assignment)
    wanted = pl.DataFrame(list(pairs), PAIR, orient="row").unique()
    new = wanted.join(authorships_of(wanted["submission_id"].unique()), on=list(PAIR), how="anti")
    if new.height:
        write_frame(Authorship, new)
        name_work(new["submission_id"].unique())
        mark_changed(new["submission_id"].unique())
        audit.record("add_authors", assignment, by, count=new.height)
        separate_self_ratings(assignment, new["submission_id"].unique())
        settle(assignment, new["rater_id"])
        authors_changed.send(Assignment, assignment=assignment)
    return new.height


@transaction.atomic
def set_authors(submission: Submission, people: Iterable[int], *, by: Actor) -> None:
    """Make exactly these people, by key, the submission's authors."""
    assignment, keys = submission.assignment, set(people)
    lock_with_plan(assignment)
    if wrong := list(submission.authorships.exclude(rater__in=keys).values_list("rater_id", flat=True)):
        submission.authorships.filter(rater__in=wrong).delete()
        name_work([submission.pk])
        mark_changed(pl.Series([submission.pk]))
        audit.record("remove_authors", submission, by, people=wrong)
        authors_changed.send(Assignment, assignment=assignment, removed=wrong, remaining=keys)
        if submission.reviews.filter(rater__in=wrong, kind=Review.Kind.SELF).update(kind=Review.Kind.PEER):
            ratings_changed(assignment)
    add_authors(assignment, [(submission.pk, key) for key in keys], by=by)
    if wrong:
        announce_authors(wrong, assignment)


def announce_authors(people: Iterable[int], within: Assignment | None = None) -> None:
    """Work out these people's grades again and have gradebooks read them: other work may count, or another id."""
    keys = list(people)
    written, seen = (
        read_people(rows, keys, work=(work, pl.Int64), owner=(owner, pl.Int64))
        for rows, work, owner in (
            (Authorship.objects.all(), "submission_id", "submission__assignment_id"),
            (StudentGrade.objects.all(), "released_submission_id", "assignment_id"),
        )
    )
    theirs = pl.concat([written, seen])
    if within:
        theirs = theirs.filter(owner=within.pk)
    for assignment in Assignment.objects.filter(pk__in=theirs["owner"].unique().to_list()).order_by("pk"):
        lock_assignment(assignment)
        mark_changed(theirs.filter(owner=assignment.pk)["work"].drop_nulls().unique())
        settle(assignment, keys)
        authors_changed.send(Assignment, assignment=assignment)
    if within:
        within.refresh_from_db(fields=["revision", "released_at"])


def mark_changed(submissions: pl.Series) -> None:
    """A platform that asks for changed grades must learn that one now has another author or attempt."""
    for part in in_parts(Grade.objects.all(), "submission_id", submissions):
        part.update(changed_at=timezone.now())


def separate_self_ratings(assignment: Assignment, submissions: Iterable[int]) -> None:
    """A rating of one's own work is shown and never counted, however late its author becomes known."""
    own = Authorship.objects.filter(submission=OuterRef("submission"), rater=OuterRef("rater"))
    parts = in_parts(Review.objects.filter(Exists(own), kind=Review.Kind.PEER), "submission_id", submissions)
    if sum(part.update(kind=Review.Kind.SELF) for part in parts):
        ratings_changed(assignment)


def authors_have_left() -> Q:
    """For rows with a `submission`: it has authors, and none of them is still in the course."""
    authors = Authorship.objects.filter(submission=OuterRef("submission"))
    # Asked with EXISTS, PostgreSQL reads every author on the site before it gives the first row.
    most_active = Subquery(authors.order_by("-rater__active").values("rater__active")[:1])
    return Q(Exact(Coalesce(most_active, True), False))


def without_author(assignment: Assignment) -> QuerySet[Submission]:
    """Work whose grade no student in the course would see, other than an erased person's."""
    known = Authorship.objects.filter(submission=OuterRef("pk"), rater__enrolled=True)
    erased = Q(external_id__startswith=ERASED) & ~Exists(Authorship.objects.filter(submission=OuterRef("pk")))
    return assignment.submissions.filter(~Exists(known), ~erased, is_sample=False)


def without_submission(assignment: Assignment) -> QuerySet[Rater]:
    work = Authorship.objects.filter(rater=OuterRef("pk"), submission__assignment=assignment)
    return assignment.course.raters.filter(~Exists(work), role=Role.STUDENT, enrolled=True, active=True)


def matches_by_submission_id(assignment: Assignment) -> list[tuple[int, int]]:
    """Propose an author for work whose id is a student's id or email, or ends in one, as "essay1_s042" does.

    Work that is named after the roster's teams gets their members.
    Staff confirm these: submission 12 and student 12 may have nothing to do with each other.
    """
    people: dict[str, int | None] = {}
    for key, *ids in without_submission(assignment).values_list("pk", "external_id", "email"):
        for id_ in {id_.lower() for id_ in ids if id_}:
            people[id_] = None if id_ in people else key
    work = dict(assignment.submissions.filter(authorships=None, is_sample=False).values_list("external_id", "pk"))
    roster = read_frame(without_submission(assignment).exclude(team=""), id=("pk", pl.Int64), team=("team", pl.String))
    if len(members := team_members(pl.Series(list(work), dtype=pl.String), roster)):
        return [(work[id_], person) for id_, person in members.iter_rows()]
    matches = []
    for id_, key in work.items():
        endings = [id_, *(id_[gap.end() :] for gap in re.finditer(r"[\s_/:-]+", id_))]
        if person := next((people[ending.lower()] for ending in endings if ending.lower() in people), None):
            matches.append((key, person))
    return matches
