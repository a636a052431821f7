from types import SimpleNamespace

import pytest
from django.conf import settings as site

from peer_review import system_checks

urlpatterns = []


def without(names, word):
    return [name for name in names if word not in name]


def templates(**changes):
    return [site.TEMPLATES[0] | changes]


def test_the_stand_alone_site_lacks_nothing():
    assert system_checks.check_host() == []


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("PEER_REVIEW", {"SITE_ADDRESS": ""}, "SITE_ADDRESS"),
        ("PEER_REVIEW", {"SITE_URL": "example.edu/peer"}, "SITE_URL"),
        ("PEER_REVIEW", {"ALLOWED_PRIVATE_HOSTS": "lms.internal"}, "must be a list"),
        ("PEER_REVIEW", {"SWEEP_SECONDS": "5"}, "SWEEP_SECONDS"),
        ("PEER_REVIEW", {"BASE_TEMPLATE": "absent.html"}, "absent.html"),
        ("PEER_REVIEW", None, "must be a dict"),
        ("INSTALLED_APPS", without(site.INSTALLED_APPS, "staticfiles"), "django.contrib.staticfiles"),
        ("MIDDLEWARE", without(site.MIDDLEWARE, "Csrf"), "CsrfViewMiddleware"),
        ("MIDDLEWARE", without(site.MIDDLEWARE, "Framing"), "FramingMiddleware"),
        ("MIDDLEWARE", [*without(site.MIDDLEWARE, "Framing"), system_checks.FRAMING], "before"),
        ("TEMPLATES", templates(APP_DIRS=False), "APP_DIRS"),
        ("TEMPLATES", templates(OPTIONS={}), "context_processors.request"),
        ("ROOT_URLCONF", __name__, "peer_review.urls"),
        ("USE_TZ", False, "USE_TZ"),
    ],
)
def test_a_missing_setting_is_named(settings, name, value, named):
    setattr(settings, name, value)
    assert named in system_checks.check_host()[0].msg


@pytest.mark.parametrize(("engine", "named"), [("sqlite3", "IMMEDIATE"), ("mysql", "PostgreSQL or SQLite")])
def test_an_unfit_database_is_named(monkeypatch, engine, named):
    databases = {"default": {"ENGINE": f"django.db.backends.{engine}"}}
    monkeypatch.setattr(system_checks, "settings", SimpleNamespace(USE_TZ=True, DATABASES=databases))
    assert named in next(system_checks._database()).msg


def test_a_missing_celery_app_is_named(monkeypatch):
    monkeypatch.setattr(system_checks, "celery_app", lambda: SimpleNamespace(conf=SimpleNamespace(broker_url=None)))
    assert "CELERY_BROKER_URL" in system_checks.check_host()[0].msg
