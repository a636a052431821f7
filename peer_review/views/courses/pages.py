"""The list of courses, and each course's home."""

from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from peer_review import permissions
from peer_review.domain.assignments.phases import statuses
from peer_review.domain.courses.editing import create_course, update_course
from peer_review.models.courses import LANGUAGES, Course, time_zones
from peer_review.views.access import CourseRequest, course_view, page, submitted
from peer_review.views.forms import Form, field_of


def zone_choices(chosen: str = "UTC") -> list[tuple[str, str]]:
    """Places only, and the course's own zone, which a platform may have set to another kind."""
    places = {name for name in time_zones() if "/" in name and not name.startswith("Etc/")}
    return [(name, name.replace("_", " ")) for name in sorted(places | {"UTC", chosen})]


def languages() -> list[tuple[str, str]]:
    names = [(code, str(LANG_INFO[code]["name_local"])) for code in LANGUAGES]
    return sorted(names, key=lambda pair: pair[0] not in ("en", "pt"))


class CourseForm(Form):
    title = field_of(Course, "title", label=gettext_lazy("Course title"))
    time_zone = forms.ChoiceField(
        label=gettext_lazy("Time zone"),
        help_text=gettext_lazy("Deadlines are set and shown in this zone."),
        initial="UTC",
    )
    language = forms.ChoiceField(label=gettext_lazy("Language that students write in"), choices=languages)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["title"].widget.attrs["autofocus"] = not self.initial
        zone = self.fields["time_zone"]
        assert isinstance(zone, forms.ChoiceField)
        zone.choices = zone_choices(self["time_zone"].initial)


@never_cache
def index(request: HttpRequest) -> HttpResponse:
    places = list(permissions.memberships(request).order_by("-course__created_at"))
    if not places and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    return page(request, "courses/index", places=places, can_create=permissions.can_create_course(request))


def create(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    if not permissions.can_create_course(request):
        raise PermissionDenied
    form = CourseForm(*submitted(request))
    form.fields["time_zone"].widget.attrs["data-own-zone"] = not form.is_bound
    if form.is_valid():
        return redirect(create_course(instructor=request.user, **form.cleaned_data))
    return page(request, "form", form=form, heading=_("New course"), button=_("Create the course"))


@course_view(permissions.is_member)
def home(request: CourseRequest) -> HttpResponse:
    assignments = request.access.course.assignments.order_by("-created_at", "-pk")
    if not request.access.is_staff:
        return page(request, "courses/student_home", assignments=assignments)
    return page(request, "courses/staff_home", statuses=statuses(assignments))


@course_view(permissions.is_instructor)
def settings(request: CourseRequest) -> HttpResponse:
    course = request.access.course
    form = CourseForm(*submitted(request), initial=forms.model_to_dict(course))
    if form.is_valid():
        update_course(course, by=request.access.actor, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(course)
    return page(request, "courses/settings", form=form)
