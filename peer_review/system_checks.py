"""System checks that name what a host project has left out."""

import re
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core import checks
from django.template import TemplateDoesNotExist, engines
from django.template.backends.django import DjangoTemplates
from django.urls import NoReverseMatch, reverse
from django.utils.module_loading import import_string

from peer_review.conf import Options, options
from peer_review.domain.jobs import celery_app

Messages = Iterator[checks.CheckMessage]

APPS = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages", "staticfiles")]
SESSIONS = "django.contrib.sessions.middleware.SessionMiddleware"
CSRF = "django.middleware.csrf.CsrfViewMiddleware"
MESSAGES = "django.contrib.messages.middleware.MessageMiddleware"
MIDDLEWARE = [SESSIONS, CSRF, "django.contrib.auth.middleware.AuthenticationMiddleware", MESSAGES]
FRAMING = "peer_review.lti.middleware.FramingMiddleware"
# What sets the cookies and headers that FRAMING adjusts.
AFTER_FRAMING = [
    SESSIONS,
    CSRF,
    MESSAGES,
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "csp.middleware.CSPMiddleware",
]
CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]


@checks.register("peer_review")
def check_host(**kwargs: Any) -> list[checks.CheckMessage]:
    # The other checks read the options.
    if faults := list(_options()):
        return faults
    return [message for check in (_apps, _middleware, _templates, _urls, _database, _celery) for message in check()]


def _error(number: int, message: str) -> checks.Error:
    return checks.Error(message, id=f"peer_review.E{number:03}")


def _warning(number: int, message: str) -> checks.Warning:
    return checks.Warning(message, id=f"peer_review.W{number:03}")


def _options() -> Messages:
    given, defaults = getattr(settings, "PEER_REVIEW", {}), {field.name: field.default for field in fields(Options)}
    if not isinstance(given, dict):
        yield _error(1, "PEER_REVIEW must be a dict.")
        return
    for name, value in given.items():
        if name not in defaults:
            yield _error(1, f"PEER_REVIEW has no option {name!r}. It has: {', '.join(defaults)}.")
        elif isinstance(defaults[name], tuple) and isinstance(value, str):
            yield _error(1, f"PEER_REVIEW[{name!r}] must be a list.")
        elif isinstance(defaults[name], int | float) and not isinstance(value, int | float):
            yield _error(1, f"PEER_REVIEW[{name!r}] must be like its default, {defaults[name]!r}, and not {value!r}.")
        elif name == "SITE_URL" and value and not re.fullmatch(r"https?://[^/?#\s]+/?", str(value)):
            yield _error(1, "PEER_REVIEW['SITE_URL'] must be like 'https://example.edu', without a path.")


def _apps() -> Messages:
    for name in APPS:
        if not apps.is_installed(name):
            yield _error(2, f"Add {name!r} to INSTALLED_APPS.")


def _position(path: str) -> int | None:
    """Where this middleware is listed, or a host's subclass of it."""
    for position, listed in enumerate(settings.MIDDLEWARE):
        ancestors = getattr(import_string(listed), "__mro__", ())
        if path in {f"{each.__module__}.{each.__name__}" for each in ancestors}:
            return position
    return None


def _middleware() -> Messages:
    for path in MIDDLEWARE:
        if _position(path) is None:
            yield _error(3, f"Add {path!r} to MIDDLEWARE.")
    framing = _position(FRAMING)
    if framing is None:
        yield _warning(1, f"Add {FRAMING!r} to the top of MIDDLEWARE, or an LMS cannot show these pages in a frame.")
        return
    for path in AFTER_FRAMING:
        if (position := _position(path)) is not None and position < framing:
            yield _error(4, f"List {FRAMING!r} before {path!r} in MIDDLEWARE.")


def _templates() -> Messages:
    for backend in engines.all():
        if isinstance(backend, DjangoTemplates) and _has(backend, "peer_review/page.html"):
            for path in CONTEXT_PROCESSORS:
                if path not in backend.engine.context_processors:
                    yield _error(5, f"Add {path!r} to the context_processors in TEMPLATES.")
            if not _has(backend, options().BASE_TEMPLATE):
                yield _error(6, f"PEER_REVIEW['BASE_TEMPLATE'] names {options().BASE_TEMPLATE!r}, which is not found.")
            return
    yield _error(5, "TEMPLATES needs a DjangoTemplates backend with APP_DIRS set to True.")


def _has(backend: DjangoTemplates, name: str) -> bool:
    """Without compiling it, which would load every tag library."""
    for loader in backend.engine.template_loaders:
        for source in loader.get_template_sources(name):
            try:
                source.loader.get_contents(source)  # type: ignore[union-attr]
            except TemplateDoesNotExist:
                continue
            return True
    return False


def _urls() -> Messages:
    try:
        reverse("peer_review:index")
    except (NoReverseMatch, AttributeError):
        yield _error(7, "Add path('peer/', include('peer_review.urls')) to ROOT_URLCONF, under any prefix.")


def _database() -> Messages:
    if not settings.USE_TZ:
        yield _error(8, "Set USE_TZ to True: deadlines and gradebook timestamps need time zones.")
    database: dict[str, Any] = settings.DATABASES.get("default", {})
    engine, chosen = database.get("ENGINE", ""), database.get("OPTIONS", {})
    if "mysql" in engine or "oracle" in engine:
        yield _error(9, "DATABASES['default'] must be PostgreSQL or SQLite.")
    if "sqlite" in engine and str(chosen.get("transaction_mode")).upper() != "IMMEDIATE":
        yield _warning(
            2,
            "Set DATABASES['default']['OPTIONS'] to {'transaction_mode': 'IMMEDIATE', 'timeout': 60}, "
            "or SQLite will report a locked database while the worker writes.",
        )


def _celery() -> Messages:
    if not celery_app().conf.broker_url:
        yield _warning(
            3,
            "No Celery app with a broker is loaded, so grading may never run. "
            "Set CELERY_BROKER_URL, and import your Celery app in your project's __init__.py.",
        )
