"""A simulated course of 100,000 students with 500,000 ratings and comments, against one a tenth of that size.

python -m benchmarks.scale [--students N] [--sqlite] [--actions [GROUP ...] [--course SLUG]]

It starts its own PostgreSQL, Redis, web server and two workers. With --sqlite it runs on the embedded database and
broker. Linux only, for each process's peak memory. Run it on a quiet machine: the times are by the clock.

With --actions it takes one course through its term, and then times what scale_actions.py lists. --course names one that
has had its term in the database at DATABASE_URL, and changes it.
"""

import os
import tempfile
from argparse import ArgumentParser
from contextlib import ExitStack

import django
from django.conf import settings
from django.core.management import call_command

from tests.servers import PostgreSQL, Redis

POSTGRES_SETTINGS = ("shared_buffers=1GB", "work_mem=32MB", "max_wal_size=4GB", "random_page_cost=1.1", "jit=off")
ORDINARY_CLASS = 100


def print_steps(tenth, large):
    print(f"\n{'seconds, and peak MB':34}{tenth.students:9,}{large.students:9,}{'ratio':>7}", end="")
    print("".join(f"{name:>10}" for name in next(iter(large.steps.values())).megabytes))
    for name, step in large.steps.items():
        before = tenth.steps[name].seconds
        print(f"{name:34}{before:9.2f}{step.seconds:9.2f}{step.seconds / before:7.1f}", end="")
        print("".join(f"{peak:10}" for peak in step.megabytes.values()))


def measure(students):
    from benchmarks.scale_course import Course
    from benchmarks.scale_pages import print_pages, time_pages
    from benchmarks.scale_site import running_site

    with running_site() as site:
        # Alone in the database, so that a query which reads every course's rows cannot hide in the baseline.
        ordinary = Course(site, ORDINARY_CLASS)
        ordinary.go_through_a_term()
        ordinary_pages = time_pages(ordinary)
        alone = Course(site, ORDINARY_CLASS).time_to_feedback()

        tenth = Course(site, students // 10)
        tenth.go_through_a_term()
        tenth.roll()
        one, two = (tenth.analyse_afresh(workers) for workers in (1, 2))

        large = Course(site, students)
        beside = large.go_through_a_term(neighbour=lambda: Course(site, ORDINARY_CLASS).time_to_feedback())
        large_pages = time_pages(large)
        large.roll()

    print_steps(tenth, large)
    print(f"\nComments of {tenth.students:,} students: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f} times")
    print(f"\nA class of {ORDINARY_CLASS}, seconds from its close {'to grades':>20}{'to flags':>10}")
    for name, (grades, flags) in {"alone": alone, **beside}.items():
        print(f"{name:48}{grades:10.2f}{flags:10.2f}")
    print_pages(ordinary_pages, large_pages)


def measure_actions(students, slug, groups):
    from benchmarks.scale_actions import time_actions
    from benchmarks.scale_course import Course
    from benchmarks.scale_site import running_site

    if not slug:
        with running_site() as site:
            course = Course(site, students)
            course.go_through_a_term()
    time_actions(slug or course.cast.course.slug, groups)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100_000)
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--actions", nargs="*")
    parser.add_argument("--course")
    options = parser.parse_args()
    with ExitStack() as stack:
        if not options.course:
            os.environ["DATABASE_URL"] = (
                "" if options.sqlite else stack.enter_context(PostgreSQL(*POSTGRES_SETTINGS)).url
            )
        os.environ.update(
            DJANGO_SETTINGS_MODULE="peer_review.site.settings",
            PEER_REVIEW_DATA_DIR=stack.enter_context(tempfile.TemporaryDirectory()),
            CELERY_BROKER_URL="" if options.sqlite else stack.enter_context(Redis()).url,
            EMAIL_URL="",
            PEER_REVIEW_URL="",
        )
        django.setup()
        # The pages are asked for without a socket, as the tests do.
        settings.ALLOWED_HOSTS.append("testserver")
        call_command("migrate", verbosity=0)
        if options.course or options.actions is not None:
            measure_actions(options.students, options.course, options.actions)
        else:
            measure(options.students)


if __name__ == "__main__":
    main()
