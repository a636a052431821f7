"""A team's work is graded once any member has done their reviews. The others get that grade after their own."""

from datetime import datetime
from functools import cache

import polars as pl
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from peer_review.domain.grades.parts import People, authorships_in, read_people
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.self_paced.choosing import open_to
from peer_review.domain.self_paced.queue import PATIENCE, may_run_out
from peer_review.models import Assignment, Authorship, Rater, Review, StudentGrade
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Plan


def owing_members(assignment: Assignment, people: People = None) -> pl.DataFrame:
    """`rater_id` and `submission_id` of the team members who have yet to earn that work's grade by reviewing."""
    plan = Plan.objects.get(assignment=assignment)
    # The sum makes SQLite find reviews by their rater, and not walk through the assignment's.
    reviews = Review.objects.alias(key=F("assignment") + 0).filter(
        key=assignment.pk,
        rater=OuterRef("rater"),
        kind=Review.Kind.PEER,
        state__in=FINISHED,
        submitted_at__gte=OuterRef("submission__created_at"),
    )
    written = Subquery(reviews.order_by().values("rater").annotate(count=Count("pk")).values("count"))
    mates = Authorship.objects.filter(submission=OuterRef("submission")).exclude(rater=OuterRef("rater"))
    shown = StudentGrade.objects.filter(rater=OuterRef("rater"), released_submission=OuterRef("submission"))
    # While they can still review, an override that answers a team-mate's appeal lets nobody off.
    set_by_staff = Q(submission__grade__override__isnull=False)
    if assignment.is_open:
        set_by_staff &= Q(submission__queued__finished_at=None)
    members = (
        authorships_in(assignment, by_person=people is not None)
        .alias(written=Coalesce(written, 0))
        .filter(Exists(mates), ~Exists(shown), submission__queued__isnull=False, written__lt=plan.reviews_each)
        .exclude(set_by_staff)
    )
    if not assignment.is_open and not Policy.of(assignment).counts_unfinished:
        members = members.none()
    rows = read_people(
        members,
        people,
        submission_id=("submission_id", pl.Int64),
        handed_in_at=("submission__created_at", pl.Datetime("us", "UTC")),
    )
    now, is_short = timezone.now(), cache(lambda: may_run_out(plan))
    owes = [
        not (moment + PATIENCE <= now and is_short() and _ran_out(plan, member, moment + PATIENCE))
        for member, moment in rows.select("rater_id", "handed_in_at").iter_rows()
    ]
    return rows.filter(pl.Series(owes, dtype=pl.Boolean)).select("rater_id", "submission_id")


def _ran_out(plan: Plan, member: int, wait_ended: datetime) -> bool:
    """Work that came after their wait does not count, so whoever was excused stays so."""
    student, in_time = Rater.objects.get(pk=member), Q(submission__created_at__lte=wait_ended)
    begun = student.reviews.filter(
        in_time, assignment=plan.assignment_id, kind=Review.Kind.PEER, state=Review.State.DRAFT
    )
    return not begun.exists() and not open_to(plan, student).filter(in_time).exists()
