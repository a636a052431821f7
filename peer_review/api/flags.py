"""Flags."""

from datetime import datetime
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.comments import reasons
from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import Input, Reason
from peer_review.domain.flags import queue
from peer_review.domain.flags.display import with_details
from peer_review.models import Assignment, Review
from peer_review.models.flags import Flag, FlagState

DECISIONS = {
    "dismiss": queue.dismiss_flag,
    "hide_comment": queue.hide_comment,
    "exclude_review": queue.exclude_flagged,
    "undo": queue.undo_decision,
}


class FlagQuery(PageQuery):
    state: FlagState = FlagState.OPEN
    reason: Annotated[reasons.Reason, Meta(description="The flag's first reason.")] | UnsetType = UNSET


class Finding(Struct):
    reason: str
    explanation: str


class FlagInfo(Struct):
    id: int
    submission: str
    rater: str | None
    criterion: str | None
    comment: str | None
    reasons: Annotated[list[Finding], Meta(description="The most important first.")]
    state: FlagState
    created_at: datetime


class Decision(Input):
    action: Literal["dismiss", "hide_comment", "exclude_review", "undo"]
    reason: Reason = ""


def _show(flag: Flag) -> FlagInfo:
    review, comment = flag.review, flag.comment
    return FlagInfo(
        id=flag.pk,
        submission=review.submission.external_id,
        rater=review.rater.external_id if review.rater else None,
        criterion=comment.criterion.key if comment and comment.criterion else None,
        comment=comment.text if comment else None,
        reasons=[Finding(facts["reason"], reasons.explain(facts["reason"], facts)) for facts in flag.evidence],
        state=FlagState(flag.state),
        created_at=flag.created_at,
    )


def list_flags(call: Call, assignment: Assignment, query: FlagQuery) -> Page[FlagInfo]:
    """List flagged comments and reviews, the most important first.

    Comments are analysed after each run, so flags come a little later than grades. A flag by itself changes no grade.
    """
    rows = assignment.flags.filter(state=query.state).exclude(review__state=Review.State.VOID)
    if query.reason:
        rows = rows.filter(reason=query.reason)
    return page_of(call, with_details(rows), query, _show, ("-priority", "pk"))


def decide_flag(call: Call, assignment: Assignment, flag: int, body: Decision) -> FlagInfo:
    """Decide on a flag.

    A hidden comment's score still counts. Excluding a review grades the assignment again.
    """
    found = get_object_or_404(with_details(assignment.flags.all()), pk=flag)
    DECISIONS[body.action](found, by=call.by, reason=body.reason)
    found.refresh_from_db(fields=["state"])
    return _show(found)
