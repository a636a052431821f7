from datetime import timedelta

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from peer_review.db.cached_counts import Counted, remembered_count
from peer_review.domain.courses.counting import COUNTS, request_due_counts
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.preview import GradeCounts, grade_counts
from peer_review.domain.grades.release import release_grades
from peer_review.domain.people.members import enrol_students, update_person
from peer_review.domain.people.sections import NO_SECTION
from peer_review.domain.ratings.authors import without_submission
from peer_review.domain.reviewing.class_counts import class_counts
from peer_review.models import Job
from peer_review.models.counts import StoredCount
from tests.peer_review.cast import run_jobs, signed_in


@pytest.fixture
def very_large(monkeypatch):
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_COUNTED_LIVE", 5)


def count_in_background():
    request_due_counts()
    Job.objects.filter(name="courses.recount").update(run_after=timezone.now())
    run_jobs()


def test_no_worker_counts_an_ordinary_course(cast):
    assignment = cast.graded()
    count_in_background()
    assert not StoredCount.objects.exists()
    assert grade_counts.latest(assignment) == Counted(GradeCounts(first=8, rising=0, falling=0, held=0, released=0))


def test_a_stored_figure_is_never_given_as_current_after_a_change(cast, very_large):
    assignment, before = cast.graded(), GradeCounts(first=8, rising=0, falling=0, held=0, released=0)
    count_in_background()
    with CaptureQueriesContext(connection) as queries:
        assert grade_counts(assignment) == before
    assert len(queries) == 1

    release_grades(assignment, by=cast.by)
    assert grade_counts(assignment) == GradeCounts(first=0, rising=0, falling=0, held=0, released=8)
    behind = grade_counts.latest(assignment)
    assert behind.value == before and behind.at
    count_in_background()
    assert grade_counts.latest(assignment) == Counted(grade_counts.count_now(assignment))
    override_grade(assignment.submissions.create(external_id="late"), 5, "Graded on paper.", by=cast.by)
    assert grade_counts(assignment).first == 1


def test_every_figure_comes_back_as_it_was_counted(cast, very_large):
    assignments = [cast.empty(), cast.graded(), cast.released()]
    count_in_background()
    for assignment in assignments:
        assignment.refresh_from_db()
        assert [count.latest(assignment).value for count in COUNTS] == [each.count_now(assignment) for each in COUNTS]
    assert StoredCount.objects.count() == len(COUNTS) * len(assignments)


def test_a_change_during_the_count_leaves_it_behind(cast, very_large, monkeypatch):
    assignment, count = cast.graded(), grade_counts.count_now
    monkeypatch.setattr(grade_counts, "count_now", lambda each: (count(each), release_grades(each, by=cast.by))[0])
    grade_counts.store(assignment.pk)
    assert grade_counts.latest(assignment).at


def test_the_worker_rests_between_counts_and_stops_when_nothing_changes(cast, very_large):
    assignment = cast.graded()
    count_in_background()
    later = timezone.now() + timedelta(hours=1)
    Job.objects.update(run_after=later)
    release_grades(assignment, by=cast.by)
    request_due_counts()
    assert Job.objects.get(name="courses.recount").run_after == later
    count_in_background()
    count_in_background()
    request_due_counts()
    assert not Job.objects.filter(name="courses.recount").exists()


def test_a_figure_that_follows_the_clock_says_its_time_and_is_counted_again(cast, very_large):
    assignment = cast.empty()
    count_in_background()
    first = class_counts.latest(assignment).at
    StoredCount.objects.exclude(expires_at=None).update(expires_at=timezone.now())
    count_in_background()
    assert class_counts.latest(assignment).at > first


def test_a_count_follows_the_courses_people_and_its_own_filter(cast):
    assignment = cast.rated()
    assert remembered_count(assignment, without_submission(assignment)) == 0
    enrol_students(cast.course, pl.DataFrame({"id": ["a", "b"]}), by=cast.by)
    absent = without_submission(assignment)
    assert remembered_count(assignment, absent) == 2
    assert [remembered_count(assignment, absent.filter(external_id=id_)) for id_ in "ac"] == [1, 0]
    assert remembered_count(assignment, absent.filter(pk__in=[])) == 0


@pytest.mark.parametrize("keys_stored", [1, 10])
def test_a_stored_list_says_when_it_is_behind_and_never_shows_who_has_left_it(
    cast, very_large, monkeypatch, keys_stored
):
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_KEYS_STORED", keys_stored)
    assignment, client = cast.graded(), signed_in(cast.instructor)

    def listed():
        response = client.get(cast.url("student_grades", assignment), {"show": "missing"})
        return [person.external_id for person in response.context["rows"]], "Last counted" in response.text

    enrol_students(cast.course, pl.DataFrame({"id": ["a", "b"]}), by=cast.by)
    count_in_background()
    assert listed() == (["a", "b"], False)
    update_person(cast.course.raters.get(external_id="a"), by=cast.by, active=False)
    assert listed() == (["b"], True)
    enrol_students(cast.course, pl.DataFrame({"id": ["c", "d"]}), by=cast.by)
    count_in_background()
    assert listed() == (["b", "c", "d"], False)


def test_a_long_list_has_a_stored_total_for_each_section(cast, very_large, monkeypatch):
    monkeypatch.setattr("peer_review.db.cached_counts.MAX_KEYS_STORED", 1)
    assignment, client = cast.graded(), signed_in(cast.instructor)

    def listed(section):
        response = client.get(cast.url("student_grades", assignment), {"show": "missing", "section": section})
        people = "".join(person.external_id for person in response.context["rows"])
        return people, response.context["listing"].total, "Last counted" in response.text

    enrol_students(cast.course, pl.DataFrame({"id": list("abcd"), "section": ["A", "A", "B", ""]}), by=cast.by)
    count_in_background()
    expected = {"": "abcd", "A": "ab", "B": "c", NO_SECTION: "d", "C": ""}
    assert [listed(name) for name in expected] == [(people, len(people), False) for people in expected.values()]
    update_person(cast.course.raters.get(external_id="a"), by=cast.by, section="B")
    assert listed("A") == ("b", 2, True)
    count_in_background()
    assert listed("B") == ("ac", 2, False)


def test_the_release_page_never_shows_a_figure_that_is_behind(cast, very_large):
    assignment, client = cast.graded(), signed_in(cast.instructor)
    count_in_background()
    override_grade(assignment.submissions.create(external_id="late"), 5, "Graded on paper.", by=cast.by)
    context = client.get(cast.url("release", assignment)).context
    assert (context["preview"].first, context["without_author"]) == (9, 1)


def test_the_overview_says_when_its_figures_are_behind(cast, very_large):
    assignment, client = cast.graded(), signed_in(cast.instructor)
    count_in_background()
    page = client.get(assignment.get_absolute_url()).text
    assert "8 grades are ready" in page and "Last counted" not in page
    release_grades(assignment, by=cast.by)
    page = client.get(assignment.get_absolute_url()).text
    assert "Last counted" in page and "grades released" not in page and "being worked out again" in page
    count_in_background()
    page = client.get(assignment.get_absolute_url()).text
    assert "8 grades released" in page and "Last counted" not in page
