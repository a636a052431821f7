"""Against a platform that we did not write. `make test-lti` builds its environment."""

import os
import subprocess
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urljoin
from uuid import UUID

import polars as pl
import pytest
import requests
from django.test import RequestFactory

from peer_review.clients.lti import services
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.lti import passback, roster
from peer_review.domain.lti.platforms import tool_urls
from peer_review.models import Course, Rater
from peer_review.models.lti import LtiContext, LtiPlatform
from tests.peer_review.cast import ratings_table, run_jobs
from tests.peer_review.lti.launching import Form, WordlessCast
from tests.peer_review.processes import wait_until
from tests.support import ROOT, require

pytestmark = pytest.mark.lti

PYTHON = ROOT / ".venv-lti" / "bin" / "python"
SUBJECTS = [str(UUID(int=number + 1)) for number in range(5)]


@pytest.fixture(scope="module")
def open_edx(tmp_path_factory):
    require(PYTHON.exists(), "Open edX's LTI code is not installed: run `make test-lti`")
    command = [PYTHON, Path(__file__).parent / "open_edx" / "server.py", tmp_path_factory.mktemp("edx") / "db.sqlite3"]
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, "Open edX did not start"
            yield address
        finally:
            process.kill()


class Component:
    def __init__(self, open_edx, name, **options):
        self.address = f"{open_edx}/test/open/{name}"
        given = asdict(tool_urls(RequestFactory().get("/"))) | options | {"name": name}
        shown = requests.post(f"{open_edx}/test/components", json=given).json()
        LtiPlatform.objects.create(
            name=name,
            issuer=open_edx,
            client_id=shown["client_id"],
            deployment_ids=[shown["deployment_id"]],
            login_url=shown["oidc_callback"],
            token_url=shown["token_url"],
            keys_url=shown["keyset_url"],
        )

    def open(self, subject, role="student", **query):
        self.browser = requests.Session()
        return self.submit(self.browser.get(self.address, params={"subject": subject, "role": role} | query))

    def submit(self, page, **more):
        assert page.status_code == 200, page.text
        form = Form(page.text)
        # Pages inside a course have the header's forms too, so a choice goes to the page itself.
        answer = self.browser.post(page.url if more else urljoin(page.url, form.action), form.fields | more)
        assert answer.status_code == 200, answer.text
        return answer

    def link_to(self, **choice):
        """Deep linking, up to Open edX's acceptance of the answer."""
        self.submit(self.submit(self.submit(self.open("staff", "instructor", deep="")), **choice))


@pytest.fixture
def component(open_edx, live_server, settings):
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"SITE_URL": live_server.url}
    return lambda name, **options: Component(open_edx, name, **options)


def course_cast():
    course = Course.objects.get()
    return WordlessCast(course, course.raters.get(role="instructor"), None, [])


def shares(assignment):
    subjects = dict(
        Rater.objects.filter(outside_ids__source__startswith="lti:").values_list("pk", "outside_ids__value")
    )
    grades = final_grades(assignment).select("rater_id", "value").iter_rows()
    return pytest.approx({subjects[key]: value / 10 for key, value in grades if key in subjects})


def gradebook(open_edx, name):
    run_jobs()
    return requests.get(f"{open_edx}/test/gradebook").json().get(name)


def test_launch_roster_deep_linking_and_scores(open_edx, component, monkeypatch):
    monkeypatch.setattr(services, "ROSTER_PAGE", 2)
    requests.post(f"{open_edx}/test/members", json=dict.fromkeys(SUBJECTS, "student") | {"staff": "instructor"})
    essay = component("essay", roster=True)
    assert "Choose an assignment" in essay.open("staff", "instructor").text
    run_jobs()
    cast = course_cast()
    assert sorted(cast.course.raters.filter(role="student").values_list("external_id", flat=True)) == SUBJECTS

    table = ratings_table(5).with_columns(pl.col("author", "rater").replace({f"s{n}": SUBJECTS[n] for n in range(5)}))
    assignment = cast.released(table=table, method="mean")
    essay.link_to(pick=assignment.pk)
    assert essay.open(SUBJECTS[0]).url.endswith(cast.url("my_grade", assignment))
    assert gradebook(open_edx, "essay") == shares(assignment)

    work = assignment.submissions.get(authors__external_id=SUBJECTS[1])
    override_grade(work, 0, "Copied", by=cast.by, confirm_lowering=True)
    wait_until(lambda: gradebook(open_edx, "essay")[SUBJECTS[1]] == 0)

    # Above its enrolment limit, it refuses the roster.
    requests.post(f"{open_edx}/test/members", json={})
    roster.sync(LtiContext.objects.get().pk)
    assert LtiContext.objects.get().roster_problem == "roster"
    assert not Rater.objects.filter(active=False).exists()


def test_components_with_their_own_registrations_share_a_course_and_need_no_roster(open_edx, component):
    ready, own, unscored = (
        component("ready"),
        component("own", mode="programmatic"),
        component("unscored", scored=False),
    )
    own.link_to(create="", title="Another", low=0, high=10)
    cast = course_cast()
    first, second = (cast.released(title, ratings_table(5), method="mean") for title in ("First", "Second"))
    for each, assignment in [(own, second), (unscored, first)]:
        each.link_to(pick=assignment.pk)
        each.open("staff", "instructor")
    # A deep link's parameters replace the component's own, so this one is tied to its assignment here.
    ready.submit(ready.open("staff", "instructor"), pick=first.pk)
    ready.open(SUBJECTS[0], student_id="s0")
    ready.open(SUBJECTS[1], "Community TA", student_id="s1")
    assert set(Rater.objects.filter(external_id__in=["s0", "s1"]).values_list("role", flat=True)) == {"student"}
    assert (gradebook(open_edx, "ready"), gradebook(open_edx, "own")) == (shares(first), shares(second))

    # Success does not prove that the gradebook changed, and the page says so.
    assert (gradebook(open_edx, "unscored"), passback.tally(first)["sent"]) == (None, 4)
    page = unscored.open("staff", "instructor")
    assert "not marked as scored" in unscored.browser.get(page.url + "gradebook/").text
