"""Who has done what, and who is behind."""

from typing import Any

import polars as pl
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from peer_review.db.bulk import read_frame
from peer_review.domain.reviewing.deadlines import plan_of, review_deadline, students_with_deadlines
from peer_review.domain.reviewing.removed_reviews import credited_counts
from peer_review.models import Assignment, Authorship, Review, Submission
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Plan, UnreadableReport
from peer_review.models.talks import TALKS

FINISHED = (Review.State.SUBMITTED, Review.State.EXCLUDED)


def peer_reviews(assignment: Assignment) -> QuerySet[Review]:
    return Review.objects.filter(assignment=assignment, kind=Review.Kind.PEER)


def owed_reviews(plan: Plan) -> QuerySet[Any]:
    """Unfinished peer reviews that are not optional, each with the time it is `due`."""
    unfinished = peer_reviews(plan.assignment).filter(state__in=Review.UNFINISHED, optional=None)
    return unfinished.annotate(due=review_deadline(plan))


def yet_to_hand_in(plan: Plan) -> QuerySet[Any]:
    """Students with no work, or whose work was given back. Each has `submit_by` and `review_by`."""
    work = Authorship.objects.filter(rater=OuterRef("pk"), submission__assignment=plan.assignment_id)
    return students_with_deadlines(plan).filter(~Exists(work.exclude(submission__hand_in__returned=True)))


def yet_to_review(plan: Plan) -> QuerySet[Any]:
    """Students who owe a review. Each has `submit_by` and `review_by`."""
    return students_with_deadlines(plan).filter(pk__in=owed_reviews(plan).values("rater"))


def behind_on_work(plan: Plan) -> QuerySet[Any]:
    return yet_to_hand_in(plan).filter(submit_by__lte=timezone.now())


def behind_on_reviews(plan: Plan) -> QuerySet[Any]:
    overdue = owed_reviews(plan).filter(due__lte=timezone.now())
    return students_with_deadlines(plan).filter(pk__in=overdue.values("rater"))


def count_with_time_left(plan: Plan) -> int:
    """Students whose work, or a review that they owe, is not due yet. Ending a phase early cuts them short."""
    now = timezone.now()
    writing = yet_to_hand_in(plan).filter(submit_by__gt=now).order_by().values("pk")
    reviewing = owed_reviews(plan).filter(due__gt=now, rater__active=True).order_by().values("rater")
    return writing.union(reviewing).count()


def count_cut_short(plan: Plan) -> int:
    """Students who owe a review that is not due yet, or was not when grading closed."""
    early = owed_reviews(plan).filter(due__gt=plan.assignment.closed_at or timezone.now(), rater__active=True)
    return early.values("rater").distinct().count()


def count_at_stake(plan: Plan) -> int:
    """Those of them whose reviewing grade depends on whether such reviews count. Nobody owes a talk a rating."""
    is_graded = plan.kind != TALKS and not plan.assignment.feedback_only
    return count_cut_short(plan) if is_graded and Policy.of(plan.assignment).reviewing_weight else 0


def short_of_reviews(assignment: Assignment) -> QuerySet[Submission]:
    """Work that would be held for staff if grading closed now."""
    counted = Review.objects.filter(submission=OuterRef("pk"), kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    enough = Exists(counted[assignment.min_ratings - 1 :])
    return Submission.objects.filter(~enough, assignment=assignment, is_sample=False)


def received_too_few(plan: Plan) -> QuerySet[Any]:
    """The students who wrote such work. Each has `submit_by` and `review_by`."""
    short = short_of_reviews(plan.assignment).filter(authorships__rater=OuterRef("pk"))
    return students_with_deadlines(plan).filter(Exists(short))


def count_unprovided(plan: Plan) -> int:
    """Work that stays short of reviews even if everyone does those that they must, such as work that came late."""
    if plan.submit_by > timezone.now():
        return 0
    promised = Q(state=Review.State.SUBMITTED) | Q(state__in=Review.UNFINISHED, optional=None)
    reviews = Review.objects.filter(promised, submission=OuterRef("pk"), kind=Review.Kind.PEER)
    present = Authorship.objects.filter(submission=OuterRef("pk"), rater__active=True)
    enough = Exists(reviews[plan.assignment.min_ratings - 1 :])
    return plan.assignment.submissions.filter(Exists(present), ~enough, hand_in__returned=False).count()


def open_reports(assignment: Assignment) -> QuerySet[UnreadableReport]:
    """Reports of unreadable work that staff have not dealt with."""
    return UnreadableReport.objects.filter(review__assignment=assignment, settled=False)


def review_counts(assignment: Assignment) -> pl.DataFrame:
    """`rater_id`, `asked` and `done`, for everyone who was given a peer review. `done` never passes `asked`.

    An undone review counts as asked for once it is overdue, unless it is optional. If grading closed before it was
    due, the instructor chooses. One that staff left out was asked for, and is not done.
    """
    asked, done = Q(state__in=FINISHED), Q(state=Review.State.SUBMITTED)
    if plan := plan_of(assignment):
        owed = owed_reviews(plan)
        if assignment.is_open or not Policy.of(assignment).counts_unfinished:
            owed = owed.filter(due__lte=assignment.closed_at or timezone.now())
        # An optional review that was done makes up for one that was not.
        asked = (asked & Q(optional=None)) | Q(pk__in=owed.values("pk"))
    live = peer_reviews(assignment).exclude(state=Review.State.VOID)
    counts = live.values("rater_id").annotate(asked=Count("pk", filter=asked), done=Count("pk", filter=done))
    table = read_frame(counts, **{name: (name, pl.Int64) for name in ("rater_id", "asked", "done")})
    table = pl.concat([table, credited_counts(assignment)]).group_by("rater_id", maintain_order=True).sum()
    return table.with_columns(asked=pl.max_horizontal("asked", "done"))
