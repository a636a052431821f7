"""One printable page of evidence for a course's grades."""

from django.http import HttpResponse
from django.utils import timezone

from consensus_grading.consensus.methods import DEFAULT_METHOD
from peer_review import permissions
from peer_review.domain.spot_checks.accuracy import course_accuracy
from peer_review.views.access import CourseRequest, course_view, page
from peer_review.views.assignments.forms import method_label


@course_view(permissions.is_staff)
def report(request: CourseRequest) -> HttpResponse:
    accuracy = course_accuracy(request.access.course)
    named = [method_label(method) for method in sorted(accuracy.methods)] if accuracy.methods - {DEFAULT_METHOD} else []
    return page(request, "spot_checks/accuracy", accuracy=accuracy, methods=named, today=timezone.now())
