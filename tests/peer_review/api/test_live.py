"""Outside tools against the live server: the manual's curl commands, and schemathesis."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from peer_review.api.openapi import document
from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.webhooks.subscriptions import subscribe
from peer_review.models import Course
from peer_review.models.api_tokens import ApiPlatform
from peer_review.models.webhooks import Event
from tests.manual.examples import blocks, every_version
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import make_cast, ratings_table
from tests.peer_review.processes import site_environment, wait_until
from tests.support import ROOT, require

pytestmark = pytest.mark.processes


@pytest.mark.parametrize("steps", every_version("docs/api.md", "sh"))
def test_the_walk_through(live_server, worker, receiver, steps):
    require(shutil.which("curl"), "curl is absent")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = site_environment(SITE=live_server.url, PATH=path, no_proxy="*")
    done = subprocess.run(["sh", "-ec", "".join(steps)], env=environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr
    seen = json.loads(done.stdout[done.stdout.rindex('{"learner"') :])
    assert (seen["grade"], seen["version"], [review["score"] for review in seen["reviews"]]) == (6.5, 1, [6, 4])

    # The same worker delivers a webhook.
    course = Course.objects.get(slug="writing")
    api = Api(course)
    api.post("webhooks/", {"url": receiver.url}, 201)
    api.post(address_of(course.assignments.get()) + "overrides/", {"submission": "b", "grade": 7, "reason": "Appeal"})
    assert wait_until(lambda: receiver.events("grades.changed"))[0]["grades"][0]["released_grade"] == 7


def test_from_a_token_to_a_graded_self_paced_learner(live_server, worker):
    [example] = blocks((ROOT / "docs/self-paced.md").read_text(encoding="utf-8"), "python")
    environment = os.environ | {
        "SITE": live_server.url,
        "TOKEN": Api(make_cast(students=0).course).token,
        "no_proxy": "*",
    }
    done = subprocess.run([sys.executable, "-c", example], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) == pytest.approx(8, abs=0.1)


# A request can fit the schema and still break a rule, such as a score off its scale, so acceptance is not checked.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CONFIG = """
[parameters]
"path.assignment" = {assignment}
"path.learner" = "s1"
"path.webhook" = {webhook}
"path.delivery" = {delivery}
"query.course" = "course"

# What the other operations work on must outlive these.
[[operations]]
include-method = "DELETE"
parameters = {{ "path.learner" = "s2", "path.webhook" = 0, "path.external_id" = "absent" }}
"""


def test_schemathesis_finds_no_fault(live_server, settings, tmp_path):
    """No worker runs, so nothing is sent to the webhook addresses that it makes up."""
    settings.PEER_REVIEW = {"API_RATE": "1000000/minute"}
    cast, platform = make_cast(), ApiPlatform.objects.create(name="Simulated platform")
    platform.places.create(course=cast.course, external_id="course")
    assignment = cast.released(table=ratings_table().drop("comment"))
    webhook, _secret = subscribe(platform, "https://127.0.0.1/hook", [Event.FAILED], by=cast.by)
    delivery = webhook.deliveries.create(assignment=assignment, event=Event.FAILED)
    config = CONFIG.format(assignment=assignment.pk, webhook=webhook.pk, delivery=delivery.pk)
    (tmp_path / "schemathesis.toml").write_text(config)
    options = {
        "--header": f"Authorization: Bearer {create_token(platform, 'Tests', by=cast.by)}",
        "--checks": CHECKS + ",negative_data_rejection",
        "--phases": os.environ.get("SCHEMATHESIS_PHASES", "fuzzing"),
        "--max-examples": os.environ.get("SCHEMATHESIS_EXAMPLES", "6"),
        "--seed": "1",
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{live_server.url}/api/v1/schema/",
        "--no-shrink",
    ]
    command += [f"{name}={value}" for name, value in options.items()]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Tested: {sum(map(len, document()['paths'].values()))}" in done.stdout
