"""An author asks staff to look at a review, and staff decide."""

from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grading.explanation import AnonymousReview
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.errors import Refused
from peer_review.models import Actor, Comment, Rater, Review
from peer_review.models.flags import Report


def report_review(review: AnonymousReview, student: Rater, text: str) -> Report:
    if not text.strip():
        raise InputError(_("Say what is wrong with the review."))
    report, created = Report.objects.get_or_create(review_id=review.review_id, student=student, defaults={"text": text})
    if not created and report.text != text:
        raise Refused(_("You have reported this review already."))
    return report


@transaction.atomic
def settle_report(report: Report, outcome: str, *, by: Actor) -> None:
    """Hide the review's comments, stop counting it, or let it stand. A later decision replaces a hiding.

    No released grade moves until an instructor releases the change.
    """
    review = report.review
    lock_assignment(review.assignment)
    report.refresh_from_db(fields=["state"])
    if outcome == report.state:
        return
    if outcome == Report.State.EXCLUDED:
        exclude_review(review, by=by)
    elif outcome == Report.State.HIDDEN:
        review.comments.update(visibility=Comment.Visibility.HIDDEN)
        audit.record("hide_comment", review.submission, by, review=review.pk)
    elif outcome != Report.State.DISMISSED:
        raise InputError(_("Choose what to do with the review."))
    elif Review.objects.filter(pk=review.pk, state=Review.State.EXCLUDED).exists() and report.state != "open":
        raise Refused(_("This review was left out. Count it again on its submission's page first."))
    else:
        if report.state == Report.State.HIDDEN:
            # A comment with a flag of its own is for the flags' queue to decide.
            unflagged = review.comments.exclude(flag__state__in=["open", "hidden"])
            unflagged.update(visibility=Comment.Visibility.SHOWN)
        audit.record("dismiss_report", review.submission, by, review=review.pk)
    # Team-mates may have reported the same review.
    review.reports.update(state=outcome)
    report.state = outcome
