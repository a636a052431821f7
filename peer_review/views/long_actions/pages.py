"""Making a change: at once, or where it is large, through a page that follows the worker."""

import json
from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from peer_review import permissions
from peer_review.domain.long_actions import kinds
from peer_review.domain.long_actions.handing_over import do_at_once, hand_over
from peer_review.models.long_actions import LongAction
from peer_review.views.access import CourseRequest, Gone, course_view, page


def is_long(rows: int) -> bool:
    return rows > kinds.MAX_ROWS_AT_ONCE


def act(request: CourseRequest, kind: str, *, rows: int, onward: str = "", **options: Any) -> HttpResponse:
    """`rows` is how many ratings or grades it changes. A refusal is raised, unless it is the worker that meets it."""
    action = LongAction(
        course=request.access.course,
        assignment_key=request.assignment.pk if request.assignment else None,
        kind=kind,
        # As the database gives them back, so that a second click's compare equal.
        options=json.loads(msgspec.json.encode(options, order="deterministic")),
        language=get_language(),
        actor_kind=request.access.actor.kind,
        actor_key=request.access.actor.key,
        back=request.get_full_path(),
        onward=onward,
    )
    if is_long(rows):
        return redirect("peer_review:long_action", action.course.slug, hand_over(action).pk)
    done, *warnings = do_at_once(action)
    messages.success(request, done)
    for warning in warnings:
        messages.warning(request, warning)
    return redirect(_onward(action))


def _onward(action: LongAction) -> str:
    return action.onward or (action.assignment or action.course).get_absolute_url()


def _stage(action: LongAction) -> dict[str, Any]:
    if action.state == LongAction.State.WAITING:
        return {"value": 5, "label": _("Waiting for its turn")}
    return {"value": 50, "label": _("Under way. This can take a few minutes.")}


@course_view(permissions.is_staff)
def status(request: CourseRequest, action: int) -> HttpResponse:
    if not (found := request.access.course.long_actions.filter(pk=action).first()):
        raise Gone(
            _("This page is no longer kept"),
            _("The outcome of a large change is kept for a day, and until someone is erased."),
        )
    request.assignment = found.assignment
    return page(
        request,
        "long_actions/status",
        action=found,
        label=kinds.KINDS[found.kind].label,
        stage=_stage(found),
        onward=_onward(found),
    )


@course_view(permissions.is_staff)
def progress(request: CourseRequest, action: int) -> HttpResponse:
    found = request.access.course.long_actions.filter(pk=action).first()
    if found is None:
        return JsonResponse({"done": True}, status=404)
    return JsonResponse({"done": not found.is_under_way, **_stage(found)})
