from datetime import timedelta

import polars as pl
import pytest
from django.utils import timezone

from consensus_grading.errors import InputError
from peer_review.domain import schedule
from peer_review.domain.grades.final_grades import final_grades
from peer_review.domain.grades.overrides import override_grade, remove_override
from peer_review.domain.grades.preview import preview_release
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.evidence import history_of
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.grading.runs import close_assignment, regrade
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.reviews import spot_check
from peer_review.errors import NeedsConfirmation, Refused
from peer_review.models import Assignment, Grade
from peer_review.signals import grades_released
from tests.peer_review.cast import ratings_table, run_jobs


def grade_of(assignment, name="work-0"):
    return Grade.objects.get(assignment=assignment, submission__external_id=name)


def with_lonely_work():
    lonely = pl.DataFrame([{"submission": "lonely", "author": "late", "rater": "s1", "score": 0.0, "comment": None}])
    return pl.concat([ratings_table(), lonely], how="vertical_relaxed")


def lower_first_work(cast, assignment):
    add_ratings(assignment, ratings_table().filter(submission="work-0").with_columns(score=0), by=cast.by)
    run_jobs()


def test_nothing_is_seen_before_release(cast):
    assignment = cast.graded()
    assert explain_to_student(assignment, cast.students[0]) is None
    assert final_grades(assignment).is_empty()


def test_release_waits_for_grading(cast):
    with pytest.raises(Refused):
        release_grades(cast.rated(), by=cast.by)


def test_release_is_logged_signalled_and_not_repeated(cast, django_capture_on_commit_callbacks):
    assignment, heard = cast.graded(), []

    def listen(versions, **kwargs):
        heard.append(versions.count())

    grades_released.connect(listen)
    with django_capture_on_commit_callbacks(execute=True):
        assert [release_grades(assignment, by=cast.by) for _ in range(2)] == [8, 0]
    grades_released.disconnect(listen)
    grade = grade_of(assignment)
    (event,) = history_of(grade.submission)
    assert (heard, grade.version, event.value, event.actor) == ([8], 1, grade.value, str(cast.instructor))


@pytest.mark.parametrize("automatic", [False, True])
def test_work_with_too_few_reviews_is_held_by_every_route(cast, automatic):
    assignment = cast.released(table=with_lonely_work(), auto_release=automatic)
    assert (grade_of(assignment, "lonely").status, grade_of(assignment).status) == ("held", "released")


def test_a_hold_ends_after_the_longest_wait_and_zero_is_a_grade(cast):
    assignment = cast.graded(table=with_lonely_work(), auto_release=True, longest_wait_days=3)
    schedule.sweep()
    assert grade_of(assignment, "lonely").held
    Assignment.objects.update(closed_at=timezone.now() - timedelta(days=4))
    schedule.sweep()
    assert grade_of(assignment, "lonely").released_value == 0


def test_lowering_a_released_grade_needs_confirmation(cast):
    assignment = cast.released()
    before = grade_of(assignment).released_value
    lower_first_work(cast, assignment)
    with pytest.raises(NeedsConfirmation):
        release_grades(assignment, by=cast.by)
    release_grades(assignment, by=cast.by, keep_higher=True)
    assert grade_of(assignment).released_value == before
    release_grades(assignment, by=cast.by, confirm_lowering=True)
    assert (grade_of(assignment).released_value, grade_of(assignment).version) == (0, 2)


def test_only_what_was_previewed_is_released(cast):
    assignment = cast.graded()
    preview = preview_release(assignment)
    changes = [abs(grade.change) for grade in preview.largest]
    assert (preview.first, changes) == (8, sorted(changes, reverse=True))
    lower_first_work(cast, assignment)
    with pytest.raises(Refused, match="changed since"):
        release_grades(assignment, by=cast.by, revision=preview.revision)


def test_an_override_outlives_a_run_and_moves_no_other_grade(cast):
    assignment = cast.graded()
    before, submission = dict(assignment.grades.values_list("pk", "value")), grade_of(assignment).submission
    grade = override_grade(submission, 1.005, "Late", by=cast.by)
    regrade(assignment, by=cast.by)
    run_jobs()
    assert dict(assignment.grades.values_list("pk", "value")) == before | {grade.pk: 1.01}
    remove_override(submission, "Excused", by=cast.by)
    assert dict(assignment.grades.values_list("pk", "value")) == before


def test_overriding_a_released_grade(cast):
    assignment = cast.released()
    submission = grade_of(assignment).submission
    with pytest.raises(NeedsConfirmation):
        override_grade(submission, 0, "Copied", by=cast.by)
    assert not submission.overrides.exists()
    for _ in range(2):
        grade = override_grade(submission, 0, "Copied", by=cast.by, confirm_lowering=True)
    assert (grade.released_value, grade.version) == (0, 2)


@pytest.mark.parametrize(("value", "reason"), [(11, "Too much"), (float("nan"), "No number"), (5, " ")])
def test_an_override_needs_a_reason_and_a_grade_on_the_scale(cast, value, reason):
    with pytest.raises(InputError):
        override_grade(cast.rated().submissions.first(), value, reason, by=cast.by)


def test_the_steps_add_up_exactly_for_every_student(cast):
    assignment = cast.graded()
    line = assignment.criteria.get()
    for name, score in (("work-1", 3), ("work-2", 4)):
        spot_check(grade_of(assignment, name).submission, {line: score}, by=cast.by)
    run_jobs()
    override_grade(grade_of(assignment).submission, 9.99, "Appeal", by=cast.by)
    release_grades(assignment, by=cast.by)
    kinds = set()
    for student in cast.students:
        explanation = explain_to_student(assignment, student)
        scores = [review.score for review in explanation.reviews]
        assert sum(step.points for step in explanation.steps) == explanation.value
        assert float(explanation.steps[0].points) == pytest.approx(float(sum(scores)) / 3, abs=0.0051)
        handles = [review.handle for review in explanation.reviews]
        assert handles == sorted(handles)
        kinds |= {step.kind for step in explanation.steps}
    assert kinds == {"average", "reviewers", "class", "staff", "override"}


def test_a_student_keeps_seeing_the_released_result_after_a_new_run(cast):
    assignment = cast.released()
    before = explain_to_student(assignment, cast.students[0])
    lower_first_work(cast, assignment)
    after = explain_to_student(assignment, cast.students[0])
    assert (after.value, after.steps) == (before.value, before.steps)
    assert [review.score for review in after.reviews] == [review.score for review in before.reviews]


def test_a_team_shares_a_grade_and_the_latest_attempt_counts(cast):
    assignment = cast.graded()
    second = grade_of(assignment, "work-1").submission
    set_authors(second, [cast.students[0].pk, cast.students[1].pk], by=cast.by)
    store_submissions(assignment, [{"submission": "work-0", "attempt": 2}], by=cast.by)
    release_grades(assignment, by=cast.by)
    finals = dict(final_grades(assignment).select("rater_id", "submission_id").rows())
    assert (finals[cast.students[0].pk], finals[cast.students[1].pk]) == (grade_of(assignment).submission_id, second.pk)


def test_an_override_of_work_without_ratings_outlives_the_run(cast):
    assignment = cast.rated()
    override_grade(assignment.submissions.create(external_id="unrated"), 6, "Graded on paper.", by=cast.by)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    grade = grade_of(assignment, "unrated")
    assert (assignment.runs.latest().state, grade.value, grade.held) == ("done", 6, False)
