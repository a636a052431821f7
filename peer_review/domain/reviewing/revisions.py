"""A peer review that follows another as its revision."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from consensus_grading.allocation import Pair
from peer_review.errors import InvalidValues
from peer_review.models import Assignment, Authorship, Rater, Review, Submission
from peer_review.models.reviewing import Plan


def check_can_follow(plan: Plan, earlier: Assignment) -> None:
    before = Plan.objects.filter(assignment__course=plan.assignment.course_id, submit_by__lt=plan.submit_by)
    if not before.filter(assignment=earlier).exclude(pk=plan.pk).exists():
        raise InvalidValues({"revises": [_("Choose a peer review of this course that is due before this one.")]})


def earlier_versions(plan: Plan, authors: Iterable[Rater]) -> QuerySet[Submission]:
    """More than one only where a team has formed since."""
    if plan.revises_id is None:
        return Submission.objects.none()
    theirs = Submission.objects.filter(assignment=plan.revises_id, authors__in=authors)
    return theirs.select_related("assignment__plan", "assignment__course").distinct().order_by("pk")


def is_earlier_version_for(reviewer: Rater, work: Submission) -> bool:
    """Whether they have opened a review of this work's revision."""
    opened = reviewer.reviews.exclude(state__in=[Review.State.ASSIGNED, Review.State.VOID])
    revisions = opened.filter(assignment__plan__revises=work.assignment_id)
    return revisions.filter(submission__authors__in=work.authors.all()).exists()


def earlier_pairs(plan: Plan, authorships: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Who reviewed, and who wrote, an earlier version of each work. Its writers would know whose the revision is."""
    if plan.revises_id is None:
        return [], []
    wrote = list(Authorship.objects.filter(submission__assignment=plan.revises_id).values_list("rater", "submission"))
    now, revisions = dict(authorships), defaultdict(set)
    for author, earlier in wrote:
        if author in now:
            revisions[earlier].add(now[author])
    finished = Review.objects.filter(assignment=plan.revises_id, kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    reviewed = finished.order_by("pk").values_list("rater", "submission")
    return (
        [(rater, work) for rater, earlier in reviewed for work in revisions[earlier]],
        [(author, work) for author, earlier in wrote for work in revisions[earlier]],
    )
