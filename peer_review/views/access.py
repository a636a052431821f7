"""The gate in front of every page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from consensus_grading.errors import GradingError
from peer_review import permissions
from peer_review.conf import options
from peer_review.errors import InvalidValues
from peer_review.models import Assignment, Rater, Submission
from peer_review.permissions import Access, Rule

View = Callable[..., HttpResponseBase]


class CourseRequest(HttpRequest):
    """A request that has passed `course_view`. Templates read `access` and `assignment` from it."""

    access: Access
    assignment: Assignment | None


class Gone(Http404):
    """What an address named was used up, so the back button leads here. Its arguments are a heading and a reason."""


def course_view(rule: Rule) -> Callable[[View], View]:
    """Let in only members of the address's `course` whom `rule` allows, and fetch what the address names.

    `assignment`, `submission` and `person` arrive as instances that belong to the course. `course` is not passed on:
    it is `request.access.course`. To someone outside, a course that exists looks like one that does not.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: CourseRequest, course: str, **named: Any) -> HttpResponseBase:
            access = permissions.access_to(request, course)
            if access is None:
                if request.user.is_authenticated:
                    raise Http404
                return redirect_to_login(request.get_full_path())
            if not rule(access):
                raise PermissionDenied
            request.access, request.assignment = access, None
            if "assignment" in named:
                request.assignment = get_object_or_404(access.course.assignments, pk=named["assignment"])
                named["assignment"] = request.assignment
            if "submission" in named:
                named["submission"] = get_object_or_404(
                    Submission, pk=named["submission"], assignment=request.assignment
                )
                named["submission"].assignment = request.assignment
            if "person" in named:
                named["person"] = get_object_or_404(Rater, pk=named["person"], course=access.course)
            with timezone.override(access.course.time_zone):
                try:
                    response = view(request, **named)
                except Gone as gone:
                    response = page(request, "gone", status=404, heading=gone.args[0], lead=gone.args[1])
            # Grades must not stay in a shared computer's cache.
            add_never_cache_headers(response)
            return response

        guarded.rule = rule  # type: ignore[attr-defined]
        return guarded

    return decorate


def operator_view(view: View) -> View:
    """For pages that span courses."""

    @wraps(view)
    def guarded(request: HttpRequest, **named: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if not permissions.is_operator(request):
            raise PermissionDenied
        response = view(request, **named)
        add_never_cache_headers(response)
        return response

    return guarded


def page(request: HttpRequest, template: str, /, *, status: int = 200, **context: Any) -> HttpResponse:
    """Render `peer_review/<template>.html`, with the course and assignment that the address named."""
    access: Access | None = getattr(request, "access", None)
    shared = {
        "base_template": options().BASE_TEMPLATE,
        "access": access,
        "course": access.course if access else None,
        "assignment": getattr(request, "assignment", None),
    }
    return render(request, f"peer_review/{template}.html", shared | context, status=status)


@contextmanager
def showing_errors(request: HttpRequest, form: BaseForm | None = None) -> Iterator[None]:
    """Show a refused action's reasons on the form, or else as messages, and carry on after the block."""
    try:
        yield
    except GradingError as error:
        if isinstance(error, InvalidValues) and form is not None and error.error_dict.keys() <= form.fields.keys():
            form.add_error(None, error)
            return
        for problem in getattr(error, "problems", [str(error)]):
            if form is None:
                messages.error(request, problem)
            else:
                form.add_error(None, problem)


def submitted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's `data` and `files`: bound on POST, even an empty one, and unbound otherwise."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)
