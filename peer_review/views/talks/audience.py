"""From the code on the wall to a talk's review."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.talks.audience import begin_rating
from peer_review.models import Assignment, Submission
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.reviewing.student import to_my_assignment
from peer_review.views.talks.staff import talks_or_404


@never_cache
def door(request: HttpRequest, course: str, assignment: int) -> HttpResponse:
    """The code is only this address. It signs nobody in, and tells a stranger nothing, so a photo of it is harmless."""
    if access := permissions.access_to(request, course):
        return redirect(
            "peer_review:assignment" if access.is_staff else "peer_review:my_assignment", course, assignment
        )
    return page(request, "talks/door", login=resolve_url(settings.LOGIN_URL))


@course_view(permissions.is_student)
@require_POST
def rate(request: CourseRequest, assignment: Assignment, submission: Submission) -> HttpResponse:
    with showing_errors(request):
        review = begin_rating(talks_or_404(assignment), request.access.member, submission)
        return redirect("peer_review:my_review", request.access.course.slug, assignment.pk, review.pk)
    return to_my_assignment(assignment)
