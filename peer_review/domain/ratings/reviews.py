"""Changing one review at a time."""

from collections.abc import Collection, Iterable, Mapping

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.assignments.gaps import staff_criteria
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


def is_whole(given: Collection[Criterion], rubric: Iterable[Criterion], by_staff: Collection[Criterion]) -> bool:
    """Staff score all of the peers' criteria or none. Their own can come one at a time."""
    of_peers = {line for line in rubric if line.takes_score and line not in by_staff}
    return bool(given) and (of_peers <= set(given) or of_peers.isdisjoint(given))


@transaction.atomic
def spot_check(
    submission: Submission,
    scores: Mapping[Criterion, float],
    *,
    by: Actor,
    rater: Rater | None = None,
    adding: bool = False,
) -> Review:
    """Record staff's own grade, in place of any earlier one. It is final here, and calibrates the rest of the class.

    Marks on only the criteria that are staff's are no check: they are added to the grade from peers.
    With `adding`, earlier scores on the criteria that are not given stay.
    """
    assignment = submission.assignment
    lock_assignment(assignment)
    rubric, by_staff = list(assignment.criteria.all()), staff_criteria(assignment)
    if not is_whole(scores, rubric, by_staff) or not all(line in rubric and line.takes_score for line in scores):
        raise InputError(_("A staff grade needs a score for every criterion."))
    # From here on the rubric says who marks them, so that a stray peer's score cannot undo the arrangement.
    taken = [line.pk for line in by_staff if line in scores and not line.by_staff]
    if taken and (set(scores) <= by_staff or not assignment.is_open):
        assignment.criteria.filter(pk__in=taken).update(by_staff=True)
    earlier = submission.reviews.filter(kind=Review.Kind.SPOT_CHECK).exclude(state=Review.State.VOID).first()
    if earlier and adding:
        scores = {rating.criterion: rating.score for rating in earlier.ratings.select_related("criterion")} | dict(
            scores
        )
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
    if earlier:
        # New scores from a file or an appeal come with no feedback, and do not take away what there was.
        feedback = earlier.comments.values("criterion_id", "place", "text", "for_author", "visibility")
        Comment.objects.bulk_create(Comment(review=review, **values) for values in feedback)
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
