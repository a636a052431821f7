"""Taking in ratings and grading them, beside a bare `bulk_create` of the same ratings; then the API's lists.

python benchmarks/intake.py [RATINGS]
DATABASE_URL=postgres://... python benchmarks/intake.py [RATINGS]

It works in a scratch database. The baseline writes only the Rating rows, whose reviews exist already. Intake must also
make the people, submissions and reviews. Requests go through the whole Django stack, without a socket.
"""

import gc
import json
import os
import sys
import tempfile
import time
from contextlib import contextmanager

import django
import polars as pl

SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(PEER_REVIEW_DATA_DIR=SCRATCH.name, DJANGO_SETTINGS_MODULE="peer_review.site.settings")
django.setup()

# ruff: noqa: E402
from django.db import connection
from django.test import Client

from consensus_grading import Scale
from consensus_grading.files import ReadOptions
from consensus_grading.files.ratings import arrange_ratings
from consensus_grading.simulation import simulate_class
from peer_review.api.paging import cursor_after
from peer_review.domain import jobs
from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.assignments.editing import create_assignment, single_score
from peer_review.domain.courses.editing import create_course
from peer_review.domain.imports.ratings import find_targets, import_ratings
from peer_review.models import SYSTEM, Job, Rating

REVIEWS, BATCH = 5, 10_000


@contextmanager
def timed(times, name):
    gc.collect()
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    times[name] = time.perf_counter() - wall, time.process_time() - cpu


def new_assignment():
    return create_assignment(create_course("Simulated"), "Essay", single_score(0, 20), by=SYSTEM)


def measure(count):
    """Each step's wall and CPU seconds, and each list's first and last page in milliseconds."""
    ratings = simulate_class(count // REVIEWS, REVIEWS, scale=Scale(0, 20), seed=1).ratings
    table = ratings.select(submission=pl.format("work-{}", "author"), rater=pl.format("s{}", "rater"), score="score")
    times, by_file, by_api = {}, new_assignment(), new_assignment()

    content = table.write_csv().encode()
    with timed(times, "intake by file"):
        raw = arrange_ratings(content, ReadOptions())
        import_ratings(by_file.course, raw, find_targets(by_file.course, raw, into=by_file), {}, by=SYSTEM)

    stored = Rating.objects.filter(review__assignment=by_file)
    rows = list(stored.values("review_id", "criterion_id", "score", "low", "high"))
    assert len(rows) == stored._raw_delete(stored.db) == table.height
    with timed(times, "bulk_create"):
        Rating.objects.bulk_create([Rating(**row) for row in rows])
    del rows

    token = create_token(by_api.course, "Benchmark", by=SYSTEM)
    client = Client(HTTP_HOST="localhost", headers={"Authorization": f"Bearer {token}"})
    work = f"/api/v1/assignments/{by_api.pk}/"
    bodies = [json.dumps(part.to_dicts()) for part in table.iter_slices(BATCH)]
    with timed(times, "intake by API"):
        for body in bodies:
            assert client.post(work + "ratings/", body, "application/json").status_code == 200

    Job.objects.all().delete()
    with timed(times, "close to graded"):
        client.post(work + "close/")
        while client.get(work).json()["state"] != "graded":
            assert jobs.run_next()
    authors = table.select("submission", authors=pl.concat_list(pl.col("submission").str.replace("work-", "s")))
    for part in authors.unique("submission").iter_slices(BATCH):
        assert client.post(work + "submissions/", part.to_dicts(), "application/json").status_code == 200
    client.post(work + "release/", b"", "application/json")
    orders = {
        "grades": by_api.grades.values_list("changed_at", "pk").order_by("-changed_at", "-pk"),
        "submissions": by_api.submissions.values_list("external_id").order_by("-external_id"),
        "reviews": by_api.reviews.values_list("pk").order_by("-pk"),
        "raters": by_api.rater_results.values_list("rater_id").order_by("-rater_id"),
    }
    return times, {name: page_times(client, f"{work}{name}/", rows[:101]) for name, rows in orders.items()}


def page_times(client, first, ending):
    def quickest(address):
        times = {}
        for turn in range(3):
            with timed(times, turn):
                assert len(client.get(address).json()["results"]) >= 99
        return 1000 * min(times.values())[0]

    return quickest(first), quickest(f"{first}?cursor={cursor_after(list(ending)[-1])}")


def main(count):
    if connection.vendor == "sqlite":
        connection.settings_dict["TEST"]["NAME"] = f"{SCRATCH.name}/benchmark.sqlite3"
    else:
        connection.settings_dict["TEST"]["NAME"] = f"intake_benchmark_{os.getpid()}"
    original = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        # A class of 100 loads the libraries, as a running site has, and gives the lists their baseline.
        _times, small = measure(100 * REVIEWS)
        times, large = measure(count)
    finally:
        connection.creation.destroy_test_db(original, verbosity=0)

    print(f"{count:,} ratings on {connection.vendor}\n{'':18}{'seconds':>9}{'ratio':>7}{'CPU':>9}{'ratio':>7}")
    bare_wall, bare_cpu = times["bulk_create"]
    for name, (wall, cpu) in times.items():
        print(f"{name:18}{wall:9.2f}{wall / bare_wall:7.2f}{cpu:9.2f}{cpu / bare_cpu:7.2f}")
    print(f"\n{'100 rows, in ms':18}{'class of 100':>14}{'first page':>12}{'last page':>11}")
    for name in large:
        print(f"{name:18}{small[name][0]:14.1f}{large[name][0]:12.1f}{large[name][1]:11.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
