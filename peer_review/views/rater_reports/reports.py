"""The rater bias report: the class, and each rater. It shows what the newest run stored."""

from functools import partial
from typing import Any

from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.rater_reports.reports import bias_by_criterion
from peer_review.models import Assignment, GradingRun, Rater, RaterResult, Review
from peer_review.views.access import CourseRequest, course_view, page
from peer_review.views.exports.prepared import download
from peer_review.views.listing import Listing
from peer_review.views.paging import paged, sorting

COLUMNS = {
    "reviewer": "rater__sort_name rater_id",
    "reviews": "ratings",
    "bias": "bias",
    "competence": "competence",
}
NOTES = {
    "harsh": Q(label="harsh"),
    "lenient": Q(label="lenient"),
    "erratic": Q(erratic=True),
    "same_score": Q(same_score=True),
    "changed": Q(changed=True),
}


@course_view(permissions.is_staff)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    from consensus_grading.consensus.diagnostics import ClassReport
    from consensus_grading.report import raters as wording

    run = assignment.runs.filter(state=GradingRun.State.DONE).order_by("number").last()
    if run is None or "class" not in run.summary:
        return page(request, "rater_reports/overview")
    summary, report = run.summary, ClassReport.from_dict(run.summary["class"])
    results, sort = assignment.rater_results.select_related("rater"), sorting(request, COLUMNS, "reviewer")
    charted = list(results.filter(rater__in=summary["charted"]))
    listing = Listing(request)
    results = listing.narrow(results, person="rater")
    if chosen := listing.choose("note", _("Notes"), {"": _("Any"), **wording.note_names()}):
        results = results.filter(NOTES[chosen])
    return page(
        request,
        "rater_reports/overview",
        report=report,
        findings=wording.class_findings(report),
        notes=[(note, name, summary["notes"][note]) for note, name in wording.note_names().items()],
        listing=listing,
        charted=len(charted),
        rows=listing.show(results.order_by(*sort.order), partial(remembered_count, assignment)).page(),
        sort=sort,
        anchor="each",
        glossary=wording.glossary(),
        **_charts(charted),
        **_listed(assignment, summary),
    )


def _charts(results: list[RaterResult]) -> dict[str, Any]:
    from consensus_grading.report.raters import bias_chart, competence_chart

    names, labelled = [result.rater for result in results], [bool(result.label) for result in results]
    bias, low, high, competence = (
        [getattr(result, name) for result in results] for name in ("bias", "bias_low", "bias_high", "competence")
    )
    return {
        "bias_chart": bias_chart(names, bias, low, high, labelled),
        "competence_chart": competence_chart(names, bias, competence, labelled),
    }


def _listed(assignment: Assignment, summary: dict[str, Any]) -> dict[str, Any]:
    """The run's lists with rows in place of keys, less whatever has been deleted since."""
    disputed, groups, surprising = summary["class"]["hard_to_grade"], summary["class"]["groups"], summary["surprising"]
    keys = [row["submission"] for row in disputed + surprising] + [key for row in groups for key in row["examples"]]
    work = assignment.submissions.defer("text").in_bulk(keys)
    people = assignment.course.raters.in_bulk([row["rater"] for row in surprising])
    return {
        "disputed": [row | {"submission": work[row["submission"]]} for row in disputed if row["submission"] in work],
        "groups": [row | {"examples": [work[key] for key in row["examples"] if key in work]} for row in groups],
        "surprising": [
            row | {"submission": work[row["submission"]], "rater": people[row["rater"]]}
            for row in surprising
            if row["submission"] in work and row["rater"] in people
        ],
        "surprising_count": summary["surprising_count"],
    }


@course_view(permissions.is_staff)
def reviewers_csv(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    return download(request, "reviewers")


@course_view(permissions.is_staff)
def detail(request: CourseRequest, assignment: Assignment, person: Rater) -> HttpResponse:
    from consensus_grading.consensus.diagnostics.evidence import SURPRISING
    from consensus_grading.report.raters import glossary

    history = list(person.results.select_related("assignment").order_by("assignment__closed_at", "assignment_id"))
    reviews = (
        person.reviews.filter(assignment=assignment, kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
        .select_related("submission__grade__result")
        .defer("submission__text")
        .order_by("submission__sort_name", "pk")
    )
    rows, ratings = paged(request, reviews), []
    for review in rows:
        grade = getattr(review.submission, "grade", None)
        for counted in grade.result.counted_reviews if grade and grade.result else ():
            if counted.review_id == review.pk:
                ratings.append((review.submission, counted, abs(counted.surprise or 0) >= SURPRISING))
    return page(
        request,
        "rater_reports/rater",
        person=person,
        result=next((result for result in history if result.assignment_id == assignment.pk), None),
        rows=rows,
        ratings=ratings,
        criteria=bias_by_criterion(assignment, person),
        trend_chart=_trend_chart(history),
        glossary=glossary(),
    )


def _trend_chart(history: list[RaterResult]) -> str:
    from consensus_grading.report import charts

    compared = [result for result in history if result.gap is not None]
    if len(compared) < 2:
        return ""
    gaps = [100 * result.details["gap"] / (result.assignment.high - result.assignment.low) for result in compared]
    return charts.lines(
        [result.assignment.title for result in compared],
        {_("Above the other reviewers"): [round(gap, 1) for gap in gaps]},
        title=_("Above or below the other reviewers, by assignment"),
        y_label=_("Per cent of the scale"),
        reference=0,
    )
