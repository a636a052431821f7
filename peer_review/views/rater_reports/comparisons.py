"""The grading methods side by side, and choosing one."""

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from consensus_grading.consensus.methods import METHODS
from peer_review import permissions
from peer_review.domain.rater_reports.comparisons import choose_method, request_comparison
from peer_review.models import Assignment, GradingRun
from peer_review.models.rater_reports import Comparison
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.assignments.forms import method_label


@course_view(permissions.is_staff)
def compare(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    from consensus_grading.consensus.paper.fit import failure_reason, penalty_notice
    from consensus_grading.report.models import model_charts, model_glossary

    if request.method == "POST":
        with showing_errors(request):
            request_comparison(assignment)
        return redirect(request.path)
    comparison = Comparison.objects.filter(assignment=assignment).first()
    if comparison is None or comparison.finished_at is None or comparison.error:
        return page(request, "rater_reports/comparisons", comparison=comparison, total=len(METHODS))
    entries = [entry | {"label": method_label(entry["method"])} for entry in comparison.methods]
    usable = sorted((entry for entry in entries if entry["usable"]), key=lambda entry: entry.get("aic", float("-inf")))
    fitted = [entry for entry in usable if "aic" in entry]
    plotted = next((entry for entry in fitted if entry["method"] == request.GET.get("model")), next(iter(fitted), None))
    failed: dict[str, list[str]] = {}
    for entry in entries:
        if not entry["usable"]:
            failed.setdefault(failure_reason(entry["status"]), []).append(entry["label"])
    return page(
        request,
        "rater_reports/comparisons",
        comparison=comparison,
        usable=usable,
        fitted=fitted,
        failed=failed.items(),
        failed_count=len(entries) - len(usable),
        penalty_notice=penalty_notice() if any(entry["status"] == "penalised" for entry in fitted) else "",
        outdated=assignment.runs.filter(state=GradingRun.State.DONE, finished_at__gt=comparison.finished_at).exists(),
        plotted=plotted,
        charts=model_charts(plotted["plots"]) if plotted else [],
        glossary=model_glossary(),
    )


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> JsonResponse:
    running = Comparison.objects.filter(assignment=assignment, finished_at=None).first()
    count = len(running.methods) if running else len(METHODS)
    label = _("Tried %(count)s of %(total)s methods") % {"count": count, "total": len(METHODS)}
    return JsonResponse({"done": running is None, "value": count, "label": label})


@course_view(permissions.is_instructor)
@require_POST
def choose(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    with showing_errors(request):
        choose_method(assignment, request.POST.get("method", ""), by=request.access.actor)
        messages.success(
            request, _("The grading method is now “%(name)s”.") % {"name": method_label(assignment.method)}
        )
        return redirect(assignment)
    return redirect("peer_review:rater_reports_compare", assignment.course.slug, assignment.pk)
