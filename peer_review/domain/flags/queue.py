"""The queue of flags: adding to it, and what staff decide. A flag by itself changes no grade."""

from pathlib import Path
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from consensus_grading.comments.reasons import Reason, explain
from peer_review import signals
from peer_review.conf import options
from peer_review.db.bulk import write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.ratings.reviews import exclude_review, restore_review
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Comment, Review
from peer_review.models.flags import Flag

# These come in hundreds in some classes, and none of them keeps a comment from its student.
BULK_REASONS = (Reason.PASTED, Reason.EMPTY, Reason.SUBJECTIVITY)


def lexicon_folder() -> Path | None:
    return Path(options().LEXICON_DIR) if options().LEXICON_DIR else None


def add_flags(assignment: Assignment, table: pl.DataFrame, **constants: Any) -> None:
    """The caller holds the assignment's lock."""
    if len(table):
        newest = Flag.objects.aggregate(key=Max("pk"))["key"] or 0
        write_frame(Flag, table, assignment_id=assignment.pk, **constants)
        signals.comments_flagged.send(Assignment, assignment=assignment, flags=assignment.flags.filter(pk__gt=newest))


def reopen(flags: QuerySet[Flag]) -> int:
    return flags.update(state=Flag.State.OPEN, decided_at=None)


def hold_insults(flags: QuerySet[Flag]) -> None:
    insulting = Q(reason=Reason.INSULTING) | Q(comment__reading__insulting=True)
    waiting = flags.filter(insulting, state=Flag.State.OPEN).values("comment")
    Comment.objects.filter(pk__in=waiting, visibility=Comment.Visibility.SHOWN).update(
        visibility=Comment.Visibility.HELD
    )


def _lock(flag: Flag) -> None:
    lock_assignment(flag.assignment)
    try:
        flag.refresh_from_db(fields=["state", "reason"])
    except Flag.DoesNotExist:
        raise Refused(_("This flag no longer applies.")) from None


def _decide(flag: Flag, state: str) -> bool:
    """False if it was decided this way already, as after a double click."""
    _lock(flag)
    if flag.state == state:
        return False
    if flag.state != Flag.State.OPEN:
        raise Refused(_("Someone has already dealt with this flag. Undo that first."))
    flag.state, flag.decided_at = state, timezone.now()
    flag.save(update_fields=["state", "decided_at"])
    return True


def _record(action: str, flag: Flag, by: Actor, reason: str) -> None:
    audit.record(action, flag.review.submission, by, reason, flag=flag.pk, review=flag.review_id)


@transaction.atomic
def dismiss_flag(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Staff looked and found nothing wrong. A comment that was held is let through."""
    if _decide(flag, Flag.State.DISMISSED):
        _record("dismiss_flag", flag, by, reason)
        held = Comment.objects.filter(flag=flag, visibility=Comment.Visibility.HELD)
        if held.update(visibility=Comment.Visibility.SHOWN):
            _record("show_comment", flag, by, reason)


@transaction.atomic
def hide_comment(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """The student never reads the comment. Its score still counts."""
    if flag.comment_id is None:
        raise Refused(_("This review has no comment to hide."))
    if _decide(flag, Flag.State.HIDDEN):
        Comment.objects.filter(flag=flag).update(visibility=Comment.Visibility.HIDDEN)
        _record("hide_comment", flag, by, reason)


@transaction.atomic
def exclude_flagged(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """The review stops counting, and the assignment is graded again."""
    if _decide(flag, Flag.State.EXCLUDED):
        exclude_review(flag.review, by=by, reason=reason)


@transaction.atomic
def undo_decision(flag: Flag, *, by: Actor, reason: str = "") -> None:
    """Put the flag, its comment and its review back as they were."""
    _lock(flag)
    if flag.state == Flag.State.OPEN:
        return
    if flag.state == Flag.State.EXCLUDED:
        restore_review(flag.review, by=by, reason=reason)
    elif flag.state == Flag.State.HIDDEN:
        Comment.objects.filter(flag=flag).update(visibility=Comment.Visibility.SHOWN)
    own = Flag.objects.filter(pk=flag.pk)
    reopen(own)
    hold_insults(own)
    _record("undo_flag", flag, by, reason)


@transaction.atomic
def decide_all(assignment: Assignment, reason: str, *, dismiss: bool, by: Actor) -> int:
    """Dismiss every open flag of one minor reason, or open the dismissed ones again."""
    if reason not in BULK_REASONS:
        raise Refused(_("Flags of this kind need a look one by one."))
    lock_assignment(assignment)
    flags = assignment.flags.filter(reason=reason)
    if dismiss:
        count = flags.filter(state=Flag.State.OPEN).update(state=Flag.State.DISMISSED, decided_at=timezone.now())
    else:
        count = reopen(flags.filter(state=Flag.State.DISMISSED))
    if count:
        audit.record("dismiss_flag" if dismiss else "undo_flag", assignment, by, count=count, kind=reason)
    return count


def flags_table(assignment: Assignment) -> pl.DataFrame:
    """For exports: one row for each reason, most important first, with the outside ids."""
    lookups = ("review__submission__external_id", "review__rater__external_id", "comment__criterion__key")
    flags = assignment.flags.exclude(review__state=Review.State.VOID).order_by("-priority", "pk")
    rows = [
        (*names, facts["reason"], Reason(facts["reason"]).kind, explain(facts["reason"], facts), state)
        for *names, evidence, state in flags.values_list(*lookups, "comment__text", "evidence", "state").iterator()
        for facts in evidence
    ]
    columns = ("submission", "rater", "criterion", "comment", "reason", "kind", "evidence", "status")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
