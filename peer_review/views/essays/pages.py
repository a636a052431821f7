"""The essay scorer's page, for staff."""

import polars as pl
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from consensus_grading.essays.options import MAX_ALPHA, MIN_TO_BE_USEFUL
from consensus_grading.report.charts import scatter
from peer_review import permissions
from peer_review.conf import options
from peer_review.db.bulk import read_frame
from peer_review.domain.courses import slow_lists
from peer_review.domain.essays import opinions
from peer_review.models import Assignment
from peer_review.models.essays import SecondOpinion
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.exports.prepared import download
from peer_review.views.forms import Form
from peer_review.views.listing import Listing
from peer_review.views.numbers import WholeNumberField

MAX_POINTS = 1000


class TrainingSetForm(Form):
    percent = WholeNumberField(
        label=gettext_lazy("Essays to leave out, in percent"),
        help_text=gettext_lazy(
            "Those whose reviewers' comments are the most unusual go first. This seldom makes a scorer much better."
        ),
        min_value=0,
        max_value=round(100 * MAX_ALPHA),
        initial=0,
    )


def listed_essays(request: CourseRequest, assignment: Assignment) -> Listing:
    listing = Listing(request, "essays", searchable=False)
    found = slow_lists.DISAGREEMENTS.latest(assignment)
    rows = listing.narrow(found.rows, work="submission").select_related("submission__grade")
    return listing.show_found(found, rows.prefetch_related("submission__authors"))


@course_view(permissions.is_staff)
def overview(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opinion = opinions.opinion_on(assignment)
    useful = opinion is not None and opinion.state == SecondOpinion.State.USEFUL
    listing = listed_essays(request, assignment) if useful else None
    may_export = request.access.is_instructor and options().ALLOW_ESSAY_EXPORT
    return page(
        request,
        "essays/overview",
        opinion=opinion,
        fewest=MIN_TO_BE_USEFUL,
        listing=listing,
        rows=listing and listing.page(),
        chart=_chart(assignment) if useful else None,
        most_points=MAX_POINTS,
        form=TrainingSetForm() if may_export and opinion and opinion.kappa is not None else None,
    )


def _chart(assignment: Assignment) -> str:
    predictions = opinions.trusted_predictions(assignment)
    points = read_frame(
        predictions.filter(pk__in=predictions.order_by("pk").values("pk")[:MAX_POINTS]),
        score=("score", pl.Float64),
        predicted=("predicted", pl.Float64),
        disagrees=("disagrees", pl.Boolean),
    )
    return scatter(
        points["predicted"],
        points["score"],
        title=_("Each grade beside the scorer's estimate"),
        x_label=_("Scorer's estimate"),
        y_label=_("Grade"),
        highlight=points["disagrees"],
        highlight_label=_("Far apart"),
        x_limits=(assignment.low, assignment.high),
        y_limits=(assignment.low, assignment.high),
        diagonal=True,
    )


@course_view(permissions.is_staff)
def progress(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opinion = opinions.opinion_on(assignment)
    if opinion is None or opinion.state != SecondOpinion.State.WORKING:
        return JsonResponse({"done": True})
    return JsonResponse({"done": False, "value": opinion.percent_done, "label": _("Learning from the essays")})


@course_view(permissions.is_instructor)
@require_POST
def start(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opinions.switch_on(assignment, by=request.access.actor)
    return _back(assignment)


@course_view(permissions.is_instructor)
@require_POST
def stop(request: CourseRequest, assignment: Assignment) -> HttpResponse:
    opinions.switch_off(assignment, by=request.access.actor)
    messages.success(request, _("The second opinion is off, and its estimates are deleted."))
    return _back(assignment)


@course_view(permissions.is_instructor)
@require_POST
def training_set(request: CourseRequest, assignment: Assignment) -> HttpResponseBase:
    form = TrainingSetForm(request.POST)
    if not form.is_valid():
        messages.error(request, str(form.errors["percent"][0]))
        return _back(assignment)
    with showing_errors(request):
        return download(request, "training_set", alpha=form.cleaned_data["percent"] / 100)
    return _back(assignment)


def _back(assignment: Assignment) -> HttpResponse:
    return redirect("peer_review:essays", assignment.course.slug, assignment.pk)
