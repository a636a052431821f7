"""Asking for the next work to review, 50 learners at once, in a self-paced course of 1,000 and then of 100,000.

python benchmarks/next_review.py
DATABASE_URL=postgres://... python benchmarks/next_review.py

It works in a scratch database. Requests go to the API through the whole Django stack, on threads and without a socket.
Earlier learners have three reviews each, and a third of them left one open. The last 200 are waiting for theirs.
"""

import os
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import django
import polars as pl

SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(PEER_REVIEW_DATA_DIR=SCRATCH.name, DJANGO_SETTINGS_MODULE="peer_review.site.settings")
django.setup()

# ruff: noqa: E402
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from consensus_grading.self_paced import NEED_STEP, Need
from peer_review.db.bulk import write_frame
from peer_review.domain.api_tokens.issuing import create_token
from peer_review.domain.assignments.editing import single_score
from peer_review.domain.courses.editing import create_course
from peer_review.domain.reviewing.plans import create_peer_review
from peer_review.domain.self_paced.queue import recount
from peer_review.models import SYSTEM, Authorship, Rater, Review, Submission
from peer_review.models.reviewing import NO_DEADLINES, HandIn
from peer_review.models.self_paced import SELF_PACED, QueuedWork

AT_ONCE, WAVES, EACH = 50, 4, 3
RECENT = AT_ONCE * WAVES


@transaction.atomic
def course_of(learners):
    course, now = create_course("Simulated"), timezone.now()
    rules = {"kind": SELF_PACED, "reviews_each": EACH} | NO_DEADLINES
    plan = create_peer_review(course, "Essay", single_score(0, 20), by=SYSTEM, **rules)
    own = {"assignment_id": plan.assignment_id}
    names = pl.DataFrame({"external_id": [f"s{number}" for number in range(learners)]})
    write_frame(Rater, names, course_id=course.pk)
    write_frame(Submission, names, text="A simulated essay. " * 20, created_at=now - timedelta(hours=1), **own)
    rows = pl.DataFrame(
        {
            "rater_id": list(course.raters.order_by("pk").values_list("pk", flat=True)),
            "submission_id": list(plan.assignment.submissions.order_by("pk").values_list("pk", flat=True)),
        }
    )
    write_frame(Authorship, rows)
    write_frame(HandIn, rows.select("submission_id"))
    done, waiting = rows.head(-2 * RECENT), rows.tail(2 * RECENT).head(RECENT)
    for step in range(1, EACH + 2):
        pairs = done.with_columns(pl.col("submission_id").shift(step)).drop_nulls()
        is_left_open = step > EACH
        state = {"state": "draft", "due_at": now} if is_left_open else {"submitted_at": now}
        write_frame(Review, pairs.gather_every(3 if is_left_open else 1), **state, **own)
    last = pl.col("submission_id") + Need.NONE * NEED_STEP
    write_frame(QueuedWork, done.select("submission_id", priority=last), standing="ready", finished_at=now, **own)
    write_frame(QueuedWork, waiting.select("submission_id"), finished_at=now, **own)
    write_frame(QueuedWork, rows.tail(RECENT).select("submission_id"), **own)
    recount(plan, rows.tail(2 * RECENT)["submission_id"].to_list())
    return plan


def measure(learners):
    plan, together = course_of(learners), Barrier(AT_ONCE)
    headers = {"Authorization": f"Bearer {create_token(plan.assignment.course, 'Benchmark', by=SYSTEM)}"}

    def ask(number):
        client = Client(HTTP_HOST="localhost", headers=headers)
        address = f"/api/v1/assignments/{plan.assignment_id}/next-review/"
        together.wait()
        start = time.perf_counter()
        answer = client.post(address, {"learner": f"s{number}"}, "application/json")
        taken = time.perf_counter() - start
        connection.close()
        return taken, answer.json()["review"]["id"]

    cpu = time.process_time()
    with ThreadPoolExecutor(AT_ONCE) as threads:
        times, keys = zip(*threads.map(ask, range(learners - RECENT, learners)), strict=True)
    cpu = (time.process_time() - cpu) / RECENT
    leases = Counter(Review.objects.filter(pk__in=keys).values_list("submission", flat=True))
    assert len(set(keys)) == RECENT and max(leases.values()) <= EACH, "a review was given twice"
    return statistics.median(times), max(times), cpu


if __name__ == "__main__":
    is_sqlite, original = connection.vendor == "sqlite", connection.settings_dict["NAME"]
    connection.settings_dict["TEST"]["NAME"] = f"{SCRATCH.name}/b.sqlite3" if is_sqlite else f"next_{os.getpid()}"
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        # The first only loads the libraries.
        _warm, small, large = (measure(learners) for learners in (1_000, 1_000, 100_000))
    finally:
        connection.creation.destroy_test_db(original, verbosity=0)
    print(f"{connection.vendor:26}{'1,000':>9}{'100,000':>9}{'ratio':>7}")
    for name, few, many in zip(("median answer", "slowest answer", "our CPU per call"), small, large, strict=True):
        print(f"{name + ', ms':26}{1000 * few:9.0f}{1000 * many:9.0f}{many / few:7.2f}")
