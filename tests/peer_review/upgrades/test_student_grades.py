import pytest
from django.apps import apps
from django.utils import timezone

from peer_review import host
from peer_review.domain.assignments.policy import update_policy
from peer_review.errors import Refused
from peer_review.migrations._carrying_over import store_student_grades, tables_of
from peer_review.models import Assignment, Authorship, StudentGrade
from tests.peer_review.cast import ratings_table, run_jobs
from tests.peer_review.domain.grades.test_student_grades import scored, work


def upgrade():
    StudentGrade.objects.all().delete()
    store_student_grades(tables_of(apps))


def test_unreleased_grades_that_had_missed_a_later_assignment_follow_it_before_any_release(cast):
    released, waiting = cast.released("First"), cast.graded("Second", ratings_table(seed=1))
    later = cast.rated("Third", ratings_table(seed=2))
    # In 0.1.0, closing one assignment left the others as they were.
    Assignment.objects.filter(pk=later.pk).update(state="graded", closed_at=timezone.now())
    seen, stale = host.released_grades(released), set(waiting.grades.values_list("pk", "value"))
    upgrade()
    with pytest.raises(Refused):
        host.release_grades(waiting)
    run_jobs()
    assert set(waiting.grades.values_list("pk", "value")) != stale
    assert (host.released_grades(released), released.runs.count()) == (seen, 1)
    assert host.release_grades(waiting) == 8


def test_the_upgrade_stores_what_each_student_saw_and_then_asks_about_two_teams(cast):
    table = scored(a=("s0", 8, 9), b=("s1", 2, 2), c=("s2", 5, 5), d=("s3", 7, 7))
    essay, unreleased = cast.graded(table=table, method="mean"), cast.graded("Later", table, method="mean")
    update_policy(essay, by=cast.by, reviewing_weight=20)
    host.release_grades(essay)
    # As 0.1.0 could store it: s1 is also on a newer team, and s3 also wrote an older work that is a later attempt.
    for name, student in (("c", 1), ("a", 3)):
        Authorship.objects.create(submission=work(essay, name), rater=cast.students[student])
    essay.submissions.filter(external_id="a").update(attempt=2)
    upgrade()
    seen = {"s0": 8.8, "s1": 6, "s2": 6, "s3": 8.8}
    assert host.released_grades(essay) == seen
    # A release need not wait for the job that works out the pending side.
    host.release_grades(unreleased)
    assert len(host.released_grades(unreleased)) == 4
    run_jobs()
    assert host.released_grades(essay) == seen
    assert [own.rater.external_id for own in essay.student_grades.exclude(status="released")] == ["s1"]
