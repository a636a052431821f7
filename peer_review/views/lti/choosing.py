"""Picking or creating the assignment that a link in the LMS opens."""

from typing import Any

from django import forms
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from peer_review import permissions
from peer_review.domain.assignments.editing import create_assignment, single_score
from peer_review.domain.assignments.kinds import KINDS, starting_address
from peer_review.domain.lti import links
from peer_review.domain.lti.platforms import allow_framing, tool_urls
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Course
from peer_review.models.lti import LtiDelivery, LtiLink, LtiPassback, Question
from peer_review.views.access import CourseRequest, course_view, page, showing_errors
from peer_review.views.forms import Form, field_of
from peer_review.views.numbers import NumberField


class TitleAndScaleForm(Form):
    field_order = ["title", "kind"]

    title = field_of(Assignment, "title")
    low = NumberField(label=gettext_lazy("Lowest possible score"), initial=0)
    high = NumberField(label=gettext_lazy("Highest possible score"), initial=10)
    kind = forms.ChoiceField(
        label=gettext_lazy("What kind of assignment?"),
        help_text=gettext_lazy("You set this up when you first open the link."),
        choices=lambda: [
            (kind.key, format_html("{}<small>{}</small>", kind.label, kind.description)) for kind in KINDS
        ],
        initial=KINDS[0].key,
        widget=forms.RadioSelect,
        required=False,
    )

    @property
    def chosen_kind(self) -> str:
        return self.cleaned_data["kind"] if self.is_valid() else ""


def _chosen(
    request: HttpRequest, course: Course, by: Actor, title: str = ""
) -> tuple[Assignment | None, dict[str, Any]]:
    """The assignment that was picked or made, if any, and what the page needs."""
    form = TitleAndScaleForm(request.POST if "create" in request.POST else None, initial={"title": title})
    setting = LtiPassback.objects.filter(assignment=OuterRef("pk"))
    pulled, paused = setting.filter(question=Question.PULLED), setting.filter(paused=True)
    listed = course.assignments.annotate(pulled=Exists(pulled), paused=Exists(paused), columns=Count("lti_columns"))
    assignments: list[Assignment] = list(listed.order_by("-created_at", "-pk"))
    chosen = next((one for one in assignments if str(one.pk) == request.POST.get("pick")), None)
    if form.is_valid():
        with showing_errors(request, form):
            given = form.cleaned_data
            chosen = create_assignment(course, given["title"], single_score(given["low"], given["high"]), by=by)
    return chosen, {"form": form, "assignments": assignments}


@csrf_exempt
@never_cache
def deep_link(request: HttpRequest) -> HttpResponse:
    """The ticket stands in for both a session and a CSRF token."""
    ticket = request.POST.get("ticket", "")
    try:
        choice, platform = links.read_choice(ticket)
        allow_framing(request, platform.origins)
        person = links.chooser(choice)
    except Refused as refusal:
        return page(request, "lti/refused", status=400, reason=refusal)
    chosen, context = _chosen(request, person.course, Actor.of(person))
    if chosen is None:
        return page(request, "lti/choose", ticket=ticket, base_template="peer_review/lti/base.html", **context)
    request.posts_to_platform = True  # type: ignore[attr-defined]
    answer = links.answer_choice(choice, platform, chosen, tool_urls(request).launch, context["form"].chosen_kind)
    return page(request, "lti/forward", address=choice.return_url, fields={"JWT": answer})


@course_view(permissions.is_instructor)
def point(request: CourseRequest, link: int) -> HttpResponse:
    """For a link that was made without deep linking, or copied from another course."""
    course = request.access.course
    found = get_object_or_404(LtiLink, pk=link, context__course=course)
    chosen, context = _chosen(request, course, request.access.actor, found.title)
    if chosen is None:
        posted = LtiDelivery.objects.filter(column__context=found.context_id, column__url=found.column_url)
        return page(request, "lti/choose", link=found, posted=posted.exclude(stamp=None).count(), **context)
    links.point_link(found, chosen)
    return redirect(starting_address(chosen, context["form"].chosen_kind))
