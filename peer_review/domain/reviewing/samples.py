"""Staff-graded work that students practise on. Their practice scores also show how each of them leans."""

from django.db import transaction
from django.db.models import QuerySet

from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.ratings.reviews import spot_check
from peer_review.domain.reviewing import attachments
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content, fill, new_submission
from peer_review.models import Actor, Assignment, Rater, Review, Submission


def samples_of(assignment: Assignment) -> QuerySet[Submission]:
    """Found through their staff grades, which are indexed, and without which they teach nothing."""
    graded = Review.objects.filter(assignment=assignment, kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED)
    return Submission.objects.filter(pk__in=graded.values("submission"), is_sample=True).order_by("pk")


def staff_verdict(sample: Submission) -> Verdict | None:
    review = sample.reviews.filter(kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED).first()
    return Verdict.of(review) if review else None


def save_sample(
    assignment: Assignment,
    content: Content,
    verdict: Verdict,
    *,
    by: Actor,
    rater: Rater | None = None,
    sample: Submission | None = None,
) -> Submission:
    """Add a sample, or change `sample`. Students read the verdict's comments once they have scored it themselves."""
    with attachments.stored(content.uploads) as files, transaction.atomic():
        lock_assignment(assignment)
        sample = sample or new_submission(assignment, "sample", is_sample=True)
        fill(sample, content, files)
        verdict.write_comments(spot_check(sample, verdict.scores, by=by, rater=rater))
    return sample


@transaction.atomic
def delete_sample(sample: Submission, *, by: Actor) -> None:
    lock_assignment(sample.assignment)
    audit.record("delete_sample", sample.assignment, by, submission=sample.pk)
    sample.delete()
    ratings_changed(sample.assignment)
