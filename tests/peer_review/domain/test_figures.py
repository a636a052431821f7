import polars as pl
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peer_review.domain.authors import without_submission
from peer_review.domain.figures import remembered_count
from peer_review.domain.overrides import override_grade
from peer_review.domain.people import enrol_students
from peer_review.domain.release import GradeCounts, grade_counts, release_grades


def test_a_figure_is_worked_out_once_and_follows_each_change(cast):
    assignment = cast.graded()
    assert grade_counts(assignment) == GradeCounts(first=8, rising=0, falling=0, held=0, released=0)
    with CaptureQueriesContext(connection) as queries:
        grade_counts(assignment)
    assert not any("peer_review_grade" in query["sql"] for query in queries)

    release_grades(assignment, by=cast.by)
    assert grade_counts(assignment) == GradeCounts(first=0, rising=0, falling=0, held=0, released=8)
    override_grade(assignment.submissions.create(external_id="late"), 5, "Graded on paper.", by=cast.by)
    assert grade_counts(assignment).first == 1


def test_a_count_follows_the_courses_people_and_its_own_filter(cast):
    assignment = cast.rated()
    assert remembered_count(assignment, without_submission(assignment)) == 0
    enrol_students(cast.course, pl.DataFrame({"id": ["a", "b"]}), by=cast.by)
    absent = without_submission(assignment)
    assert remembered_count(assignment, absent) == 2
    assert [remembered_count(assignment, absent.filter(external_id=id_)) for id_ in "ac"] == [1, 0]
    assert remembered_count(assignment, absent.filter(pk__in=[])) == 0
