"""The language of a class's comments, and the analysis behind it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from consensus_grading.comments.charts import group_name, map_chart, profile_chart
from consensus_grading.comments.reasons import dimension_labels
from peer_review import permissions
from peer_review.domain.flags.analysis import analyse_again
from peer_review.models import Assignment
from peer_review.models.flags import Analysis
from peer_review.views.access import CourseRequest, course_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.numbers import NumberField


class SettingsForm(Form):
    group_by = forms.ChoiceField(
        label=gettext_lazy("Compare each comment with"), choices=Analysis.Grouping.choices, widget=forms.RadioSelect
    )
    percent = NumberField(
        label=gettext_lazy("Per cent of comments to flag for unusual language"),
        help_text=gettext_lazy("Leave it empty to flag only the comments that clearly stand out."),
        min_value=0,
        max_value=100,
        required=False,
    )


@course_view(permissions.is_staff)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    analysis = Analysis.objects.filter(assignment=assignment).first()
    settings = analysis or Analysis()
    percent = None if settings.alpha is None else round(100 * settings.alpha, 6)
    form = SettingsForm(*submitted(request), initial={"group_by": settings.group_by, "percent": percent})
    if form.is_valid():
        percent, group_by = form.cleaned_data["percent"], form.cleaned_data["group_by"]
        with showing_errors(request, form):
            analyse_again(assignment, by=request.access.actor, group_by=group_by, alpha=percent and percent / 100)
            return redirect(request.path)
    return page(request, "flags/language", analysis=analysis, form=form, **_pictures(settings.summary))


def _pictures(summary: dict[str, Any]) -> dict[str, Any]:
    # One group is the class's average, and has nothing to be compared with.
    if not summary or len(summary["overview"]["groups"]) < 2:
        return {}
    by_score = summary["group_by"] == Analysis.Grouping.SCORE
    measure = _("Score") if by_score else _("Score minus the grade")
    if not summary["in_points"]:
        measure = _("%(measure)s, in per cent of the scale") % {"measure": measure}
    return {
        "measure": measure,
        "profile_chart": profile_chart(summary["overview"], measure),
        "map_chart": map_chart(summary["overview"]),
        "dimensions": dimension_labels().values(),
        "groups": [(group_name(group), group) for group in summary["overview"]["groups"]],
    }


@course_view(permissions.is_staff)
@require_POST
def analyse(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        analyse_again(assignment, by=request.access.actor)
        messages.success(request, _("The comments are being analysed again."))
    return redirect("peer_review:flags", request.access.course.slug, assignment.pk)


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    analysis = Analysis.objects.filter(assignment=assignment, state=Analysis.State.RUNNING).defer("summary").first()
    if analysis is None:
        return JsonResponse({"done": True})
    read = analysis.chunks - len(analysis.waiting)
    label = _("Comparing the comments") if analysis.chunks and not analysis.waiting else _("Reading the comments")
    return JsonResponse({"done": False, "value": read / (analysis.chunks + 1), "label": label})
