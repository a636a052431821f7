"""A webhook's delivery log: a course's for its instructors, and a platform's for site operators."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.webhooks.delivery import resend
from peer_review.domain.webhooks.subscriptions import change_events, resume, unsubscribe
from peer_review.models import Actor
from peer_review.models.api_tokens import ApiPlatform, Owner
from peer_review.models.webhooks import URL_LENGTH, Event
from peer_review.views.access import CourseRequest, course_view, operator_view, page
from peer_review.views.forms import Form, posted_key
from peer_review.views.paging import paged


class EventsForm(Form):
    events = forms.MultipleChoiceField(
        label=gettext_lazy("Events"), choices=Event.choices, initial=Event.values, widget=forms.CheckboxSelectMultiple
    )


class WebhookForm(EventsForm):
    field_order = ["url"]

    url = forms.CharField(label=gettext_lazy("Address"), max_length=URL_LENGTH, widget=forms.URLInput)


def _deliveries(request: HttpRequest, owner: Owner, by: Actor, key: int, back: str) -> HttpResponse:
    webhook = get_object_or_404(owner.webhooks, pk=key)
    if "remove" in request.POST:
        unsubscribe(owner, webhook, by=by)
        messages.success(request, _("The webhook was removed."))
        return redirect(back)
    if "resend" in request.POST:
        resend(get_object_or_404(webhook.deliveries, pk=posted_key(request, "resend")))
        messages.success(request, _("The message will be sent again in a moment."))
        return redirect(request.get_full_path())
    if "resume" in request.POST:
        resume(owner, webhook, by=by)
        messages.success(request, _("New messages will be sent. Resend any earlier ones from the log."))
        return redirect(request.get_full_path())
    form = EventsForm(request.POST if "change" in request.POST else None, initial={"events": webhook.events})
    if form.is_valid():
        change_events(owner, webhook, form.cleaned_data["events"], by=by)
        messages.success(request, _("Saved."))
        return redirect(request.get_full_path())
    rows = paged(request, webhook.deliveries.select_related("assignment").order_by("-pk"))
    return page(request, "webhooks/deliveries", owner=owner, webhook=webhook, rows=rows, back=back, form=form)


@course_view(permissions.is_instructor)
def course_deliveries(request: CourseRequest, webhook: int) -> HttpResponse:
    course = request.access.course
    back = reverse("peer_review:api_tokens", args=[course.slug])
    return _deliveries(request, course, request.access.actor, webhook, back)


@operator_view
def platform_deliveries(request: HttpRequest, api_platform: int, webhook: int) -> HttpResponse:
    owner, back = (
        get_object_or_404(ApiPlatform, pk=api_platform),
        reverse("peer_review:api_token_platform", args=[api_platform]),
    )
    return _deliveries(request, owner, Actor("operator", request.user.pk), webhook, back)
