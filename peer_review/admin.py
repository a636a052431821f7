"""Django's admin, for site operators. Ratings and results are read-only: changes go through the course's pages."""

from copy import copy
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet, URLField
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from consensus_grading.errors import GradingError
from peer_review import models, permissions
from peer_review.domain.courses.editing import create_course, update_course
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people.members import add_person, update_person
from peer_review.domain.people.places import detach_account

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin


class OperatorAdmin(ModelAdmin):
    """These lists span every course, so a model permission is not enough to see them."""

    show_full_result_count = False
    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def has_module_permission(self, request: HttpRequest) -> bool:
        return permissions.is_operator(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return permissions.is_operator(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return permissions.is_operator(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return permissions.is_operator(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(OperatorAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def _operator(request: HttpRequest) -> models.Actor:
    return models.Actor("operator", request.user.pk)


class EditingAdmin(OperatorAdmin):
    """Saves through the domain, so that the pages' rules hold here too, and the course's log has the change."""

    def store(self, stored: Any, values: dict[str, Any], by: models.Actor) -> Any:
        """Change the stored row, or add one if there is none, and return it."""
        raise NotImplementedError

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        store, stored = self.store, copy(obj)

        class StoringForm(super().get_form(request, obj, change, **kwargs)):  # type: ignore[misc]
            def is_valid(self) -> bool:
                # The admin can show a refusal beside what was typed only if it comes now.
                if super().is_valid():
                    values = {name: self.cleaned_data[name] for name in (self.changed_data if stored else self.fields)}
                    try:
                        with transaction.atomic():
                            self.instance = store(stored, values, _operator(request))
                    except GradingError as error:
                        self.add_error(None, str(error))
                return not self.errors

        return StoringForm

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The form has stored it."""


@admin.register(models.Course)
class CourseAdmin(EditingAdmin):
    list_display = ["title", "slug", "created_at"]
    search_fields = ["title", "slug"]
    fields = ["title", "slug", "time_zone", "language"]
    prepopulated_fields = {"slug": ["title"]}

    def store(self, stored: models.Course | None, values: dict[str, Any], by: models.Actor) -> models.Course:
        if stored is None:
            return create_course(**values)
        update_course(stored, by=by, **values)
        return stored


@admin.register(models.Rater)
class RaterAdmin(EditingAdmin):
    list_display = ["external_id", "name", "course", "role", "active"]
    list_filter = ["role"]
    list_select_related = ["course"]
    search_fields = ["external_id", "name", "email"]
    raw_id_fields = ["course", "user"]
    fields = ["course", "external_id", "name", "role", "user"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["course", "external_id", "role"] if obj else []

    def store(self, stored: models.Rater | None, values: dict[str, Any], by: models.Actor) -> models.Rater:
        if stored is None:
            account = values.pop("user")
            stored, values = add_person(by=by, **values), {"user": account} if account else {}
        if "user" in values:
            detach_account(stored, by=by)
        if values:
            update_person(stored, by=by, **values)
        return stored


@admin.register(models.Assignment)
class AssignmentAdmin(ReadOnlyAdmin):
    list_display = ["title", "course", "state", "closes_at", "released_at", "reports"]
    list_filter = ["state"]
    list_select_related = ["course"]
    search_fields = ["title", "course__title"]
    actions = ["close_and_grade"]

    @admin.action(description=_("Close and grade"))
    def close_and_grade(self, request: HttpRequest, assignments: QuerySet[models.Assignment]) -> None:
        closed = sum(close_assignment(assignment, by=_operator(request)) for assignment in assignments)
        messages.success(request, _("Assignments closed and sent for grading: %(count)s.") % {"count": closed})

    @admin.display(description=_("Reports"))
    def reports(self, assignment: models.Assignment) -> str:
        where = [assignment.course.slug, assignment.pk]
        pages = {"grades": _("Grades"), "rater_reports": _("Reviewers")}
        links = ((reverse(f"peer_review:{name}", args=where), label) for name, label in pages.items())
        return format_html_join(" · ", '<a href="{}">{}</a>', links)


def _key(name: str, heading: Any) -> Any:
    """A column with a related row's key, which needs no join."""
    return admin.display(description=heading, ordering=name)(lambda row: getattr(row, name))


_REVIEW = _key("review_id", _("review"))

for model, columns in {
    models.Criterion: ["title", "assignment", "low", "high", "weight"],
    models.Submission: ["external_id", "assignment", "attempt"],
    models.Review: ["id", "submission", "kind", "state"],
    models.Rating: ["id", _REVIEW, "criterion", "score"],
    models.Comment: ["id", _REVIEW, "for_author", "visibility"],
    models.GradingRun: ["id", "assignment", "number", "state", "method", "finished_at"],
    models.Result: ["id", "submission", _key("run_id", _("grading run")), "grade", "mean", "median"],
    models.Grade: ["id", "submission", "value", "released_value", "version"],
    models.StudentGrade: ["id", _key("rater_id", _("person")), "status", "value", "released_value", "version"],
    models.AuditEntry: ["created_at", "course", "action", "actor_kind"],
    models.Job: ["name", "course", "run_after", "attempts", "leased_until"],
}.items():
    admin.site.register(model, ReadOnlyAdmin, list_display=columns)
