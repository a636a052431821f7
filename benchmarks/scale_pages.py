"""Times every page and API list of a course, with each of its orders and filters, on its first and last page."""

import re
import time
from dataclasses import dataclass
from html import unescape

from django.test import Client

from benchmarks.scale_site import wait_for_jobs
from peer_review.api.paging import cursor_after
from peer_review.db import shared
from peer_review.domain.reviewing.writing import open_peer_review
from tests.peer_review.cast import signed_in
from tests.peer_review.page_data import addresses, api, appeals, essays, grades, imports, lti, reader, reviewing, talks

TURNS, MAX_TIMES = 5, 3
# Files of the whole class are timed as exports.
DOWNLOADS = {
    "export_csv",
    "export_reviews",
    "export_criteria",
    "export_workbook",
    "api_workbook",
    "prepared_export",
    "prepared_export_file",
    "prepared_export_progress",
    "rater_reports_download",
    "sign_out",
}
FILTERS = {
    "grades": ["status=held", "status=released", "status=changed", "q=work-42"],
    "people": ["q=s42"],
    "rater_reports": ["note=harsh", "note=erratic", "q=s42"],
    "flags": ["reason=mismatch", "show=decided"],
    "review_progress": ["show=no_work", "show=owing", "show=short", "show=extended", "q=s42"],
    "api_grades": ["learner=s42", "submission=work-42", "status=held"],
    "api_submissions": ["learner=s42"],
    "api_reviews": ["rater=s42", "submission=work-42"],
    "api_raters": ["rater=s42"],
}
WHOLE_CLASS = ("review_progress", "student_progress", "my_assignment", "my_allocation", "edit_setup", "teams")


@dataclass(frozen=True)
class Timing:
    first_ms: float
    usual_ms: float


def make_rows(course):
    """The page data of the tests that walk every address, on this course's own large assignments."""
    cast, assignment, person = course.cast, course.assignment, course.cast.students[1]
    values = {
        "course": cast.course.slug,
        "assignment": assignment.pk,
        "submission": person.submissions.get(external_id="work-1").pk,
        "person": person.pk,
        "token": "not-a-token",
        "flag": assignment.flags.values_list("pk", flat=True).first(),
    }
    for module in (api, essays, appeals, grades, imports, reviewing, reader, talks, lti):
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


def visits(course, values):
    """Each page's label, a client that may see it, and its address."""
    clients = {
        "staff": signed_in(course.cast.instructor),
        "student": signed_in(course.cast.students[0]),
        "API": Client(headers={"Authorization": f"Bearer {course.token}"}),
    }
    cursors = last_cursors(course.assignment)
    yield "staff assignment, with a peer review", clients["staff"], course.plan.assignment.get_absolute_url()
    for address in addresses():
        if address.name in DOWNLOADS:
            continue
        url = address.url(values)
        for who in ("API",) if "api/v1/" in address.route else ("staff", "student"):
            label, client = f"{who} {address.name}", clients[who]
            response = client.get(url)
            if response.status_code != 200:
                continue
            yield label, client, url
            page = response.text if response["Content-Type"].startswith("text/html") else ""
            orders = [unescape(query) for query in re.findall(r'href="\?(sort=[^"#]+)', page)]
            for query in orders + FILTERS.get(address.name, []):
                yield f"{label}?{query}", client, f"{url}?{query}"
            if 'class="row pager"' in page:
                yield f"{label}, last page", client, f"{url}?page=999999"
            if address.name in cursors:
                yield f"{label}, last page", client, f"{url}?cursor={cursors[address.name]}"


def milliseconds(client, url):
    began = time.perf_counter()
    assert client.get(url).status_code == 200, url
    return 1000 * (time.perf_counter() - began)


def time_visit(client, url):
    shared.forget_all()
    return Timing(milliseconds(client, url), min(milliseconds(client, url) for _ in range(TURNS)))


def time_pages(course):
    return {label: time_visit(client, url) for label, client, url in visits(course, make_rows(course))}


def print_pages(ordinary, large):
    print(f"\n{'pages, in ms':52}{'class of 100':>13}{'large':>9}{'ratio':>7}{'first view':>12}{'ratio':>7}")
    rows = []
    for label, timing in large.items():
        # A list that fits on one page has no last page of its own.
        before = (ordinary.get(label) or ordinary[label.removesuffix(", last page")]).usual_ms
        rows.append((timing.usual_ms / before, timing.first_ms / before, label, before, timing))
    for ratio, first_ratio, label, before, timing in sorted(rows, reverse=True):
        print(f"{label:52}{before:13.1f}{timing.usual_ms:9.1f}{ratio:7.1f}{timing.first_ms:12.1f}{first_ratio:7.1f}")
    print(f"{sum(row[0] <= MAX_TIMES for row in rows)} of {len(rows)} take at most {MAX_TIMES} times as long")
