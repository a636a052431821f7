"""Giving and withdrawing a staff grade."""

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.db.locks import lock_assignment
from peer_review.domain.ratings.reviews import spot_check, void_review
from peer_review.domain.reader.files import code_of
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.errors import Refused
from peer_review.models import Assignment, Rating, Review, Submission
from peer_review.models.reviewing import HandIn
from peer_review.permissions import Access

SCORES_SAMPLED = 5000  # enough to see what steps a class of any size uses


def staff_grades(assignment: Assignment) -> QuerySet[Review]:
    return assignment.reviews.filter(
        kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED, submission__is_sample=False
    )


def with_totals(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.annotate(total=Sum(F("ratings__score") * F("ratings__criterion__weight")))


def is_check(review: Review) -> bool:
    """False for marks on only the criteria that are staff's."""
    return review.ratings.filter(criterion__by_staff=False).exists()


def finely_scored(assignment: Assignment) -> set[int]:
    """The criteria on which imported scores fall between the whole points or the levels that the rubric offers."""
    levels = {line.pk: [level["points"] for level in line.levels] for line in assignment.criteria.all()}
    given = Rating.objects.filter(review__assignment=assignment, review__state=Review.State.SUBMITTED)
    sample = given.values_list("criterion", "score")[:SCORES_SAMPLED]
    return {key for key, score in sample if (score not in levels[key] if levels[key] else score % 1)}


def can_still_change(submission: Submission) -> bool:
    """A staff grade is final, so it must not be given to a version that its authors can replace."""
    unlocked = HandIn.objects.filter(Q(locked=False) | Q(returned=True), submission=submission)
    return submission.assignment.is_open and unlocked.exists()


def is_graded_blind(work: Submission) -> bool:
    """Work that can be read here is graded without its authors' names, as their peers graded it.

    For any other work staff need the names, to find it. Feedback without a grade is written to someone known.
    """
    return work.can_be_read_here and not work.assignment.feedback_only


def name_while_grading(work: Submission) -> str:
    """An id that this site gave says nothing of the authors, but another program's may."""
    return code_of(work, for_staff=hasattr(work, "hand_in")) if is_graded_blind(work) else work.name


def may_change(access: Access, review: Review) -> bool:
    return access.is_instructor or review.rater_id == access.member.pk


@transaction.atomic
def save_check(submission: Submission, verdict: Verdict, access: Access, *, replaces: int | None) -> Review:
    """`replaces` is the staff grade that the grader knew of, so that two colleagues never overwrite each other."""
    lock_assignment(submission.assignment)
    if can_still_change(submission):
        raise Refused(_("The authors can still change this work. Grade it once a reviewer has opened it."))
    earlier = staff_grades(submission.assignment).filter(submission=submission).first()
    if earlier and earlier.pk != replaces and earlier.rater != access.rater:
        raise Refused(_("Yours was not saved, because a colleague has assessed this work in the meantime."))
    if earlier:
        _require_own(access, earlier)
    if submission.assignment.feedback_only:
        if earlier and earlier.rater != access.rater:
            # What they now read is this grader's, and the colleague's open form must not write over it unseen.
            void_review(earlier, by=access.actor)
            earlier = None
        review = earlier or submission.reviews.create(
            assignment=submission.assignment,
            rater=access.rater,
            kind=Review.Kind.SPOT_CHECK,
            submitted_at=timezone.now(),
        )
    else:
        review = spot_check(submission, verdict.scores, by=access.actor, rater=access.rater)
    verdict.write_comments(review)
    return review


def withdraw_check(review: Review, access: Access) -> None:
    _require_own(access, review)
    void_review(review, by=access.actor)


def _require_own(access: Access, review: Review) -> None:
    if not may_change(access, review):
        raise Refused(_("Only an instructor can change a colleague's staff grade."))
