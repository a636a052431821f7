"""Flags, and the check of a comment before it is handed in."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading.comments import reasons
from consensus_grading.comments.advice import Advice
from consensus_grading.errors import InputError
from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.shapes import Input, Name, Reason, Text
from peer_review.domain.flags import moderation
from peer_review.domain.flags.advice import MAX_EARLIER, check_comments
from peer_review.domain.flags.display import with_details
from peer_review.models import Assignment
from peer_review.models.flags import Flag, FlagState

DECISIONS = {
    "dismiss": moderation.dismiss_flag,
    "hide_comment": moderation.hide_comments,
    "show_comment": moderation.show_comments,
    "undo": moderation.undo_decision,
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
    action: Literal["dismiss", "hide_comment", "show_comment", "exclude_review", "undo"]
    reason: Reason = ""


class Draft(Input):
    comment: Annotated[str, Meta(max_length=20_000)]
    score: Annotated[float | None, Meta(description="The score that the comment explains.")] = None
    criterion: Annotated[Name | None, Meta(description="The score's criterion. Without it, the total.")] = None
    earlier: Annotated[list[Text], Meta(max_length=MAX_EARLIER, description="The writer's other comments.")] = []


class Hint(Struct):
    kind: Advice
    message: str


class Hints(Struct):
    advice: list[Hint]
    complete: Annotated[bool, Meta(description="False if there was no time or no model to look for abuse.")]


def check_comment(call: Call, assignment: Assignment, body: Draft) -> Hints:
    """Check a comment while its writer can still change it.

    Nothing is stored. Show the advice once, and let the writer send the comment as it is: it is screened later anyway.
    """
    scale = assignment.criteria.filter(key=body.criterion).first() if body.criterion else assignment
    if scale is None:
        raise InputError(_("The rubric has no criterion “%(key)s”.") % {"key": body.criterion})
    if body.score is not None and not scale.low <= body.score <= scale.high:
        raise InputError(_("The score must be from %(low)g to %(high)g.") % {"low": scale.low, "high": scale.high})
    share = None if body.score is None else (body.score - scale.low) / (scale.high - scale.low)
    check = check_comments(assignment.course, [(body.comment, share)], body.earlier)
    return Hints([Hint(each, each.message) for each in check.advice[0]], check.complete)


def _show(flag: Any) -> FlagInfo:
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
    A review that its student reported has a flag with the reason `reported`.
    """
    rows = Flag.objects.filter(assignment=assignment).in_state(query.state)
    if query.reason:
        rows = rows.filter(reason=query.reason)
    return page_of(call, with_details(rows), query, _show, ("-priority", "pk"))


def decide_flag(call: Call, assignment: Assignment, flag: int, body: Decision) -> FlagInfo:
    """Decide on a flag.

    A hidden comment's score still counts. Excluding a review grades the assignment again.
    """
    flags = with_details(Flag.objects.filter(assignment=assignment))
    found = get_object_or_404(flags, pk=flag)
    if body.action == "exclude_review":
        moderation.leave_out(found.review, by=call.by, reason=body.reason)
    else:
        DECISIONS[body.action](found, by=call.by, reason=body.reason)
    return _show(get_object_or_404(flags, pk=flag))
