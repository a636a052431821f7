"""Changing one review at a time."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grading.runs import ratings_changed
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Comment, Criterion, Rater, Rating, Review, Submission


def write_scores(review: Review, scores: Mapping[Criterion, float]) -> None:
    """Make these the review's scores. The caller holds the transaction."""
    if problems := [
        _("%(criterion)s: the score must be from %(low)g to %(high)g.")
        % {"criterion": criterion.title, "low": criterion.low, "high": criterion.high}
        for criterion, score in scores.items()
        if not criterion.low <= score <= criterion.high
    ]:
        raise InputError(problems)
    review.ratings.all().delete()
    Rating.objects.bulk_create(
        Rating(review=review, criterion=criterion, score=score, low=criterion.low, high=criterion.high)
        for criterion, score in scores.items()
    )


@transaction.atomic
def spot_check(
    submission: Submission, scores: Mapping[Criterion, float], *, by: Actor, rater: Rater | None = None
) -> Review:
    """Record staff's own grade, in place of any earlier one. It is final here, and calibrates the rest of the class."""
    assignment = submission.assignment
    lock_assignment(assignment)
    if set(scores) != set(assignment.criteria.all()):
        raise InputError(_("A staff grade needs a score for every criterion."))
    earlier = submission.reviews.filter(kind=Review.Kind.SPOT_CHECK).exclude(state=Review.State.VOID).first()
    if earlier:
        if dict(earlier.ratings.values_list("criterion_id", "score")) == {c.pk: s for c, s in scores.items()}:
            return earlier
        Review.objects.filter(pk=earlier.pk).update(state=Review.State.VOID)
    review = Review.objects.create(
        assignment=assignment,
        submission=submission,
        rater=rater,
        kind=Review.Kind.SPOT_CHECK,
        submitted_at=timezone.now(),
    )
    write_scores(review, scores)
    audit.record("spot_check", submission, by, review=review.pk, total=sum(c.weight * s for c, s in scores.items()))
    ratings_changed(assignment)
    return review


@transaction.atomic
def _move(review: Review, origins: tuple[str, ...], state: str, action: str, by: Actor, reason: str) -> None:
    lock_assignment(review.assignment)
    review.refresh_from_db(fields=["state"])
    if review.state == state:
        return
    if review.state not in origins:
        raise Refused(
            _("That is not possible for a review that is “%(state)s”.") % {"state": review.get_state_display()}
        )
    counted = Review.State.SUBMITTED in (review.state, state)
    review.state = state
    review.save(update_fields=["state"])
    audit.record(action, review.submission, by, reason, review=review.pk)
    if counted:
        ratings_changed(review.assignment)


def exclude_review(review: Review, *, by: Actor, reason: str = "") -> None:
    """Stop counting a review until it is restored. Importing it again does not bring it back."""
    _move(review, (Review.State.SUBMITTED,), Review.State.EXCLUDED, "exclude_review", by, reason)


def restore_review(review: Review, *, by: Actor, reason: str = "") -> None:
    _move(review, (Review.State.EXCLUDED,), Review.State.SUBMITTED, "restore_review", by, reason)


def reopen_review(review: Review, *, by: Actor, reason: str = "") -> None:
    """Give a review back to its rater. It does not count until they hand it in again."""
    _move(review, (Review.State.SUBMITTED, Review.State.EXCLUDED), Review.State.DRAFT, "reopen_review", by, reason)


def void_review(review: Review, *, by: Actor, reason: str = "") -> None:
    """Withdraw a review for good. Its rater may write another."""
    _move(review, tuple(Review.State.values), Review.State.VOID, "void_review", by, reason)


@transaction.atomic
def share_comments(assignment: Assignment, shared: bool, *, by: Actor) -> None:
    """Say whether the assignment's comments were written for the authors to read."""
    lock_assignment(assignment)
    count = Comment.objects.filter(review__assignment=assignment, for_author=not shared).update(for_author=shared)
    audit.record("share_comments" if shared else "withhold_comments", assignment, by, count=count)
