"""Each rule, sent through every way in that can break it. A refusal names the cause and stores nothing."""

import html
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import pytest
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from consensus_grading.errors import GradingError
from peer_review import host
from peer_review.domain.grading.runs import close_assignment
from peer_review.models import AuditEntry, Course, Rating
from peer_review.models.api_tokens import ApiPlatform
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import Cast, run_jobs, signed_in
from tests.peer_review.reviewing_cast import as_shown, in_days, new_plan
from tests.peer_review.views.test_imports import confirm

WATCHED = (
    "Course",
    "Rater",
    "Assignment",
    "Criterion",
    "Policy",
    "Plan",
    "Submission",
    "Review",
    "Rating",
    "AuditEntry",
)
LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


def stored():
    rows = [row for name in WATCHED for row in apps.get_model("peer_review", name).objects.order_by("pk").values()]
    return [row | {"edition": None} for row in rows]


def typed(values):
    return {name: f"{v:%Y-%m-%dT%H:%M}" if isinstance(v, datetime) else v for name, v in values.items()}


def sent(values):
    return {name: v.isoformat() if isinstance(v, datetime) else v for name, v in values.items()}


@dataclass
class Way:
    """One method for each action that this way in offers. It returns what the caller is told."""

    cast: Cast
    assignment: object
    plan: object

    @cached_property
    def teacher(self):
        return signed_in(self.cast.instructor)


class Page(Way):
    def post(self, url, values):
        return html.unescape(self.teacher.post(url, typed(values), follow=True).text)

    def course(self, **values):
        return self.post(
            self.cast.url("course_settings"), {"title": "A", "time_zone": "UTC", "language": "en"} | values
        )

    def person(self, **values):
        return self.post(self.cast.url("add_person"), {"external_id": "new", "role": "student"} | values)

    def new_assignment(self, **values):
        scale = {f"c0-{name}": values.pop(name) for name in ("low", "high") if name in values}
        return self.change(self.cast.url("create_assignment"), {"title": "New"} | scale | values)

    def change(self, url, values):
        return self.post(url, as_shown(self.teacher.get(url)) | values)

    def settings(self, **values):
        return self.change(self.cast.url("assignment_settings", self.assignment), values)

    def peer_review(self, **values):
        return self.change(self.cast.url("assignment_settings", self.plan.assignment), values)

    def levels(self, points):
        return self.peer_review(**{"c0-kind": "levels", "c0-levels": "\n".join(f"{each}: A level" for each in points)})


class Rest(Way):
    def __init__(self, cast, assignment, plan):
        super().__init__(cast, assignment, plan)
        self.api, self.platform = Api(cast.course), Api(ApiPlatform.objects.create(name="Simulated platform"))

    def told(self, method, path, body, api=None):
        response = (api or self.api).send(method, path, body)
        assert response.status_code < 500
        return " ".join(response.json().get("problems", []))

    def course(self, **values):
        return self.told("POST", "courses/", {"external_id": "new", "title": "A"} | values, self.platform)

    def person(self, external_id="new", **values):
        return self.told("POST", "people/", [{"id": external_id} | values])

    def new_assignment(self, **values):
        return self.told(
            "POST", "assignments/", {"external_id": "n", "title": "N", "low": 0, "high": 10} | sent(values)
        )

    def settings(self, **values):
        return self.told("PATCH", address_of(self.assignment), sent(values))

    def peer_review(self, **values):
        return self.told("PATCH", address_of(self.plan.assignment), sent(values))

    def reopen(self, **values):
        return self.told("POST", address_of(self.plan.assignment) + "reopen/", sent(values))

    def levels(self, points):
        line = {"key": "total", "low": 0, "high": 10, "levels": [{"points": each, "label": "A"} for each in points]}
        return self.peer_review(criteria=[line])

    def ratings(self, rows):
        return self.told("POST", address_of(self.assignment) + "ratings/", rows)

    def staff_grades(self, rows):
        return self.told("POST", address_of(self.assignment) + "staff-grades/", rows)


class Host(Way):
    def told(self, function, *args, **values):
        with pytest.raises(GradingError) as refusal:
            function(*args, **values)
        return str(refusal.value)

    def course(self, title="A", **values):
        return self.told(host.create_course, title, **values)

    def person(self, external_id="new", **values):
        return self.told(host.enrol, self.cast.course, external_id, **values)

    def account(self):
        return self.person(external_id="s0", user=self.cast.instructor.user)

    def new_assignment(self, title="New", low=0, high=10, **values):
        return self.told(host.create_assignment, self.cast.course, title, (low, high), **values)

    def ratings(self, rows):
        return self.told(host.add_ratings, self.assignment, rows)


class File(Way):
    def upload(self, url, rows, **fields):
        text = "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])
        shown = self.teacher.post(url, {"file": SimpleUploadedFile("a.csv", text.encode()), **fields}, follow=True)
        return html.unescape((confirm(self.teacher, shown) if "reading" in shown.context else shown).text)

    def person(self, external_id="new", **values):
        return self.upload(self.cast.url("import_roster"), [{"id": external_id} | values])

    def ratings(self, rows, **fields):
        return self.upload(self.cast.url("import_ratings_to", self.assignment), rows, **fields)

    def staff_grades(self, rows):
        return self.ratings(rows, staff="on")


class Admin(Way):
    def post(self, name, values, *args):
        client = Client()
        client.force_login(get_user_model().objects.get_or_create(username="op", is_staff=True, is_superuser=True)[0])
        return html.unescape(client.post(reverse(f"admin:peer_review_{name}", args=args), values, follow=True).text)

    def course(self, **values):
        return self.post("course_add", {"title": "A", "slug": "a", "time_zone": "UTC", "language": "en"} | values)

    def person(self, **values):
        return self.post("rater_add", {"course": self.cast.course.pk, "external_id": "new", "role": "student"} | values)

    def account(self):
        return self.post("rater_change", {"user": self.cast.instructor.user_id}, self.cast.students[0].pk)


EVERY_WAY = (Page, Rest, Host, File, Admin)
# The action, its values, what the refusal says, and then any ways in which that mistake cannot be made.
RULES = [
    ("course", {"time_zone": "Mars/Olympus"}, "Mars/Olympus"),
    ("course", {"language": "klingon"}, "klingon"),
    ("course", {"title": "x" * 201}, "200"),
    ("course", {"title": "  "}, "blank|required"),
    ("course", {"slug": "course"}, "already exists", Page, Rest),
    ("person", {"name": "x" * 201}, "200"),
    ("person", {"external_id": "x" * 256}, "255"),
    ("person", {"email": "nobody"}, "email address\\.", Admin),
    ("person", {"role": "owner"}, "owner", Rest, File),
    ("person", {"external_id": "s1@example.org"}, "already in this course", Rest, Host, File),
    ("person", {"nmae": "Misspelt"}, "nmae", Page, File, Admin),
    ("account", {}, "belongs to someone else"),
    *(
        (action, *rule)
        for action in ("new_assignment", "settings")
        for rule in [
            ({"title": " "}, "blank|required"),
            ({"title": "x" * 256}, "255"),
            ({"method": "guess"}, "guess"),
            ({"min_ratings": 0}, "(equal to|>=) 1"),
            ({"min_ratings": 5000}, "(equal to|<=) 100"),
            ({"longest_wait_days": 9999}, "3650"),
            ({"rolling_minutes": 0}, "(equal to|>=) 1"),
            ({"closes_at": LONG_AGO}, "has passed"),
            ({"closes_at": datetime(9999, 6, 1, tzinfo=UTC)}, "too far away"),
            ({"closes_at": datetime(2099, 1, 1)}, "time ?zone", Page),  # noqa: DTZ001
            ({"instructions": "x" * 100_001}, "100000", Page),
            ({"released_at": LONG_AGO}, "released_at", Page),
        ]
    ),
    ("new_assignment", {"low": 5, "high": 5}, "above the lowest"),
    ("new_assignment", {"high": 1e9}, "at most 1000000"),
    ("peer_review", {"min_ratings": 5}, "Reviews per student is set to 3"),
    ("peer_review", {"closes_at": in_days(3)}, "before the reviews are due"),
    ("peer_review", {"closes_at": LONG_AGO}, "has passed"),
    ("peer_review", {"instructions": "x" * 100_001}, "100000"),
    ("reopen", {"closes_at": in_days(3)}, "before the reviews are due"),
    ("reopen", {"closes_at": LONG_AGO}, "has passed"),
    ("levels", {"points": [0, 2, 2]}, "different points"),
    ("levels", {"points": [0, 11]}, "on its criterion's scale", Page),
    ("ratings", {"rows": [{"submission": "work-1", "rater": "s2", "score": 11}]}, "Row \\d.*11"),
    ("ratings", {"rows": [{"submission": "work-1", "rater": "x" * 256, "score": 1}]}, "255"),
    ("staff_grades", {"rows": [{"submission": "work-1", "score": 11}]}, "Row \\d.*11"),
    (
        "staff_grades",
        {"rows": [{"submission": w, "score": 5} for w in ("work-1", "work-99")]},
        "no submission .*work-99",
    ),
]


@pytest.mark.parametrize("kind", EVERY_WAY)
def test_every_rule_holds(cast, kind):
    way = kind(cast, cast.rated(), new_plan(cast))
    for action, values, says, *without in sorted(RULES, key=lambda rule: rule[0] == "reopen"):
        if kind in without or not hasattr(way, action):
            continue
        if action == "reopen":
            close_assignment(way.plan.assignment, by=cast.by)
            run_jobs()
        before, rule = stored(), f"{action} {str(values)[:60]}"
        assert re.search(says, getattr(way, action)(**values)), rule
        assert stored() == before, rule


@pytest.mark.parametrize("kind", [Rest, File])
@pytest.mark.parametrize("marks", [[("A", 1), ("A", 4), ("B", 7)], [(None, 4), (None, 7)]])
def test_several_markers_are_averaged(cast, kind, marks):
    kind(cast, cast.rated(), None).staff_grades(
        [{"submission": "work-1", "score": x} | ({"rater": who} if who else {}) for who, x in marks]
    )
    assert Rating.objects.get(review__kind="spot_check").score == 5.5


def test_a_withdrawn_staff_grade_gives_the_work_back_to_its_peers(cast):
    api, work = Api(cast.course), address_of(cast.graded())
    by_peers = api.grades(work)["work-1"]["grade"]
    api.post(work + "staff-grades/", [{"submission": "work-1", "score": score} for score in (1, 2)])
    run_jobs()
    assert api.grades(work)["work-1"]["grade"] == 1.5
    api.post(work + "staff-grades/retractions/", [{"submission": "work-1"}, {"submission": "Work-1"}], 400)
    counts = [api.post(work + "staff-grades/retractions/", [{"submission": "work-1"}])["count"] for _time in range(2)]
    run_jobs()
    assert (counts, api.grades(work)["work-1"]["grade"]) == ([1, 0], by_peers)


def test_the_admin_logs_what_it_changes(cast, admin_user):
    admin, logged = Admin(cast, None, None), AuditEntry.objects.filter(actor_kind="operator")
    admin.person(role="instructor", user=admin_user.pk)
    person = cast.course.raters.get(user=admin_user, role="instructor", enrolled=True)
    assert logged.filter(action="change_person", details__person=person.pk).exists()
    admin.post("course_change", {"title": "B", "slug": "b", "time_zone": "UTC", "language": "en"}, cast.course.pk)
    assert logged.get(action="change_course").details == {"fields": ["title", "slug"]}


def test_a_setting_that_is_stored_already_does_not_block_other_changes(cast):
    Course.objects.update(time_zone="Etc/GMT+3")
    assignment = cast.empty()
    cast.course.assignments.update(min_ratings=5000, closes_at=LONG_AGO)
    assert Rest(cast, assignment, None).settings(title="Renamed", closes_at=LONG_AGO) == ""
    Page(cast, None, None).course(title="Renamed", time_zone="Etc/GMT+3")
    assert Course.objects.values_list("title", "time_zone").get() == ("Renamed", "Etc/GMT+3")


def test_a_bad_slug_is_also_djangos_own_error(db):
    with pytest.raises(ValidationError) as refusal:
        host.create_course("A", slug="a b")
    assert list(refusal.value.message_dict) == ["slug"]
