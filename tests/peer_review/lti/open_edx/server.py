"""Open edX's own LTI code on plain Django and SQLite. It runs in .venv-lti, and imports nothing of ours.

Only `lti_consumer.plugin.compat`, its bridge to the rest of Open edX, is replaced. The addresses under /test/ do what
course staff would do in Studio, and show what reached the gradebook.
"""

# ruff: noqa: E402
import json
import sys
from collections import defaultdict
from functools import cache
from socketserver import ThreadingMixIn
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.shortcuts import redirect
from django.urls import include, path


class Server(ThreadingMixIn, WSGIServer):
    pass


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


server = make_server("127.0.0.1", 0, None, Server, Quiet)
ADDRESS = f"http://127.0.0.1:{server.server_port}"
APPS = ["django.contrib.auth", "django.contrib.contenttypes", "rest_framework", "waffle", "lti_consumer"]
settings.configure(
    SECRET_KEY="only for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=APPS,
    MIGRATION_MODULES={name.rpartition(".")[2]: None for name in APPS},
    MIDDLEWARE=[f"{__name__}.as_staff", "edx_django_utils.cache.middleware.RequestCacheMiddleware"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    DEBUG_PROPAGATE_EXCEPTIONS=True,
    LMS_ROOT_URL=ADDRESS,
    PLATFORM_NAME="Simulated Open edX",
    OPENEDX_TELEMETRY=[],
    STATIC_URL="/static/",
    USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
)
django.setup()

from Cryptodome.PublicKey import RSA
from lti_consumer import api
from lti_consumer.data import Lti1p3LaunchData
from lti_consumer.exceptions import LtiError
from lti_consumer.models import Lti1p3Passport, LtiConfiguration
from lti_consumer.plugin import compat, views

COURSE = "course-v1:Simulated+Essays+2027"
scored, gradebook, members = {}, defaultdict(dict), {}


def as_staff(get_response):
    def handle(request):
        request.user = SimpleNamespace(id=1)
        return get_response(request)

    return handle


def block(location):
    return SimpleNamespace(
        has_score=scored[location.block_id],
        weight=10,
        display_name="Essay",
        scope_ids=SimpleNamespace(usage_id=location),
        is_past_due=lambda: False,
        max_score=lambda: 10,
        set_user_module_score=lambda user, share, *rest: gradebook[location.block_id].update({user: share}),
    )


def course_members(course):
    if not members:
        raise LtiError("above the enrolment limit")
    return members


compat.load_enough_xblock = compat.load_block_as_user = block
compat.get_course_members = course_members
compat.get_user_from_external_user_id = lambda subject: subject
compat.user_has_studio_write_access = lambda *arguments: True
compat.merge_course_forum_roles = lambda course, people: people
compat.batch_get_or_create_externalids = lambda users: {
    key: SimpleNamespace(external_user_id=member["subject"]) for key, member in members.items()
}
# The users that it would look up have a profile, which plain Django's lack.
views.get_user_model = lambda: SimpleNamespace(
    objects=SimpleNamespace(prefetch_related=lambda name: SimpleNamespace(filter=lambda **keys: []))
)


@cache
def private_key():
    return RSA.generate(2048).export_key().decode()


def add_component(request):
    given = json.loads(request.body)
    scored[given["name"]] = given.get("scored", True)
    passport = Lti1p3Passport.objects.create(
        lti_1p3_tool_keyset_url=given["keys"],
        lti_1p3_internal_private_key=private_key(),
        lti_1p3_internal_private_key_id=given["name"],
    )
    component = LtiConfiguration.objects.create(
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        location=f"block-v1:Simulated+Essays+2027+type@lti_consumer+block@{given['name']}",
        lti_1p3_passport=passport,
        lti_1p3_oidc_url=given["login"],
        lti_1p3_launch_url=given["launch"],
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=given["choose"],
        lti_advantage_enable_nrps=given.get("roster", False),
        lti_advantage_ags_mode=given.get("mode", "declarative"),
    )
    component.refresh_from_db()
    return JsonResponse(api.get_lti_1p3_launch_info(launch_data(component, "staff", "instructor")))


def launch_data(component, subject, role, **more):
    return Lti1p3LaunchData(
        user_id=subject,
        user_role=role,
        config_id=component.config_id,
        resource_link_id=str(component.location),
        context_id=COURSE,
        context_title="Simulated essays",
        **more,
    )


def open_component(request, name):
    [component] = [one for one in LtiConfiguration.objects.all() if one.location.block_id == name]
    custom = {"student_id": request.GET["student_id"]} if "student_id" in request.GET else {}
    data = launch_data(component, request.GET["subject"], request.GET["role"], custom_parameters=custom)
    if "deep" in request.GET:
        return redirect(api.get_lti_1p3_launch_start_url(data, deep_link_launch=True))
    return redirect(api.get_lti_1p3_content_url(data))


def enrol(request):
    members.clear()
    for key, (subject, role) in enumerate(json.loads(request.body).items()):
        members[key] = {"id": key, "subject": subject, "roles": [role]}
    return JsonResponse({})


urlpatterns = [
    path("api/", include("lti_consumer.plugin.urls")),
    path("test/components", add_component),
    path("test/open/<name>", open_component),
    path("test/members", enrol),
    path("test/gradebook", lambda request: JsonResponse(gradebook)),
]

call_command("migrate", run_syncdb=True, verbosity=0)
server.set_app(get_wsgi_application())
print(ADDRESS, flush=True)
server.serve_forever()
