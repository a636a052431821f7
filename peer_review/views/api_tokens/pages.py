"""Tokens and webhooks: a course's for its instructors, and a platform's for site operators."""

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peer_review import permissions
from peer_review.domain.api_tokens.issuing import create_token, revoke_token
from peer_review.domain.webhooks.subscriptions import subscribe
from peer_review.models import Actor
from peer_review.models.api_tokens import NAME_LENGTH, ApiPlatform, Owner
from peer_review.models.webhooks import Delivery
from peer_review.views.access import CourseRequest, course_view, operator_view, page, showing_errors, submitted
from peer_review.views.forms import Form, posted_key
from peer_review.views.webhooks.pages import WebhookForm


class TokenForm(Form):
    name = forms.CharField(label=gettext_lazy("What it is for"), max_length=NAME_LENGTH)
    read_only = forms.BooleanField(label=gettext_lazy("It may only read"), required=False)


class PlatformForm(Form):
    name = forms.CharField(label=gettext_lazy("Name of a new platform"), max_length=NAME_LENGTH)


def _connections(request: HttpRequest, owner: Owner, by: Actor) -> HttpResponse:
    """A new secret is in this one response, and never in a redirect, a message or the session."""
    if "revoke" in request.POST:
        revoke_token(get_object_or_404(owner.api_tokens, pk=posted_key(request, "revoke")), by=by)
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
        "api_tokens/connections",
        owner=owner,
        tokens=owner.api_tokens.filter(revoked_at=None).order_by("pk"),
        webhooks=owner.webhooks.select_related("token").annotate(last_problem=Subquery(tried)).order_by("pk"),
        token_form=token_form,
        webhook_form=webhook_form,
        secret=secret,
        secret_is_token="add_token" in request.POST,
    )


@course_view(permissions.is_instructor)
def course_connections(request: CourseRequest) -> HttpResponse:
    return _connections(request, request.access.course, request.access.actor)


@operator_view
def platforms(request: HttpRequest) -> HttpResponse:
    form = PlatformForm(*submitted(request))
    if form.is_valid():
        platform, _new = ApiPlatform.objects.get_or_create(name=form.cleaned_data["name"])
        return redirect("peer_review:api_token_platform", platform.pk)
    rows = ApiPlatform.objects.annotate(courses=Count("places")).order_by("name")
    return page(request, "api_tokens/platforms", form=form, platforms=rows)


@operator_view
def platform_connections(request: HttpRequest, api_platform: int) -> HttpResponse:
    return _connections(request, get_object_or_404(ApiPlatform, pk=api_platform), Actor("operator", request.user.pk))
