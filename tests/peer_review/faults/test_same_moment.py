"""Two things happen at the same moment, each on a connection of its own."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl
import pytest
from django.db import connection
from django.db.models import Max

from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.exports.details import criteria_table
from peer_review.domain.exports.results import grades_table
from peer_review.domain.grades.release import release_grades
from peer_review.domain.people.members import add_person, enrol_students, merge_people, update_person
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.removal import remove_submission
from peer_review.domain.reviewing.allocation import allocate_reviews
from peer_review.domain.reviewing.arrangements import keep_apart
from peer_review.domain.reviewing.writing import open_peer_review, take_off_list
from peer_review.domain.reviewing_grades.scoring import score_reviewers
from peer_review.domain.self_paced.upkeep import recount_queue
from peer_review.errors import Refused
from peer_review.models import Rater
from peer_review.models.student_grades import StudentGradeVersion
from tests.peer_review.cast import make_cast, ratings_table, run_jobs
from tests.peer_review.reviewing_cast import all_hand_in, live, reviewing, self_paced

with_row_locks = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer")


@pytest.fixture
def cast(transactional_db):
    return make_cast(students=4)


def someone_waits():
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return bool(cursor.fetchone())


def overlap(first, second, *, after):
    """`first` pauses after a statement that holds the text `after`, until `second` has ended or waits for it."""
    started = []

    def apart():
        try:
            second()
        finally:
            connection.close()

    def pause(execute, sql, *rest):
        result = execute(sql, *rest)
        if not started and after in sql:
            started.append(pool.submit(apart))
            while not started[0].done() and not someone_waits():
                time.sleep(0.01)
        return result

    with ThreadPoolExecutor(1) as pool, connection.execute_wrapper(pause):
        answer = first()
    started[0].result()
    return answer


@with_row_locks
def test_an_erasure_and_a_release_both_succeed(cast):
    assignment = cast.graded()
    overlap(
        lambda: erase_person(cast.students[0], by=cast.by),
        lambda: release_grades(assignment, by=cast.by),
        after='DELETE FROM "peer_review_studentgrade"',
    )
    assert assignment.student_grades.shown().count() == 3


@with_row_locks
def test_a_roster_renames_a_student_who_is_opening_a_review(cast):
    plan, student = self_paced(cast), add_person(cast.course, by=cast.by, email="new@example.org")
    all_hand_in(plan, [cast.students[0], student])
    roster = pl.DataFrame([{"id": "n1", "email": student.email}])
    overlap(
        lambda: enrol_students(cast.course, roster, by=cast.by),
        lambda: open_peer_review(plan, student),
        after='UPDATE "peer_review_rater" SET "external_id"',
    )
    assert live(plan).get().rater.external_id == "n1"


@with_row_locks
def test_a_merge_during_a_release_lowers_no_grade(cast):
    assignment = cast.graded(table=ratings_table(4).with_columns(rater="other-" + pl.col("rater")))
    worse, *_others, better = (own.rater for own in assignment.student_grades.order_by("value"))
    overlap(
        lambda: merge_people(worse, better),
        lambda: release_grades(assignment, by=cast.by),
        after='FROM "peer_review_studentgrade" INNER JOIN "peer_review_assignment"',
    )
    seen = StudentGradeVersion.objects.filter(grade__rater=worse).aggregate(best=Max("value"))["best"]
    assert worse.grades.get().released_value == seen


@with_row_locks
def test_a_review_that_is_being_opened_is_withdrawn_when_the_two_are_kept_apart(cast):
    plan, (one, other) = self_paced(cast), cast.students[:2]
    all_hand_in(plan, [one, other])
    overlap(
        lambda: open_peer_review(plan, one),
        lambda: keep_apart(one, other, by=cast.by),
        after='INTO "peer_review_review"',
    )
    assert not live(plan).exists()


@with_row_locks
def test_a_learner_who_returns_during_a_recount_is_back_in_the_queue(cast):
    plan, learner = self_paced(cast), cast.students[0]
    all_hand_in(plan, [learner])
    run_jobs()
    update_person(learner, by=cast.by, active=False)
    overlap(
        lambda: recount_queue(plan.assignment_id, everything=False),
        lambda: update_person(learner, by=cast.by, active=True),
        after='FROM "peer_review_authorship"',
    )
    run_jobs()
    assert plan.assignment.queue.get().standing == "reviewing"


def with_allocation_due(cast):
    """The allocator has to take back the first student's reviews, and to find reviewers for the last one's work."""
    plan = reviewing(cast, cast.students[:3], accepts_late_work=True, reviews_each=2)
    all_hand_in(plan, cast.students[3:])
    update_person(cast.students[0], by=cast.by, active=False)
    return plan, partial(allocate_reviews, plan.assignment_id)


@with_row_locks
def test_work_is_removed_while_it_is_being_given_to_reviewers(cast):
    _plan, allocate = with_allocation_due(cast)
    work = cast.students[3].submissions.get()
    overlap(allocate, lambda: remove_submission(work, by=cast.by), after='INTO "peer_review_review"')
    assert not cast.students[3].submissions.exists()


@with_row_locks
def test_staff_take_a_review_off_a_list_just_as_the_allocator_does(cast):
    plan, allocate = with_allocation_due(cast)
    review = live(plan).filter(rater=cast.students[0]).first()
    with pytest.raises(Refused, match="no longer needed"):
        overlap(allocate, lambda: take_off_list(plan, review, by=cast.by), after='DELETE FROM "peer_review_review"')


def test_reviews_count_for_a_student_whose_two_records_are_merged_during_the_scoring(cast):
    table = ratings_table(4).with_columns(pl.col("rater").replace("s0", "alias"))
    assignment, student = cast.graded(table=table), cast.students[0]
    update_policy(assignment, by=cast.by, reviewing_weight=20)
    overlap(
        lambda: score_reviewers(assignment.pk),
        lambda: merge_people(student, Rater.objects.get(external_id="alias")),
        after='FROM "peer_review_vote"',
    )
    assert student.reviewing_grades.get().done == 3


def test_a_file_lists_each_student_once_whatever_is_released_meanwhile(cast):
    table = ratings_table(4).with_columns(score=pl.lit(9))
    assignment = cast.released(table=table)
    store_submissions(assignment, [{"submission": f"work-{n}b", "attempt": 2} for n in range(4)], by=cast.by)
    add_ratings(assignment, table.with_columns(pl.col("submission") + "b", score=pl.lit(3)), by=cast.by)
    run_jobs()
    for export, choice, status in (
        (grades_table, "keep_higher", "falling"),
        (criteria_table, "confirm_lowering", "kept"),
    ):
        rows = overlap(
            partial(export, assignment),
            partial(release_grades, assignment, by=cast.by, **{choice: True}),
            after='FROM "peer_review_studentgrade"',
        )
        listed = rows.filter(pl.col("status") != "not_counted").select("author", "status")
        assert listed.rows() == [(f"s{n}", status) for n in range(4)]
