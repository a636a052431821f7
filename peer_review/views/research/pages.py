"""The tools that no grade needs, on one page."""

from django.http import HttpResponse

from peer_review import permissions
from peer_review.db.cached_counts import remembered_count
from peer_review.domain.essays.opinions import disagreements, opinion_on
from peer_review.models import Assignment
from peer_review.models.flags import Analysis
from peer_review.views.access import CourseRequest, course_view, page


@course_view(permissions.is_staff)
def tools(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opinion = opinion_on(assignment)
    return page(
        request,
        "research/tools",
        has_run=assignment.runs.exists(),
        has_analysis=Analysis.objects.filter(assignment=assignment).exists(),
        has_essays=assignment.submissions.exclude(text="").filter(grade__isnull=False).exists(),
        opinion=opinion,
        disagreements=remembered_count(assignment, disagreements(assignment)) if opinion else 0,
    )
