"""Does knowing the raters make an allocation better, and how does allocating scale?

python benchmarks/allocation.py accuracy    simulated classes, graded after a blind and after an informed allocation
python benchmarks/allocation.py speed       the algorithm alone, then the whole job on DATABASE_URL (an empty database)
"""

import os
import sys
import tempfile
import time
from datetime import timedelta

import numpy as np
import polars as pl

from consensus_grading import grade
from consensus_grading.allocation import Pool, allocate
from consensus_grading.simulation import WORLDS, simulate_class

STUDENTS, EARLIER, CLASSES = 100, 3, 40
SIZES = (10_000, 100_000)


def pool(students, each, competence):
    return Pool(
        range(students), dict.fromkeys(range(students), each), [(n, n) for n in range(students)], competence=competence
    )


def errors(world, each, seed):
    """The last assignment's errors, blind and informed. Both draw on one table of what anyone would give anyone."""
    simulated = simulate_class(STUDENTS, STUDENTS - 1, EARLIER + 1, world=world, seed=seed)

    def ratings(assignment, competence):
        pairs = allocate(pool(STUDENTS, each, competence), each, seed * 10 + assignment).added
        chosen = pl.DataFrame(pairs, ["rater", "author"], orient="row")
        possible = simulated.ratings.filter(assignment=assignment)
        return possible.join(chosen, ["rater", "author"]).drop("author")

    history = pl.concat(ratings(assignment, {}) for assignment in range(EARLIER))
    known = dict(grade(history, simulated.scale).raters.select("rater", "competence").iter_rows())
    for competence in ({}, known):
        grades = grade(pl.concat([history, ratings(EARLIER, competence)]), simulated.scale).grades
        last = grades.filter(assignment=EARLIER).join(simulated.truth, "submission")
        yield (last["grade"] - last["score"]).to_numpy()


def accuracy():
    print("world     reviews  RMSE blind  informed  change (± 2 s.e.)  off by 3 of 20: blind  informed")
    for world in WORLDS:
        for each in (2, 3, 4):
            found = np.array([list(errors(world, each, seed)) for seed in range(CLASSES)])
            rmse = np.sqrt((found**2).mean(2))
            change, far = (rmse[:, 1] - rmse[:, 0]) / rmse[:, 0].mean(), (abs(found) > 3).mean((0, 2))
            print(
                f"{world:9} {each:7} {rmse[:, 0].mean():11.3f} {rmse[:, 1].mean():9.3f} {change.mean():+8.1%} ± "
                f"{2 * change.std(ddof=1) / CLASSES**0.5:<7.1%} {far[0]:21.1%} {far[1]:9.1%}",
                flush=True,
            )


def timed(label, function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    print(f"{label:45} {time.perf_counter() - wall:7.2f} s, of which CPU {time.process_time() - cpu:.2f} s", flush=True)


def time_the_job(students):
    from django.utils import timezone

    from peer_review.domain.assignments import single_score
    from peer_review.domain.authors import add_authors
    from peer_review.domain.courses import create_course
    from peer_review.domain.intake import resolve_submissions
    from peer_review.domain.people import add_person, enrol_students, find_people
    from peer_review.domain.reviewing.allocation import allocate_reviews
    from peer_review.domain.reviewing.plans import create_peer_review
    from peer_review.domain.reviewing.work import Content, hand_in
    from peer_review.models import SYSTEM
    from peer_review.models.bulk import write_frame
    from peer_review.models.reviewing import HandIn

    course, ids, now = create_course(f"Simulated {students}"), [f"s{n}" for n in range(students)], timezone.now()
    enrol_students(course, pl.DataFrame({"id": ids}), by=SYSTEM)
    dates = {"submit_by": now, "review_by": now + timedelta(7)}
    plan = create_peer_review(course, "Essay", single_score(0, 10), by=SYSTEM, reviews_each=5, **dates)
    people, works = find_people(course, ids), resolve_submissions(plan.assignment, ids)
    add_authors(plan.assignment, [(works[id_], people[id_]) for id_ in ids], by=SYSTEM)
    write_frame(HandIn, pl.DataFrame({"submission_id": list(works.values())}))
    timed(f"the job, {students:,} students", allocate_reviews, plan.assignment_id)
    hand_in(plan, add_person(course, by=SYSTEM, external_id="late"), Content("Late."))
    timed("the job again, for one late student", allocate_reviews, plan.assignment_id)


def speed():
    import django
    from django.core.management import call_command

    for students in SIZES:
        known = dict(enumerate(np.random.default_rng(0).random(students).tolist()))
        timed(f"the algorithm, {students:,} students", allocate, pool(students, 5, known), 5)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="peer_review.site.settings", PEER_REVIEW_DATA_DIR=folder)
        django.setup()
        from peer_review.site import celery  # noqa: F401

        call_command("migrate", verbosity=0)
        for students in SIZES:
            time_the_job(students)


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed}.get(sys.argv[-1], lambda: sys.exit(__doc__))()
