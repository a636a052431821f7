"""What staff decide about comments and reviews, whether a flag or a student's report led them there.

Each fact is stored once: whether a comment is shown, on the comment, and whether a review counts, on the review.
A flag keeps only whether staff dismissed it. Its state follows from the three, so no two pages can disagree.
"""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.comments.reasons import Reason
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.ratings.reviews import exclude_review, restore_review
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Comment, Review
from peer_review.models.flags import Flag
from peer_review.models.reviewing import Plan

# These come in hundreds in some classes, and none of them keeps a comment from its student.
BULK_REASONS = (Reason.PASTED, Reason.EMPTY, Reason.SUBJECTIVITY)


@transaction.atomic
def leave_out(review: Review, *, by: Actor, reason: str = "") -> None:
    """It stops counting and its author no longer reads it, until `count_again`. Its flags wait as they are."""
    exclude_review(review, by=by, reason=reason)
    _after_recount(review)


@transaction.atomic
def count_again(review: Review, *, by: Actor, reason: str = "") -> None:
    restore_review(review, by=by, reason=reason)
    _after_recount(review)


def _after_recount(review: Review) -> None:
    review.flags.update(decided_at=timezone.now())
    if Plan.objects.filter(assignment=review.assignment_id).exists():
        request_allocation(review.assignment)


def _state_under_lock(flag: Flag) -> str:
    lock_assignment(flag.assignment)
    current = Flag.objects.filter(pk=flag.pk).with_state().first()
    if current is None:
        raise Refused(_("This flag no longer applies."))
    flag.reason = current.reason
    return str(current.state)


def _comments_of(flag: Flag) -> QuerySet[Comment]:
    comments = Comment.objects.filter(review=flag.review_id)
    return comments if flag.reason == Reason.REPORTED else comments.filter(pk=flag.comment_id or 0)


def _set_dismissed(flags: QuerySet[Flag], dismissed: bool) -> int:
    return flags.update(dismissed=dismissed, decided_at=timezone.now())


def _record(action: str, flag: Flag, by: Actor, reason: str) -> None:
    audit.record(action, flag.review.submission, by, reason, flag=flag.pk, review=flag.review_id)


@transaction.atomic
def dismiss_flag(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Staff looked and found nothing wrong. A comment that this flag held is let through."""
    state = _state_under_lock(flag)
    if state == Flag.State.DISMISSED:
        return
    if state != Flag.State.OPEN:
        raise Refused(_("Someone has already dealt with this flag. Undo that first."))
    _set_dismissed(Flag.objects.filter(pk=flag.pk), True)
    _record("dismiss_flag", flag, by, reason)
    if Comment.objects.filter(flag=flag, visibility=Comment.Visibility.HELD).update(
        visibility=Comment.Visibility.SHOWN
    ):
        _record("show_comment", flag, by, reason)


@transaction.atomic
def hide_comments(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """The student does not read the flagged comment, or any of a reported review. The scores still count."""
    _state_under_lock(flag)
    comments = _comments_of(flag)
    if not comments.exists():
        raise Refused(_("This review has no comment to hide."))
    # A comment's own flag is dealt with for as long as it is hidden. A report has to be told that staff have looked.
    Flag.objects.filter(pk=flag.pk, reason=Reason.REPORTED).update(dismissed=True)
    Flag.objects.filter(Q(pk=flag.pk) | Q(comment__in=comments)).update(decided_at=timezone.now())
    if comments.exclude(visibility=Comment.Visibility.HIDDEN).update(visibility=Comment.Visibility.HIDDEN):
        _record("hide_comment", flag, by, reason)


@transaction.atomic
def show_comments(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Staff have read what was hidden and let it through, so no flag holds it any longer."""
    _state_under_lock(flag)
    hidden = _comments_of(flag).filter(visibility=Comment.Visibility.HIDDEN)
    _set_dismissed(Flag.objects.filter(comment__in=hidden), True)
    if hidden.update(visibility=Comment.Visibility.SHOWN):
        _record("show_comment", flag, by, reason)


@transaction.atomic
def reopen_flag(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Put the flag back in the queue, and what it hid or let through as it was: held if it may insult, or shown."""
    state = _state_under_lock(flag)
    if state == Flag.State.EXCLUDED:
        raise Refused(_("This review was left out. Count it again first."))
    if state == Flag.State.OPEN:
        return
    _set_dismissed(Flag.objects.filter(pk=flag.pk), False)
    decided = _comments_of(flag).exclude(visibility=Comment.Visibility.PENDING)
    insulting = Q(flag__reason=Reason.INSULTING, flag__dismissed=False)
    decided.filter(insulting).update(visibility=Comment.Visibility.HELD)
    decided.filter(visibility=Comment.Visibility.HIDDEN).update(visibility=Comment.Visibility.SHOWN)
    _record("undo_flag", flag, by, reason)


@transaction.atomic
def undo_decision(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Take back whatever gives the flag its present state."""
    if _state_under_lock(flag) == Flag.State.EXCLUDED:
        count_again(flag.review, by=by, reason=reason)
    else:
        reopen_flag(flag, by=by, reason=reason)


@transaction.atomic
def decide_all(assignment: Assignment, reason: str, *, dismiss: bool, by: Actor, rater: int | None = None) -> int:
    """Dismiss every open flag of one minor reason, or open the dismissed ones again. `rater` narrows them."""
    if reason not in BULK_REASONS:
        raise Refused(_("Flags of this kind need a look one by one."))
    lock_assignment(assignment)
    flags = Flag.objects.filter(assignment=assignment, reason=reason)
    if rater is not None:
        flags = flags.filter(review__rater=rater)
    count = _set_dismissed(flags.in_state(Flag.State.OPEN if dismiss else Flag.State.DISMISSED), dismiss)
    if count:
        audit.record("dismiss_flag" if dismiss else "undo_flag", assignment, by, count=count, kind=reason)
    return count
