import polars as pl
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peer_review.db import shared
from peer_review.db.cached_counts import recent_count, remembered_count
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.preview import GradeCounts, grade_counts
from peer_review.domain.grades.release import release_grades
from peer_review.domain.people.members import enrol_students
from peer_review.domain.ratings.authors import without_submission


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


def test_only_a_very_large_course_is_shown_a_recent_count(cast, monkeypatch):
    newcomers = cast.course.raters.filter(external_id__startswith="new-")

    def count_after_adding(id_):
        cast.course.raters.create(external_id=id_)
        return recent_count(cast.course, newcomers)

    assert [count_after_adding("new-1"), count_after_adding("new-2")] == [1, 2]
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_COUNTED_LIVE", 5)
    assert [count_after_adding("new-3"), count_after_adding("new-4")] == [3, 3]
    shared.forget_all()
    assert recent_count(cast.course, newcomers) == 4
