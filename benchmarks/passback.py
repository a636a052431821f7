"""Times a roster sync, launches and grade passback for a simulated class, against a stand-in LMS on loopback.

    python -m benchmarks.passback [STUDENTS]

Times are the CPU of the calling thread, so they leave out the stand-in and the wait for it.
"""

import os
import sys
import time
from contextlib import closing, contextmanager

import django

POSTS = 1000


@contextmanager
def timed(label, each=1):
    start = time.thread_time()
    yield
    print(f"{label:<46}{(time.thread_time() - start) / each * 1000:>9.1f} ms", flush=True)


def main(students):
    from django.conf import settings
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    from peer_review.domain.grades.release import release_grades
    from peer_review.domain.lti import passback, roster, sending
    from tests.peer_review.cast import make_cast, ratings_table
    from tests.peer_review.lti.launching import launch, register
    from tests.peer_review.lti.stand_in import INSTRUCTOR, StandIn

    setup_test_environment()
    settings.PEER_REVIEW["ALLOWED_PRIVATE_HOSTS"] = ["127.0.0.1"]
    call_command("migrate", verbosity=0)
    cast = make_cast(students=students)
    assignment = cast.graded(table=ratings_table(students, 2).drop("comment"), method="mean")
    release_grades(assignment, by=cast.by)
    with closing(StandIn("moodle")) as lms:
        context = register(lms, locked_id_numbers=True).contexts.create(course=cast.course, external_id="c1")
        lms.page_size = 500
        lms.members = [
            {"user_id": f"u{n}", "roles": ["Learner"], "lis_person_sourcedid": f"s{n}"} for n in range(students)
        ]
        link = {"link": "essay", "column": 1, "assignment": assignment.pk}
        teacher = launch(lms, lms.claims("teacher", [INSTRUCTOR])).client
        with timed("A first launch, and the page it lands on", 10):
            for number in range(10):
                launch(lms, lms.claims(f"u{number}", number=f"s{number}", **link))
        for label in ("Matching the whole roster", "Reading the roster again"):
            with timed(label):
                roster.sync(context.pk)
        with timed("A later launch", 10):
            for number in range(10):
                launch(lms, lms.claims(f"u{number}", number=f"s{number}", **link))
        for label in ("Queueing every grade", "Looking for changed grades"):
            with timed(label):
                passback.plan(assignment.pk, None)
        with timed("Looking at one student's grade"):
            passback.plan(assignment.pk, cast.students[0].pk)
        sending.CHUNK, sending.SHIFT_SECONDS = POSTS, 600
        with timed("Posting one grade", min(POSTS, students)):
            sending.send(assignment.lti_columns.get().pk)
        for name in ("lti_gradebook", "lti_unmatched"):
            with timed(f"The page {name}"):
                teacher.get(cast.url(name, assignment))
        print(passback.tally(assignment))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
