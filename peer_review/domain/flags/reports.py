"""An author asks staff to look at a review, and is told what became of it and of the comments that they cannot read."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from consensus_grading.comments.reasons import IMPORTANCE, Reason
from consensus_grading.errors import InputError
from peer_review.db.locks import lock_assignment
from peer_review.domain.grading.explanation import AnonymousReview
from peer_review.domain.reviewing.feedback import ReviewAsRead
from peer_review.errors import Refused
from peer_review.models import Assignment, Comment, Rater, Review
from peer_review.models.flags import Flag, Report


@transaction.atomic
def report_review(review: AnonymousReview | ReviewAsRead, student: Rater, text: str) -> Report:
    """The reports of team-mates share one flag, which each new one opens again."""
    if not text.strip():
        raise InputError(_("Say what is wrong with the review."))
    assignment = Assignment.objects.get(reviews=review.review_id)
    lock_assignment(assignment)
    report, created = Report.objects.get_or_create(review_id=review.review_id, student=student, defaults={"text": text})
    if created:
        Flag.objects.update_or_create(
            assignment=assignment,
            review_id=review.review_id,
            reason=Reason.REPORTED.value,
            defaults={
                "dismissed": False,
                "priority": IMPORTANCE[Reason.REPORTED],
                "evidence": [{"reason": Reason.REPORTED.value}],
            },
        )
    elif report.text != text:
        raise Refused(_("You have reported this review already."))
    return report


@dataclass(frozen=True)
class Notes:
    """What an author is told about one review. Either may be empty."""

    withheld: str
    report: str


def notes_for(student: Rater, assignment: Assignment, shown: Collection[int]) -> dict[int, Notes]:
    """For the reviews on the student's page, and for any other that they reported."""
    reported = Flag.objects.filter(assignment=assignment, reason=Reason.REPORTED, review__reports__student=student)
    outcomes = {
        Flag.State.OPEN: _("Waiting for staff."),
        Flag.State.DISMISSED: _("Staff let the review stand."),
        Flag.State.HIDDEN: _("Staff hid what they found wrong in its comments."),
        Flag.State.EXCLUDED: _("Staff left the review out."),
    }
    states = dict(reported.with_state().values_list("review", "state"))
    # A review that was withdrawn has no state, and counts no more than one that was left out.
    reports = {key: outcomes[states.get(key, Flag.State.EXCLUDED)] for key in reported.values_list("review", flat=True)}
    for review in shown:
        if states.get(review) == Flag.State.EXCLUDED:
            reports[review] = _(
                "Staff left the review out. Its score stays in your grade until they release a new one."
            )
    withheld = {}
    comments = Comment.objects.filter(review__in=shown, for_author=True).order_by("visibility")
    for review, state, visibility in comments.values_list("review", "review__state", "visibility"):
        if state != Review.State.SUBMITTED:
            withheld[review] = _("The comments of this review are no longer shown.")
        elif visibility == Comment.Visibility.HIDDEN:
            withheld[review] = _("Staff hid a comment of this review.")
        elif visibility != Comment.Visibility.SHOWN:
            withheld[review] = _("A comment of this review is not shown until it has been checked.")
    return {review: Notes(withheld.get(review, ""), reports.get(review, "")) for review in (*shown, *reports)}
