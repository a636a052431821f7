"""Tokens, limits, the error shape, and independence from a host's settings."""

import json
import subprocess
import sys
import tracemalloc
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from peer_review.api.openapi import document
from peer_review.api.reading import MAX_BODY_BYTES, MAX_COMMAS
from peer_review.domain.api_tokens.issuing import find_token, revoke_token
from peer_review.models import Course
from peer_review.models.api_tokens import ApiPlatform, ApiToken
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.page_data.api import make_rows
from tests.peer_review.processes import site_environment

OPERATIONS = [(method.upper(), path) for path, methods in document()["paths"].items() for method in methods]


def test_every_operation_needs_a_live_token_for_its_own_course(cast, api):
    assignment = cast.rated()
    values = make_rows(cast, assignment, {}) | {"assignment": assignment.pk, "flag": 1, "batch": 1, "learner": "s7"}
    values |= {"review": 1, "appeal": 1}
    reader, revoked, stranger = Api(cast.course, read_only=True), Api(cast.course), Api(make_cast("other", 2).course)
    platform, browser = Api(ApiPlatform.objects.create(name="Another platform")), signed_in(cast.instructor)
    revoke_token(find_token(revoked.token), by=cast.by)
    for method, template in OPERATIONS:
        path = "/api/v1" + template.format(**values)
        for response in (browser.generic(method, path), revoked.send(method, path)):
            assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer"), path
            assert set(response.json()) == {"code", "message", "problems"}
        # This assignment only imports ratings, so it has no plan, and nobody has a status or a file in it.
        readable = (404, 409) if template.endswith(("/plan/", "/status/{learner}/", "/{number}/")) else (200, 400)
        assert reader.send(method, path).status_code in (readable if method == "GET" else (403,)), path
        if "{assignment}" in template or "{webhook}" in template:
            for outsider in (stranger, platform):
                assert outsider.send(method, path, {}).status_code in (
                    (404,) if "{assignment}" in template else (400, 404)
                )
    for outsider in (stranger, platform):
        assert outsider.every("assignments/") == outsider.every("webhooks/") == []
        outsider.get("people/s7/?course=course", 404)
    assert "no-store" in api.send("GET", "assignments/")["Cache-Control"]


def test_a_platform_makes_and_reaches_its_own_courses(api):
    one, two = (Api(ApiPlatform.objects.create(name=name)) for name in ("One", "Two"))
    course, essay = {"external_id": "v1:a/b", "title": "Writing"}, {"external_id": 1, "title": "A", "low": 0, "high": 5}
    made = one.post("courses/", course, 201)
    assert [one.post("courses/", course)] == [made] == one.every("courses/")
    assert two.post("courses/", course, 201)["slug"] != made["slug"]
    api.post("courses/", course, 403)
    api.call("DELETE", "courses/course/", status=403)
    one.post("courses/", course | {"time_zone": "Mars"}, 400)

    assert "?course=" in one.post("assignments/", essay, 400)["message"]
    work = address_of(one.post("assignments/?course=v1:a/b", essay, 201)["id"])
    assert one.get(work)["course"] == "v1:a/b"
    two.get(work, 404)
    one.call("DELETE", "courses/v1:a/b/", status=202)
    run_jobs()
    assert not Course.objects.filter(title="Writing", api_place__platform__name="One").exists()
    assert len(two.every("courses/")) == 1


def test_the_command_prints_only_a_token_and_stores_only_its_hash(cast):
    call_command("create_token", "course", stdout=(out := StringIO()))
    [token] = out.getvalue().splitlines()
    assert find_token(token).course == cast.course
    assert token[4:-4] not in str(ApiToken.objects.values().get())
    call_command("create_token", "--platform", "MOOC", "--read-only", stdout=(out := StringIO()))
    assert find_token(out.getvalue().strip()).read_only
    with pytest.raises(CommandError, match="no course"):
        call_command("create_token", "absent")


def test_each_token_has_its_own_rate(cast, api, settings):
    settings.PEER_REVIEW = {"API_RATE": "2/minute"}
    responses = [api.send("GET", "assignments/") for _ in range(3)]
    assert [each.status_code for each in responses] == [200, 200, 429]
    assert responses[2].json()["code"] == "throttled"
    assert 0 < int(responses[2]["Retry-After"]) <= 60
    Api(cast.course).get("assignments/")


def test_every_refusal_has_one_shape(api):
    work = api.assignment()
    refusals = [
        (api.send("GET", "nowhere/"), "not_found"),
        (api.send("GET", "no%0Awhere/"), "not_found"),
        (api.send("POST", work + "close"), "not_found"),
        (api.send("GET", f"assignments/{10**30}/"), "not_found"),
        (api.send("GET", work + "learners/%00/"), "not_found"),
        (api.send("PUT", work), "method_not_allowed"),
        (api.send("GET", work + "close/"), "method_not_allowed"),
        (api.client.post("/api/v1/assignments/", {"title": "A form"}), "unsupported_media_type"),
        (api.send("POST", "assignments/", b'{"title": "\xff"}'), "invalid"),
        (api.send("POST", work + "ratings/", b'[{"score": NaN}]'), "invalid"),
        (api.send("PATCH", work, {"closes_at": "0001-01-01T00:00:00+10:00"}), "invalid"),
        (api.send("GET", work + "grades/?lerner=s1"), "invalid"),
        (api.send("GET", work + "grades/?learner="), "invalid"),
        (api.send("GET", work + "grades/?" + "a&" * 2000), "invalid"),
        # As a WSGI server passes on a chunked body. Read as empty, it would lose the caller's conditions.
        (api.client.generic("POST", f"/api/v1/{work}reopen/", headers={"Transfer-Encoding": "chunked"}), "invalid"),
        (api.send("GET", work + "grades/?cursor=WzFd"), "invalid"),
        (api.send("GET", work + "grades/?changed_since=2026-01-01T00:00:00"), "invalid"),
        (api.send("POST", work + "release/"), "conflict"),
        (Client().get("/api/v1/assignments/", headers={"Authorization": "Bearer é"}), "unauthenticated"),
    ]
    for response, code in refusals:
        error = response.json()
        assert (error["code"], error["problems"]) == (code, [error["message"]]), response.request


BOMBS = {
    "nested lists": (lambda: b"[" * 5_000_000, 400),
    "nested objects": (lambda: b'[{"comment":' + b'{"a":' * 1_000_000, 400),
    "many values": (lambda: b"[" + b"[]," * 10_000_000 + b"[]]", 413),
    "many rows": (lambda: b"[" + b"0," * MAX_COMMAS + b"0]", 400),
    "one long name": (lambda: b'[{"' + b"a" * 10_000_000 + b'": 1}]', 400),
    "one long number": (lambda: b'[{"submission": ' + b"9" * 10_000_000 + b"}]", 400),
    "many bytes": (lambda: b" " * (MAX_BODY_BYTES + 1), 413),
}


@pytest.mark.parametrize("name", BOMBS)
def test_huge_and_deep_json_is_refused_in_little_memory(api, name):
    work, body, status = api.assignment(), BOMBS[name][0](), BOMBS[name][1]
    tracemalloc.start()
    try:
        responses = [api.send("POST", path, body) for path in (work + "ratings/", "assignments/")]
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [each.status_code for each in responses] == [status, status]
    assert max(len(each.content) for each in responses) < 1000
    # The test client's own copies of the body are in this too.
    assert peak < 160 * 1024 * 1024


def test_ten_thousand_ratings_with_long_comments_fit(api):
    work, comment = api.assignment(), "Clear, well argued, and a little long; é. " * 25
    rows = [{"submission": n // 4, "rater": f"r{n}", "score": n % 11, "comment": comment} for n in range(10_001)]
    assert "at most 10000 rows" in api.post(work + "ratings/", rows, 400)["message"]
    done = api.post(work + "ratings/", rows[1:])
    assert (done["added"], done["comments"]) == (10_000, 10_000)


HOST = """
import json, sys
from peer_review.site import settings as site
site.REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [], "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.AllowAny"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.AdminRenderer"], "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning", "ALLOWED_VERSIONS": ["v9"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.AnonRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"anon": "0/day"}, "EXCEPTION_HANDLER": "sys.exit", "DATETIME_FORMAT": "%Y",
    "UNAUTHENTICATED_USER": None, "PAGE_SIZE": 1,
}
site.SPECTACULAR_SETTINGS = {"CAMELIZE_NAMES": True, "TITLE": "The host"}
site.MIDDLEWARE.append("django.contrib.auth.middleware.LoginRequiredMiddleware")
site.DATABASES["default"]["ATOMIC_REQUESTS"] = True
import django; django.setup()
from django.test import Client
get = lambda path, token: Client(HTTP_HOST="localhost").get("/api/v1/" + path, headers={"Authorization": token}).json()
print(json.dumps([get(path, token) for path in sys.argv[2:] for token in ("", "Bearer " + sys.argv[1])]))
"""


@pytest.mark.processes
def test_a_hosts_settings_change_nothing(transactional_db):
    api, paths = Api(make_cast(students=1).course), ["assignments/", "assignments/0/", "schema/"]
    for name in "ab":
        api.assignment(name, closes_at="2099-01-01T00:00:00Z")
    command = [sys.executable, "-c", HOST, api.token, *paths]
    hosted = json.loads(subprocess.run(command, env=site_environment(), stdout=subprocess.PIPE, check=True).stdout)
    assert hosted == [client.get("/api/v1/" + path).json() for path in paths for client in (Client(), api.client)]
