"""Entering by a link, and signing out."""

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peer_review import permissions
from peer_review.domain.people.sign_in import person_for
from peer_review.views.access import page


@never_cache
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Asks for a click first, so that no other site can sign a visitor in as somebody else."""
    person = person_for(token)
    if person and request.method == "POST":
        permissions.grant_pass(request, person)
        return redirect(person.course)
    return page(request, "people/enter", status=200 if person else 404, person=person)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("peer_review:index")
