"""Entering by a link, and signing out."""

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.people.sign_in import pass_in
from peer_review.views.access import page
from peer_review.views.people.joining import keep_in_account


@never_cache
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Asks for a click first, so that no other site can sign a visitor in as somebody else."""
    pass_ = pass_in(token)
    person = permissions.holder_of(pass_) if pass_ else None
    if person and request.method == "POST":
        if "keep" not in request.POST:
            permissions.grant_pass(request, person, pass_)
            return redirect(person.course)
        if request.user.is_authenticated and keep_in_account(request, person):
            return redirect(person.course)
    return page(request, "people/enter", status=200 if person else 404, person=person)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("peer_review:index")
