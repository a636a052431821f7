"""Tokens, webhooks and delivery logs: a course's for its instructors, and a platform's for site operators."""

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.tokens import create_token, revoke_token
from peer_review.domain.webhooks.delivery import resend
from peer_review.domain.webhooks.subscriptions import subscribe, unsubscribe
from peer_review.models import Actor
from peer_review.models.integrations import NAME_LENGTH, URL_LENGTH, ApiPlatform, Delivery, Event, Owner
from peer_review.views.access import CourseRequest, course_view, operator_view, page, showing_errors, submitted
from peer_review.views.forms import Form
from peer_review.views.paging import paged


class TokenForm(Form):
    name = forms.CharField(label=gettext_lazy("What it is for"), max_length=NAME_LENGTH)
    read_only = forms.BooleanField(label=gettext_lazy("It may only read"), required=False)


class WebhookForm(Form):
    url = forms.CharField(label=gettext_lazy("Address"), max_length=URL_LENGTH, widget=forms.URLInput)
    events = forms.MultipleChoiceField(
        label=gettext_lazy("Events"), choices=Event.choices, initial=Event.values, widget=forms.CheckboxSelectMultiple
    )


class PlatformForm(Form):
    name = forms.CharField(label=gettext_lazy("Name of a new platform"), max_length=NAME_LENGTH)


def _key(request: HttpRequest, button: str) -> int | None:
    text = request.POST[button]
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _connections(request: HttpRequest, owner: Owner, by: Actor) -> HttpResponse:
    """A new secret is in this one response, and never in a redirect, a message or the session."""
    if "revoke" in request.POST:
        revoke_token(get_object_or_404(owner.api_tokens, pk=_key(request, "revoke")), by=by)
        messages.success(request, _("The token no longer works."))
        return redirect(request.path)
    token_form = TokenForm(request.POST if "add_token" in request.POST else None)
    webhook_form = WebhookForm(request.POST if "add_webhook" in request.POST else None)
    secret = None
    if token_form.is_valid():
        secret, token_form = create_token(owner, by=by, **token_form.cleaned_data), TokenForm()
    if webhook_form.is_valid():
        with showing_errors(request, webhook_form):
            _webhook, secret = subscribe(owner, by=by, **webhook_form.cleaned_data)
            webhook_form = WebhookForm()
    tried = Delivery.objects.filter(webhook=OuterRef("pk"), attempts__gt=0).order_by("-pk").values("problem")[:1]
    return page(
        request,
        "integrations/connections",
        owner=owner,
        tokens=owner.api_tokens.filter(revoked_at=None).order_by("pk"),
        webhooks=owner.webhooks.select_related("token").annotate(last_problem=Subquery(tried)).order_by("pk"),
        token_form=token_form,
        webhook_form=webhook_form,
        secret=secret,
        secret_is_token="add_token" in request.POST,
    )


def _deliveries(request: HttpRequest, owner: Owner, by: Actor, key: int, back: str) -> HttpResponse:
    webhook = get_object_or_404(owner.webhooks, pk=key)
    if "remove" in request.POST:
        unsubscribe(owner, webhook, by=by)
        messages.success(request, _("The webhook was removed."))
        return redirect(back)
    if "resend" in request.POST:
        resend(get_object_or_404(webhook.deliveries, pk=_key(request, "resend")))
        messages.success(request, _("The message will be sent again in a moment."))
        return redirect(request.get_full_path())
    rows = paged(request, webhook.deliveries.select_related("assignment").order_by("-pk"))
    return page(request, "integrations/deliveries", owner=owner, webhook=webhook, rows=rows, back=back)


@course_view(permissions.is_instructor)
def course_connections(request: CourseRequest) -> HttpResponse:
    return _connections(request, request.access.course, request.access.actor)


@course_view(permissions.is_instructor)
def course_deliveries(request: CourseRequest, webhook: int) -> HttpResponse:
    course = request.access.course
    back = reverse("peer_review:integrations", args=[course.slug])
    return _deliveries(request, course, request.access.actor, webhook, back)


@operator_view
def platforms(request: HttpRequest) -> HttpResponse:
    form = PlatformForm(*submitted(request))
    if form.is_valid():
        platform, _new = ApiPlatform.objects.get_or_create(name=form.cleaned_data["name"])
        return redirect("peer_review:api_platform", platform.pk)
    rows = ApiPlatform.objects.annotate(courses=Count("places")).order_by("name")
    return page(request, "integrations/platforms", form=form, platforms=rows)


@operator_view
def platform_connections(request: HttpRequest, api_platform: int) -> HttpResponse:
    return _connections(request, get_object_or_404(ApiPlatform, pk=api_platform), Actor("operator", request.user.pk))


@operator_view
def platform_deliveries(request: HttpRequest, api_platform: int, webhook: int) -> HttpResponse:
    owner, back = (
        get_object_or_404(ApiPlatform, pk=api_platform),
        reverse("peer_review:api_platform", args=[api_platform]),
    )
    return _deliveries(request, owner, Actor("operator", request.user.pk), webhook, back)
