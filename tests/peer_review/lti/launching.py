"""Short ways to launch, and to let time pass."""

from datetime import timedelta
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from peer_review.domain.lti.keys import key_set
from peer_review.models import Job
from peer_review.models.lti import LtiDelivery, LtiPlatform
from tests.peer_review.cast import Cast, make_cast, ratings_table, run_jobs
from tests.peer_review.lti.stand_in import INSTRUCTOR


class WordlessCast(Cast):
    """Its ratings have no comments, whose analysis these tests would only wait for."""

    def rated(self, title="Essay", table=None, **settings):
        table = ratings_table(len(self.students)) if table is None else table
        return super().rated(title, table.drop("comment"), **settings)


def wordless_cast(students):
    return WordlessCast(**vars(make_cast(students=students)))


def url(name, *arguments):
    return reverse(f"peer_review:{name}", args=arguments)


def register(lms, client_id="tool", **fields):
    lms.tool_keys = key_set()
    urls = {"login_url": f"{lms.url}/auth", "token_url": f"{lms.url}/token", "keys_url": f"{lms.url}/keys"}
    return LtiPlatform.objects.create(name="Simulated LMS", issuer=lms.issuer, client_id=client_id, **urls | fields)


def connect(lms, cast, assignment=None):
    """Make the cast's course the platform's `c1`, whose students are the subjects `u0`, `u1` and so on."""
    LtiPlatform.objects.get(client_id="tool").contexts.create(course=cast.course, external_id="c1")
    link = {"link": "essay", "column": 1, "assignment": assignment.pk} if assignment else {}
    lms.members = [
        {"user_id": f"u{n}", "roles": ["Learner"], "lis_person_sourcedid": student.external_id}
        for n, student in enumerate(cast.students)
    ]
    # Moodle's launch asks whether they teach. Each test lists its own staff from then on.
    lms.members.append({"user_id": "teacher", "roles": ["Instructor"]})
    teacher = Client()
    request = begin(lms, teacher)
    token = lms.sign(lms.claims("teacher", [INSTRUCTOR], **link), request)
    teacher.get(teacher.post(url("lti_launch"), {"state": request["state"], "id_token": token}).url)
    lms.members.pop()
    run_jobs()
    return teacher


def begin(lms, client, client_id="tool", **login):
    """Log in, and return what the tool asks of the platform."""
    fields = {"iss": lms.issuer, "client_id": client_id, "login_hint": "user"} | login
    onward = client.get(client.post(url("lti_login"), fields).url).url
    assert onward.startswith(f"{lms.url}/auth?")
    return dict(parse_qsl(urlsplit(onward).query))


def finish(client, request, token):
    return client.post(url("lti_launch"), {"state": request["state"], "id_token": token}, follow=True)


def launch(lms, claims, client=None, **login):
    client = client or Client()
    request = begin(lms, client, **login)
    return finish(client, request, lms.sign(claims, request))


def landed(response):
    assert response.status_code == 200, response.text
    return response.request["PATH_INFO"]


class Form(HTMLParser):
    """The action and the fields of a page's form."""

    def __init__(self, markup):
        super().__init__()
        self.action, self.fields = None, {}
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag == "form":
            self.action = found.get("action")
        elif tag == "input" and "name" in found:
            self.fields[found["name"]] = found.get("value", "")


def later(lms):
    """Run the jobs that are waiting, as if a long time had passed."""
    LtiDelivery.objects.update(stamp=F("stamp") - timedelta(seconds=2), retry_at=None)
    lms.stamps = {key: stamp - 2 for key, stamp in lms.stamps.items()}
    LtiPlatform.objects.update(busy_until=timezone.now())
    Job.objects.filter(name__startswith="lti.").update(run_after=timezone.now())
    run_jobs()
