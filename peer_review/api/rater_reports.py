"""Grades."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import key_of
from peer_review.api.shapes import Name
from peer_review.models import Assignment, RaterResult


class RaterQuery(PageQuery):
    rater: Name | UnsetType = UNSET


class RaterReport(Struct):
    rater: str
    ratings: int
    bias: Annotated[float, Meta(description="Points above the class's raters. `bias_low` to `bias_high` is 90%.")]
    bias_low: float
    bias_high: float
    competence: float
    label: Annotated[str | None, Meta(description="Such as `lenient` or `harsh`. Null without clear evidence.")]
    details: dict[str, Any]


def list_raters(call: Call, assignment: Assignment, query: RaterQuery) -> Page[RaterReport]:
    """List what the newest run learned of each rater."""
    rows = assignment.rater_results.select_related("rater")
    if query.rater:
        rows = rows.filter(rater=key_of(assignment.course, query.rater))

    def show(row: RaterResult) -> RaterReport:
        figures = row.bias, row.bias_low, row.bias_high, row.competence
        return RaterReport(row.rater.external_id, row.ratings, *figures, row.label or None, row.details)

    return page_of(call, rows, query, show, ("rater_id",))
