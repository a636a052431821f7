"""Times every page and API list of a course, with each of its orders and filters, on its first and last page."""

import re
import sys
import time
from dataclasses import dataclass
from html import unescape
from http import HTTPStatus
from statistics import median
from urllib.parse import urlencode

import polars as pl
from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import CharField, F
from django.db.models.functions import Cast
from django.test import Client

from benchmarks.scale_site import wait_for_jobs
from peer_review.api.paging import cursor_after
from peer_review.db import shared
from peer_review.db.cached_counts import is_very_large
from peer_review.db.locks import lock_assignment, lock_course
from peer_review.domain.courses.counting import recount_course
from peer_review.domain.people.members import enrol_students
from peer_review.domain.reviewing.writing import open_peer_review
from tests.peer_review.cast import signed_in
from tests.peer_review.page_data import (
    addresses,
    api,
    appeals,
    essays,
    exports,
    grades,
    imports,
    long_actions,
    lti,
    reader,
    reviewing,
    talks,
    teams,
)

TURNS, MAX_TIMES, SECTIONS, ABSENT = 3, 3, 4, 20
# A file of the whole class grows with it, and is no page. Signing out would end the visit.
DOWNLOADS = {
    "export_csv",
    "export_reviews",
    "export_criteria",
    "export_workbook",
    "gradebook_csv",
    "prepared_export_file",
    "api_workbook",
    "api_reviews_file",
    "api_criteria_file",
    "api_term_file",
    "rater_reports_download",
    "sign_out",
}
# A page's own are read from its toolbar.
API_FILTERS = {
    "api_grades": ["learner=s42", "submission=work-42", "status=held"],
    "api_submissions": ["learner=s42"],
    "api_reviews": ["rater=s42", "submission=work-42"],
    "api_raters": ["rater=s42"],
}
WHOLE_CLASS = (
    "review_progress",
    "student_progress",
    "my_assignment",
    "my_allocation",
    "assignment_settings",
    "teams",
    "api_plan",
)


@dataclass(frozen=True)
class Timing:
    first_ms: float
    again_ms: float


def make_rows(course):
    """The page data of the tests that walk every address, on this course's own large assignments."""
    cast, assignment, person = course.cast, course.assignment, course.cast.students[1]
    # In a real class, some hand in nothing.
    enrol_students(cast.course, pl.DataFrame({"id": [f"absent-{n}" for n in range(ABSENT)]}), by=cast.by)
    cast.course.raters.filter(role="student").update(section=Cast(F("pk") % SECTIONS + 1, CharField()))
    values = {
        "course": cast.course.slug,
        "assignment": assignment.pk,
        "submission": person.submissions.get(external_id="work-1").pk,
        "person": person.pk,
        "token": "not-a-token",
        "flag": assignment.flags.values_list("pk", flat=True).first(),
    }
    for module in (api, essays, appeals, exports, grades, imports, long_actions, reviewing, reader, talks, teams, lti):
        values |= module.make_rows(cast, assignment, values)
    allocated = {"assignment": course.plan.assignment_id}
    values |= dict.fromkeys(WHOLE_CLASS, allocated)
    values["my_review"] = allocated | {"review": open_peer_review(course.plan, cast.students[0]).pk}
    wait_for_jobs(cast.course)
    return values


def last_cursors(assignment):
    orders = {
        "api_grades": assignment.grades.values_list("changed_at", "pk").order_by("-changed_at", "-pk"),
        "api_submissions": assignment.submissions.values_list("external_id").order_by("-external_id"),
        "api_reviews": assignment.reviews.filter(kind="peer").values_list("pk").order_by("-pk"),
        "api_raters": assignment.rater_results.values_list("rater_id").order_by("-rater_id"),
        "api_flags": assignment.flags.values_list("priority", "pk").order_by("priority", "-pk"),
    }
    return {name: cursor_after(list(rows[:100])[-1]) for name, rows in orders.items()}


def queries_offered(page):
    """Each order, each choice in the toolbar's menus, one section and a search."""
    yield from (unescape(query) for query in re.findall(r'href="\?(sort=[^"#]+)', page))
    toolbar = "".join(re.findall(r'<form class="toolbar".*?</form>', page, re.DOTALL))
    for name, menu in re.findall(r'<select name="(\w+)">(.*?)</select>', toolbar):
        options = re.findall(r'<option value="([^"]*)"', menu)[1:]
        yield from (urlencode({name: value}) for value in options[: 1 if name == "section" else None])
    if 'name="q"' in toolbar:
        yield "q=s42"


def clients_of(course):
    operator = Client()
    operator.force_login(get_user_model().objects.get_or_create(username="operator", is_superuser=True)[0])
    return {
        "staff": signed_in(course.cast.instructor),
        "student": signed_in(course.cast.students[0]),
        "operator": operator,
        "API": Client(headers={"Authorization": f"Bearer {course.token}"}),
    }


def visits(course, values):
    """Each page's label, a client that may see it, and its address."""
    clients, cursors = clients_of(course), last_cursors(course.assignment)
    yield "staff assignment, with a peer review", clients["staff"], course.plan.assignment.get_absolute_url()
    for address in addresses():
        if address.name in DOWNLOADS:
            continue
        url, shown, answers = address.url(values), False, []
        for who in ("API",) if "api/v1/" in address.route else ("staff", "student", "operator"):
            label, client = f"{who} {address.name}", clients[who]
            if who == "operator" and shown:
                continue
            answers.append((response := client.get(url)).status_code)
            if response.status_code != HTTPStatus.OK:
                continue
            shown = True
            yield label, client, url
            page = response.text if response["Content-Type"].startswith("text/html") else ""
            for query in [*queries_offered(page), *API_FILTERS.get(address.name, [])]:
                yield f"{label}?{query}", client, f"{url}?{query}"
            if 'class="row pager"' in page:
                yield f"{label}, last page", client, f"{url}?page=999999"
            if address.name in cursors:
                yield f"{label}, last page", client, f"{url}?cursor={cursors[address.name]}"
        if not shown and HTTPStatus.METHOD_NOT_ALLOWED not in answers:
            print(f"not timed: {address.name}, which answers {answers}", file=sys.stderr)


def milliseconds(client, url):
    began = time.perf_counter()
    assert client.get(url).status_code == 200, url
    return 1000 * (time.perf_counter() - began)


def view_twice_after_a_change(course, client, url):
    """Every kept figure is out of date or gone. The change is never committed, so no worker can catch up with it."""
    with transaction.atomic():
        lock_course(course.cast.course.pk)
        lock_assignment(course.assignment)
        lock_assignment(course.plan.assignment)
        shared.forget_all()
        times = milliseconds(client, url), milliseconds(client, url)
        transaction.set_rollback(True)
    return times


def time_visit(course, client, url):
    turns = [view_twice_after_a_change(course, client, url) for _ in range(TURNS)]
    return Timing(*map(median, zip(*turns, strict=True)))


def time_pages(course):
    values = make_rows(course)
    if is_very_large(course.cast.course):
        recount_course(course.cast.course.pk)
    return {label: time_visit(course, client, url) for label, client, url in visits(course, values)}


def print_pages(ordinary, large):
    print(f"\n{'pages, in ms':56}{'first view:':>12}{'large':>8}{'ratio':>7}{'again:':>10}{'large':>8}{'ratio':>7}")
    rows = []
    for label, timing in large.items():
        # A small list may have no last page of its own, or nothing for a filter to choose.
        before = ordinary.get(label) or ordinary.get(re.sub(r", last page|\?.*", "", label))
        if before is None:
            print(f"{label:56}{'not shown':>12}{timing.first_ms:8.1f}")
            continue
        rows.append((timing.first_ms / before.first_ms, timing.again_ms / before.again_ms, label, before, timing))
    for first, again, label, before, timing in sorted(rows, reverse=True):
        print(f"{label:56}{before.first_ms:12.1f}{timing.first_ms:8.1f}{first:7.1f}", end="")
        print(f"{before.again_ms:10.1f}{timing.again_ms:8.1f}{again:7.1f}")
    first, again = (sum(row[column] > MAX_TIMES for row in rows) for column in (0, 1))
    print(f"Of {len(rows)}, {first} take over {MAX_TIMES} times as long at a first view, and {again} when seen again")
