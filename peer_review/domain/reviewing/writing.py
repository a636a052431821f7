"""Opening, handing in and giving back a review: of a classmate's work, of one's own, or of a sample."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from consensus_grading.comments.advice import count_words
from consensus_grading.errors import InputError
from peer_review import signals
from peer_review.db.locks import lock_assignment, lock_with_plan
from peer_review.domain import audit
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.people.erased import refuse_if_erased
from peer_review.domain.ratings import reviews
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.domain.reviewing.deadlines import catch_up_deadline
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.reviewing.samples import samples_of
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import hand_in_of, work_of
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.errors import NothingToReview, Refused
from peer_review.models import Actor, Assignment, Criterion, Rater, Review, Submission
from peer_review.models.reviewing import HandIn, Plan, UnreadableReport


def reviews_by(plan: Plan, student: Rater) -> QuerySet[Review]:
    return Review.objects.filter(assignment=plan.assignment_id, rater=student).exclude(kind=Review.Kind.SPOT_CHECK)


def _lock_while_open(plan: Plan) -> None:
    lock_assignment(plan.assignment)
    if plan.phase in ("upcoming", "closed"):
        raise Refused(_("Reviewing is not open."))


@transaction.atomic
def open_peer_review(plan: Plan, student: Rater) -> Review:
    """The review that the student has begun, or else their next. Opening one locks that work and their own."""
    _lock_while_open(plan)
    own = reviews_by(plan, student).filter(kind=Review.Kind.PEER).order_by("pk")
    if begun := own.filter(state=Review.State.DRAFT).first():
        return begun
    review = workflow_of(plan).next_review(student)
    if review is None:
        raise NothingToReview(_("There is nothing for you to review right now."))
    review.state = Review.State.DRAFT
    review.save(update_fields=["state"])
    seen = Q(submission=review.submission_id) | Q(submission=work_of(plan.assignment, student))
    HandIn.objects.filter(seen).update(locked=True)
    workflow_of(plan).review_changed(review)
    return review


def _open(plan: Plan, student: Rater, work: Submission, kind: str) -> Review:
    existing = reviews_by(plan, student).filter(submission=work).exclude(state=Review.State.VOID)
    existing.filter(state=Review.State.ASSIGNED).update(state=Review.State.DRAFT)
    return existing.first() or Review.objects.create(
        assignment=plan.assignment, submission=work, rater=student, kind=kind, state=Review.State.DRAFT
    )


@transaction.atomic
def open_self_assessment(plan: Plan, student: Rater) -> Review:
    _lock_while_open(plan)
    work = work_of(plan.assignment, student)
    if not plan.self_assessment or work is None or hand_in_of(work) is None or plan.phase == "submitting":
        raise NothingToReview(_("There is nothing for you to review right now."))
    return _open(plan, student, work, Review.Kind.SELF)


@transaction.atomic
def open_practice(plan: Plan, student: Rater) -> Review:
    """The first sample that the student has not finished."""
    _lock_while_open(plan)
    finished = reviews_by(plan, student).filter(state__in=FINISHED).values("submission")
    sample = samples_of(plan.assignment).exclude(pk__in=finished).first()
    if sample is None:
        raise NothingToReview(_("There is nothing for you to review right now."))
    return _open(plan, student, sample, Review.Kind.PRACTICE)


OPENERS = {"peer": open_peer_review, "self": open_self_assessment, "practice": open_practice}


@transaction.atomic
def submit_review(plan: Plan, review: Review, verdict: Verdict) -> None:
    """A review is taken until grading closes, even after its deadline. Sending the same one twice is harmless."""
    assignment = plan.assignment
    lock_assignment(assignment)
    refuse_if_erased(review.rater_id)
    review.refresh_from_db(fields=["state"], from_queryset=Review.objects.select_for_update())
    if review.state in FINISHED and verdict == Verdict.of(review):
        return
    if reason := why_final(plan, review):
        raise Refused(reason)
    rubric = list(assignment.criteria.filter(by_staff=False))
    if set(verdict.scores) != {line for line in rubric if line.takes_score}:
        raise InputError(_("Give a score for every criterion."))
    for about in required_comments(plan, rubric):
        if about not in verdict.comments:
            raise InputError(_("A required comment is missing."))
        if reason := why_too_short(plan, verdict.comments[about]):
            raise InputError(reason)
    reviews.write_scores(review, verdict.scores)
    verdict.write_comments(review)
    review.state, review.submitted_at = Review.State.SUBMITTED, timezone.now()
    review.save(update_fields=["state", "submitted_at"])
    workflow_of(plan).review_changed(review)
    ratings_changed(assignment)
    if review.kind == Review.Kind.PEER:
        signals.review_submitted.send(Assignment, assignment=assignment, review=review)


def why_final(plan: Plan, review: Review) -> str:
    """Why the review cannot be handed in now. Empty if it can."""
    if review.state in FINISHED:
        return _("You have handed in this review. Ask your instructor if you need to change it.")
    if review.state != Review.State.DRAFT:
        return _("This review is no longer needed.")
    return _("This assignment has closed.") if plan.phase == "closed" else ""


def required_comments(plan: Plan, rubric: list[Criterion]) -> list[Criterion | None]:
    """None is the comment on the work as a whole, which is the only one where there is a single score."""
    if len(rubric) == 1:
        return [None] if plan.comment_required or rubric[0].comment_required else []
    return [*(line for line in rubric if line.comment_required), *([None] if plan.comment_required else [])]


def why_too_short(plan: Plan, comment: str) -> str:
    """For a required comment. Empty if it is long enough."""
    least = plan.min_comment_words
    if not least or count_words(comment) >= least:
        return ""
    return ngettext("Write at least %(count)s word.", "Write at least %(count)s words.", least) % {"count": least}


@transaction.atomic
def report_unreadable(plan: Plan, review: Review, note: str) -> None:
    """The reviewer gets other work, and staff see the note."""
    _lock_while_open(plan)
    review.refresh_from_db(fields=["state"])
    reports = UnreadableReport.objects.filter(review__assignment=plan.assignment_id, review__rater=review.rater_id)
    if reports.filter(review=review).exists():
        return
    if reason := why_final(plan, review):
        raise Refused(reason)
    if review.kind != Review.Kind.PEER or reports.count() >= plan.reviews_each:
        raise Refused(_("You cannot give back any more work. Tell your instructor about it."))
    UnreadableReport.objects.create(review=review, note=note)
    # Even one that was handed in once and then reopened is no part of the student's share now.
    Review.objects.filter(pk=review.pk).update(state=Review.State.VOID, submitted_at=None)
    audit.record("report_unreadable", review.submission, Actor("person", review.rater_id), review=review.pk)
    request_allocation(plan.assignment)


@transaction.atomic
def take_off_list(plan: Plan, review: Review, *, by: Actor, reason: str = "") -> None:
    """For a review that is still to be written. One that is handed in is left out instead, which can be undone."""
    lock_with_plan(plan.assignment)
    state = Review.objects.filter(pk=review.pk).values_list("state", flat=True).first()
    if state is None:
        raise Refused(_("This review is no longer needed."))
    if state in FINISHED:
        raise Refused(_("This review has been handed in. You can leave it out."))
    reviews.void_review(review, by=by, reason=reason)
    request_allocation(plan.assignment)


@transaction.atomic
def reopen(plan: Plan, review: Review, *, by: Actor, reason: str = "") -> None:
    """Give a finished review back to its writer, with time to change it."""
    lock_assignment(plan.assignment)
    if plan.phase == "closed":
        raise Refused(_("Grading has closed. Reopen it first."))
    reviews.reopen_review(review, by=by, reason=reason)
    Review.objects.filter(pk=review.pk).update(due_at=catch_up_deadline(plan))
    request_allocation(plan.assignment)
