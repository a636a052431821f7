"""Django's admin, for site operators. Ratings and results are read-only: changes go through the course's pages."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from peer_review import models, permissions
from peer_review.domain.grading.runs import close_assignment

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin


class OperatorAdmin(ModelAdmin):
    """These lists span every course, so a model permission is not enough to see them."""

    show_full_result_count = False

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


@admin.register(models.Course)
class CourseAdmin(OperatorAdmin):
    list_display = ["title", "slug", "created_at"]
    search_fields = ["title", "slug"]
    fields = ["title", "slug"]
    prepopulated_fields = {"slug": ["title"]}


@admin.register(models.Rater)
class RaterAdmin(OperatorAdmin):
    list_display = ["external_id", "name", "course", "role", "active"]
    list_filter = ["role"]
    list_select_related = ["course"]
    search_fields = ["external_id", "name", "email"]
    raw_id_fields = ["course", "user"]
    fields = ["course", "external_id", "name", "role", "user"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # The course's own page changes a role, and also ends the sign-in links that the person had as a student.
        return ["course", "external_id", "role"] if obj else []


@admin.register(models.Assignment)
class AssignmentAdmin(ReadOnlyAdmin):
    list_display = ["title", "course", "state", "closes_at", "released_at", "reports"]
    list_filter = ["state"]
    list_select_related = ["course"]
    search_fields = ["title", "course__title"]
    actions = ["close_and_grade"]

    @admin.action(description=_("Close and grade"))
    def close_and_grade(self, request: HttpRequest, assignments: QuerySet[models.Assignment]) -> None:
        by = models.Actor("operator", request.user.pk)
        closed = sum(close_assignment(assignment, by=by) for assignment in assignments)
        messages.success(request, _("Assignments closed and sent for grading: %(count)s.") % {"count": closed})

    @admin.display(description=_("Reports"))
    def reports(self, assignment: models.Assignment) -> str:
        where = [assignment.course.slug, assignment.pk]
        pages = {"grades": _("Grades"), "rater_reports": _("Reviewers")}
        links = ((reverse(f"peer_review:{name}", args=where), label) for name, label in pages.items())
        return format_html_join(" · ", '<a href="{}">{}</a>', links)


for model, columns in {
    models.Criterion: ["title", "assignment", "low", "high", "weight"],
    models.Submission: ["external_id", "assignment", "attempt"],
    models.Review: ["id", "submission", "kind", "state"],
    models.Rating: ["id", "review_id", "criterion", "score"],
    models.Comment: ["id", "review_id", "for_author", "visibility"],
    models.GradingRun: ["id", "assignment", "number", "state", "method", "finished_at"],
    models.Result: ["id", "submission", "run_id", "grade", "mean", "median"],
    models.Grade: ["id", "submission", "value", "released_value", "version"],
    models.AuditEntry: ["created_at", "course", "action", "actor_kind"],
    models.Job: ["name", "course", "run_after", "attempts", "leased_until"],
}.items():
    admin.site.register(model, ReadOnlyAdmin, list_display=columns)
