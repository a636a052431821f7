"""A form's action happens once. A second click or a reload gets the first answer, with its messages.

Django masks the CSRF token afresh for each page, so the same token, address, values and session mean the same sending
of the same form. No template or view has to take part, and a host project has nothing to set up.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.urls import URLPattern, URLResolver
from django.utils.cache import add_never_cache_headers

from peer_review.conf import options
from peer_review.domain.receipts import Sending

View = Callable[..., HttpResponseBase]

# A form holds one of these, and it differs for each page. The picker inside an LMS has a ticket and no cookies.
PAGE_MARKS = ("csrfmiddlewaretoken", "ticket")
# What a view leaves on its request for `FramingMiddleware`.
FRAMING = ("lti_framers", "posts_to_platform")
# How Django marks up a form's errors. Users' text cannot hold it, since its quotation mark is escaped.
FORM_ERRORS = b'<ul class="errorlist'
WAIT_SECONDS, PAUSE_SECONDS = 30.0, 0.05


def each_once(patterns: Iterable[URLPattern | URLResolver]) -> list[URLPattern | URLResolver]:
    """The same addresses, each behind `once`."""
    guarded = [copy(each) for each in patterns]
    for each in guarded:
        if isinstance(each, URLResolver):
            each.url_patterns = each_once(each.url_patterns)
        else:
            each.callback = once(each.callback)
    return guarded


def once(view: View) -> View:
    """It goes outside a view's own checks, since the first click may have deleted what the address names."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **named: Any) -> HttpResponseBase:
        if not _is_from_a_page(request):
            return view(request, *args, **named)
        sending, patience = _sending(request), time.monotonic() + WAIT_SECONDS
        while not sending.claim():
            if answer := sending.answer():
                if not answer["session"] or request.session.exists(answer["session"]):
                    return _repeat(request, answer)
                # It signed someone in who has signed out since, so this is a new sign-in.
                sending.forget()
            elif time.monotonic() > patience:
                return _under_way(request)
            time.sleep(PAUSE_SECONDS)
        return _act(request, sending, lambda: view(request, *args, **named))

    return guarded


def _is_from_a_page(request: HttpRequest) -> bool:
    """A script that copies the CSRF cookie into its forms sends the same value each time, and means each of them."""
    marks = {request.POST.get(name) for name in PAGE_MARKS}
    return request.method == "POST" and bool(marks - {None, "", request.META.get("CSRF_COOKIE")})


def _sending(request: HttpRequest) -> Sending:
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    sent = hashlib.sha256(json.dumps([request.get_full_path(), session, list(request.POST.lists())]).encode())
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            sent.update(json.dumps([name, upload.name, upload.size]).encode())
            for chunk in upload.chunks():
                sent.update(chunk)
            upload.seek(0)
    return Sending(sent.hexdigest(), session or request.META.get("CSRF_COOKIE") or sent.hexdigest())


def _act(request: HttpRequest, sending: Sending, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    session, earlier, answer = request.session.session_key, len(_messages(request)), None
    try:
        response = view()
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        answer = _answer(request, response, session, earlier)
        return response
    finally:
        # What the action did or raised matters more than its receipt.
        with suppress(DatabaseError):
            if answer:
                sending.keep(answer, is_page=answer["status"] == 200)
            else:
                sending.forget()


def _answer(
    request: HttpRequest, response: HttpResponseBase, session: str | None, earlier: int
) -> dict[str, Any] | None:
    """None where a repeat does no harm and should run: a refusal, a download, a draft's quiet save or signing out."""
    if not isinstance(response, HttpResponse) or response.status_code not in (200, 302, 303):
        return None
    said = _messages(request)[earlier:]
    if FORM_ERRORS in response.content or any(level == messages.ERROR for level, _text in said):
        return None
    signed_in = request.session.session_key != session and request.session.modified
    if signed_in:
        if request.session.is_empty():
            return None
        # A repeat may open the new session before this request's middleware has saved it.
        request.session.save()
    return {
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "content": response.content.decode("latin-1"),
        "messages": [] if response.status_code == 200 else said,
        "session": request.session.session_key if signed_in else None,
        "framing": {name: getattr(request, name) for name in FRAMING if hasattr(request, name)},
    }


def _repeat(request: HttpRequest, answer: dict[str, Any]) -> HttpResponse:
    """After a second click the browser drops the first answer, with or without the cookies that came with it."""
    location = answer["headers"].get("Location")
    response = HttpResponseRedirect(location) if location else HttpResponse()
    response.status_code, response.content = answer["status"], answer["content"].encode("latin-1")
    for name, value in answer["headers"].items():
        response[name] = value
    for cookie in answer["cookies"]:
        response.cookies.load(cookie)
    if answer["session"]:
        request.session = type(request.session)(answer["session"])
        request.session.modified = True
        rotate_token(request)
    unread = _messages(request)
    for level, text in answer["messages"]:
        if (level, text) not in unread:
            messages.add_message(request, level, text)
    vars(request).update(answer["framing"])
    return response


def _messages(request: HttpRequest) -> list[tuple[int, str]]:
    """The visitor's messages, without marking them as read."""
    storage: Any = messages.get_messages(request)
    used, found = storage.used, list(storage)
    storage.used = used
    # Django turns lazy text into a string that it can store only in messages that were never looked at.
    for message in found:
        message.message = str(message)
    return [(message.level, message.message) for message in found]


def _under_way(request: HttpRequest) -> HttpResponse:
    response = render(request, "peer_review/under_way.html", {"base_template": options().BASE_TEMPLATE}, status=202)
    add_never_cache_headers(response)
    return response
