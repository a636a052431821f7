"""Which criteria staff mark instead of peers, and which work waits for a score on some criterion."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from consensus_grading import Blank, Scale
from peer_review.models import Assignment, Criterion, Rating, Result, Review, Submission


def _counted(assignment: Assignment) -> QuerySet[Rating]:
    return Rating.objects.filter(review__assignment=assignment, review__state=Review.State.SUBMITTED)


def staff_criteria(assignment: Assignment) -> set[Criterion]:
    """Those that say so. Unless a blank has a meaning, also any that all the peers left out."""
    rubric = [line for line in assignment.criteria.all() if line.takes_score]
    named = {line for line in rubric if line.by_staff}
    if len(rubric) - len(named) < 2 or assignment.blank_means != Blank.HOLD:
        return named
    by_peers = _counted(assignment).filter(review__kind=Review.Kind.PEER, criterion=OuterRef("pk"))
    left_out = {line for line in assignment.criteria.filter(by_staff=False).exclude(Exists(by_peers)) if line in rubric}
    return named | left_out if len(named | left_out) < len(rubric) else named


def peer_criteria(rubric: Iterable[Criterion], result: Result | None) -> list[Criterion]:
    """Those that a review's total is out of: as the result saw them, if it counted any review."""
    if result is None or not result.ratings:
        return [line for line in rubric if line.by_peers]
    scored = {key for key, _grade, mean in result.criteria if mean is not None}
    return [line for line in rubric if line.pk in scored]


def peer_scale(assignment: int) -> Scale:
    """The range of a review's total."""
    rubric = [line for line in Criterion.objects.filter(assignment=assignment) if line.by_peers]
    return Scale(sum(line.weight * line.low for line in rubric), sum(line.weight * line.high for line in rubric))


def unscored_criteria(submission: Submission) -> list[Criterion]:
    """Those that keep reviewed work from having a grade."""
    assignment, kinds = submission.assignment, (Review.Kind.PEER, Review.Kind.SPOT_CHECK)
    given = _counted(assignment).filter(review__submission=submission, review__kind__in=kinds)
    scored = set(given.values_list("criterion", flat=True))
    needed = [line for line in assignment.criteria.all() if line.by_staff or assignment.blank_means == Blank.HOLD]
    return [line for line in needed if line.takes_score and line.pk not in scored] if scored else []
