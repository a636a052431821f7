"""The tools that no grade needs, on one page."""

from django.http import HttpResponse

from peer_review import permissions
from peer_review.domain.courses import slow_lists
from peer_review.domain.essays.opinions import opinion_on
from peer_review.models import Assignment
from peer_review.models.flags import Analysis
from peer_review.views.access import CourseRequest, course_view, page


@course_view(permissions.is_staff)
def tools(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    found = slow_lists.DISAGREEMENTS.latest(assignment)
    return page(
        request,
        "research/tools",
        has_run=assignment.runs.exists(),
        has_analysis=Analysis.objects.filter(assignment=assignment).exists(),
        has_essays=assignment.submissions.exclude(text="").filter(grade__isnull=False).exists(),
        opinion=opinion_on(assignment),
        disagreements=found.count(),
        counted_at=found.at,
    )
