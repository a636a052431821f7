"""An assignment's first page for staff: where it stands, what to do next, and how the class did."""

from dataclasses import asdict, dataclass
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.db.cached_counts import oldest
from peer_review.domain.assignments.next_steps import next_step
from peer_review.domain.assignments.phases import Phase, Status, status_of
from peer_review.domain.grades.class_results import ClassResults, class_results
from peer_review.domain.grades.preview import grade_counts
from peer_review.domain.grades.release_warnings import release_warnings
from peer_review.domain.ratings.counts import intake_counts
from peer_review.domain.reviewing_grades.releasing import count_at_earlier_weight
from peer_review.models import Assignment, Criterion
from peer_review.views.access import CourseRequest, course_view, page
from peer_review.views.assignments.forms import method_label

# A criterion stands out when its share of full marks is this far below the others' average.
WEAK_BY = 0.05


@dataclass(frozen=True)
class CriterionResult:
    criterion: Criterion
    average: float
    share: float
    is_weakest: bool


@course_view(permissions.is_staff)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    status, counts, intake = status_of(assignment), grade_counts.latest(assignment), intake_counts.latest(assignment)
    return page(
        request,
        "assignments/overview",
        assignment=status.assignment,
        standing=status,
        step=next_step(status, request.access),
        run=assignment.runs.order_by("number").last(),
        counts=counts.value,
        counts_outdated=bool(counts.at),
        counted_at=oldest(counts, intake),
        **asdict(intake.value),
        at_earlier_weight=assignment.released_at and count_at_earlier_weight.latest(assignment).value,
        without_work=0 if intake.value.unmatched else _without_work(status),
        method=method_label(assignment.method),
        **_results(status),
    )


def _without_work(status: Status) -> int:
    """Once it is too late to hand in, those who have been given neither zero nor an excuse."""
    assignment = status.assignment
    if status.plan is None or assignment.is_open or assignment.feedback_only:
        return 0
    return release_warnings.latest(assignment).value["without_submission"]


def _results(status: Status) -> dict[str, Any]:
    """None are shown while the only grades are ones that a run is about to replace."""
    assignment = status.assignment
    if not (assignment.released_at or status.phase == Phase.READY or status.is_graded_while_open):
        return {}
    latest = class_results.latest(assignment)
    results, outdated = latest.value, bool(latest.at)
    if results is None:
        return {"results_outdated": outdated}
    from consensus_grading.report.charts.distributions import binned

    edges, bars = results["edges"], results["bars"]
    chart = binned(edges, bars, _("Grade"), _("Count"), {_("Class average"): results["average"]})
    return {
        "results": results,
        "results_outdated": outdated,
        "chart": chart.svg(_("How the grades are spread"), _("The figures are in the table below.")),
        "bars": [
            (max(start, assignment.low), min(end, assignment.high), count)
            for start, end, count in zip(edges, edges[1:], bars, strict=False)
            if count
        ],
        "criteria": _criteria(assignment, results),
    }


def _criteria(assignment: Assignment, results: ClassResults) -> list[CriterionResult]:
    averages = dict(results["criteria"])
    lines = [line for line in assignment.criteria.all() if line.pk in averages and line.takes_score]
    shares = {line: (averages[line.pk] - line.low) / (line.high - line.low) for line in lines}
    lowest, *others = sorted(shares.values()) or [0]
    stands_out = bool(others) and sum(others) / len(others) - lowest >= WEAK_BY
    return [CriterionResult(line, averages[line.pk], s, stands_out and s == lowest) for line, s in shares.items()]
