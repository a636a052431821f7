from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from peer_review.domain.appeals import answer_appeal, make_appeal, terms_for
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.ratings.reviews import spot_check
from peer_review.errors import Refused
from peer_review.models.appeals import Appeal
from peer_review.models.reviewing_grades import Vote
from tests.peer_review.cast import run_jobs, signed_in


def released_values(assignment):
    return dict(assignment.grades.values_list("pk", "released_value"))


def appeal_by(assignment, student, warned=True):
    return make_appeal(explain_to_student(assignment, student).grade, student, "Look again.", warned_of_lowering=warned)


def test_an_appeal_on_imported_ratings_changes_one_grade_and_is_on_the_record(cast):
    assignment, student = cast.released(), cast.students[0]
    before, client, url = released_values(assignment), signed_in(student), cast.url("appeal", assignment)
    assert "It cannot go down" in client.get(url).text
    for _double_click in range(2):
        assert client.post(url, {"text": "My <sources> were missed."}).status_code == 302
    assert "A second text" in client.post(url, {"text": "A second text"}).text
    appeal = Appeal.objects.get()
    answering, answer = cast.url("answer_appeal", assignment, appeal), {"regrade": 9.99, "answer": "They are there."}

    assistant, overview = signed_in(cast.assistant), assignment.get_absolute_url()
    assert "Answer the appeals" in assistant.get(overview).text
    assistant.post(answering, answer)
    assert "Answer the appeals" not in assistant.get(overview).text
    assert "Answer the appeals" in signed_in(cast.instructor).get(overview).text
    assert released_values(assignment) == before
    assert "They are there." not in client.get(cast.url("my_grade", assignment)).text
    instructor = signed_in(cast.instructor)
    assert "They are there." in instructor.get(answering).text
    assert "from 0 to 10" in instructor.post(answering, answer | {"regrade": 11}).text
    instructor.post(answering, answer)
    run_jobs()

    assert released_values(assignment) == before | {appeal.submission.grade.pk: 9.99}
    assert assignment.runs.count() == 1
    assert "They are there." in client.get(cast.url("my_grade", assignment)).text
    record = instructor.get(cast.url("record", student)).text
    assert all(text in record for text in ("My &lt;sources&gt;", "They are there.", "Appeal made", "Appeal answered"))
    assert "answered already" in instructor.post(answering, answer | {"regrade": 1}).text


def test_a_grade_falls_only_if_the_student_was_told_that_it_could(cast):
    assignment = cast.released()
    promised = appeal_by(assignment, cast.students[0])
    update_policy(assignment, by=cast.by, appeal_can_lower=True)
    on_an_old_page = appeal_by(assignment, cast.students[1], warned=False)
    warned = appeal_by(assignment, cast.students[2])
    for appeal, after in (
        (promised, promised.grade_before),
        (on_an_old_page, on_an_old_page.grade_before),
        (warned, 0),
    ):
        answer_appeal(appeal, 0, "Weaker than the peers thought.", by=cast.by)
        assert float(explain_to_student(assignment, appeal.student).value) == appeal.grade_after == after
    # Nor does a later run undo the answer.
    spot_check(promised.submission, {assignment.criteria.get(): 0}, by=cast.by)
    run_jobs()
    release_grades(assignment, by=cast.by, confirm_lowering=True)
    assert float(explain_to_student(assignment, promised.student).value) == promised.grade_before


def test_appeals_end_with_the_last_local_day_and_return_only_for_a_lowered_grade(cast):
    cast.course.time_zone = "America/New_York"
    cast.course.save()
    assignment, student = cast.released(), cast.students[0]
    assignment.student_grades.update(work_released_at=datetime(2020, 3, 5, 2, tzinfo=UTC))
    deadline = terms_for(explain_to_student(assignment, student).grade, student).deadline
    assert deadline == datetime(2020, 3, 12, 3, 59, 59, tzinfo=UTC)
    with pytest.raises(Refused):
        appeal_by(assignment, student)
    assignment.student_grades.update(work_released_at=timezone.now() - timedelta(days=6))
    answer_appeal(appeal := appeal_by(assignment, student), 10, "Yes.", by=cast.by)
    with pytest.raises(Refused):
        appeal_by(assignment, student)
    override_grade(appeal.submission, 2, "Copied.", by=cast.by, confirm_lowering=True)
    assert appeal_by(assignment, student).grade_before == 2
    update_policy(assignment, by=cast.by, appeal_days=0)
    with pytest.raises(Refused):
        appeal_by(assignment, cast.students[1])


def test_students_rate_and_report_only_their_own_reviews(cast):
    assignment, (student, other) = cast.released(), cast.students[:2]
    client, review = signed_in(student), explain_to_student(assignment, student).reviews[0]
    for value in (0, 2, 7, "x"):
        client.post(cast.url("rate_review", assignment, review.handle), {"value": value})
    assert list(Vote.objects.values_list("review_id", "value")) == [(review.review_id, 2)]
    for name in ("rate_review", "report_review"):
        for handle in (review.review_id, explain_to_student(assignment, other).reviews[0].handle):
            assert client.post(cast.url(name, assignment, handle), {"value": 1, "text": "x"}).status_code == 404
