import polars as pl
import pytest
from django.db import IntegrityError, transaction

from consensus_grading.errors import InputError
from peer_review.domain.assignments.editing import set_rubric, single_score
from peer_review.domain.people.members import enrol_students, find_people, merge_people, resolve_people, update_person
from peer_review.domain.ratings.authors import add_authors, matches_by_submission_id, without_author, without_submission
from peer_review.domain.ratings.intake import Intake, add_ratings
from peer_review.domain.ratings.reviews import reopen_review
from peer_review.errors import Refused
from peer_review.models import Assignment, Comment, Grade, GradingRun, Rating, Review
from tests.peer_review.cast import ratings_table, run_jobs


def rows(*ratings, extra=()):
    return pl.DataFrame(ratings, ["submission", "rater", "score", *extra], orient="row", strict=False)


def test_repeating_an_import_changes_nothing(cast):
    assignment = cast.graded()
    assert add_ratings(assignment, ratings_table(), by=cast.by) == Intake(0, 0, 24, 0, 0)
    assert assignment.runs.count() == 1


def test_zero_is_a_score_blank_is_missing_and_a_new_score_corrects(cast):
    assignment = cast.rated(table=rows(("007", "NA", 5.0), ("7", "NA", 5.0)))
    assert add_ratings(assignment, rows(("007", "NA", 0.0), ("7", "NA", None)), by=cast.by) == Intake(0, 1, 0, 0, 0)
    assert dict(Rating.objects.values_list("review__submission__external_id", "score")) == {"007": 0, "7": 5}


def test_an_import_is_all_or_nothing_and_lists_every_problem(cast):
    assignment = cast.empty()
    with pytest.raises(InputError) as raised:
        add_ratings(
            assignment, rows(("a", "x", 5.0), ("a", "y", 11.0), ("", "y", 1.0), ("b", "y", float("nan"))), by=cast.by
        )
    assert [problem.split(":")[0] for problem in raised.value.problems] == ["Row 2", "Row 3", "Row 4"]
    assert not assignment.submissions.exists()


def test_imported_comments_are_for_staff_until_shared(cast):
    add_ratings(cast.empty(), ratings_table(), by=cast.by)
    assert set(Comment.objects.values_list("for_author", flat=True)) == {False}


def test_a_self_rating_is_kept_and_never_counted_even_if_its_author_is_learned_late(cast):
    assignment = cast.graded(table=rows(("essay_s0", "s0", 10.0), ("essay_s0", "s1", 2.0), ("essay_s0", "s2", 4.0)))
    assert (without_author(assignment).count(), without_submission(assignment).count()) == (1, 8)
    assert add_authors(assignment, matches_by_submission_id(assignment), by=cast.by) == 1
    run_jobs()
    assert (assignment.grades.get().mean, assignment.reviews.get(kind="self").rater) == (3, cast.students[0])
    assert (without_author(assignment).count(), without_submission(assignment).count()) == (0, 7)


def test_a_submission_id_must_end_in_a_whole_student_id(cast):
    assert not matches_by_submission_id(cast.rated(table=rows(("essays1", "s0", 1.0), ("s1_essay", "s0", 1.0))))


def test_people_are_found_by_id_or_by_email_in_any_case(cast):
    found = find_people(cast.course, ["s1", "S2@Example.org", "S3", "nobody@example.org"])
    assert found == {"s1": cast.students[1].pk, "S2@Example.org": cast.students[2].pk}


def test_another_systems_ids_never_meet_the_courses_own(cast):
    theirs = resolve_people(cast.course, ["s1"], source="canvas")
    assert theirs == resolve_people(cast.course, ["s1"], source="canvas") != resolve_people(cast.course, ["s1"])


@pytest.mark.parametrize("also_known_by_id", [False, True])
def test_a_roster_joins_someone_whom_the_ratings_knew_by_email(cast, also_known_by_id):
    assignment = cast.rated(table=rows(("a", "New@example.org", 5.0), ("b", "n1" if also_known_by_id else "s1", 5.0)))
    roster = pl.DataFrame([{"id": "n1", "email": "new@example.org", "name": "New student"}])
    assert (
        enrol_students(cast.course, roster, by=cast.by).added,
        enrol_students(cast.course, roster, by=cast.by).updated,
    ) == (1, 0)
    person = assignment.reviews.get(submission__external_id="a").rater
    assert (person.external_id, person.name, person.reviews.count()) == ("n1", "New student", 1 + also_known_by_id)


def test_a_roster_changes_no_role_and_a_course_keeps_an_instructor(cast):
    enrol_students(cast.course, pl.DataFrame([{"id": "assistant", "name": "", "section": "B"}]), by=cast.by)
    cast.assistant.refresh_from_db()
    assert (cast.assistant.role, cast.assistant.name, cast.assistant.section) == ("assistant", "The assistant", "B")
    with pytest.raises(Refused):
        update_person(cast.instructor, by=cast.by, role="student")


def test_a_used_rubric_keeps_its_scoring_and_not_its_wording(cast):
    assignment, (reworded,) = cast.rated(), single_score(0, 10)
    reworded.title = "Overall"
    set_rubric(assignment, [reworded], by=cast.by)
    assert assignment.criteria.get().title == "Overall"
    with pytest.raises(Refused):
        set_rubric(assignment, single_score(0, 20), by=cast.by)


def test_the_database_itself_refuses_what_cannot_be(cast):
    review = cast.released().reviews.first()
    for breach in (
        lambda: Rating.objects.update(score=10.5),
        lambda: Review.objects.create(assignment=review.assignment, submission=review.submission, rater=review.rater),
        lambda: Review.objects.update(rater=None),
        lambda: Assignment.objects.update(low=10),
        lambda: Assignment.objects.update(closed_at=None),
        lambda: Grade.objects.update(version=0),
        lambda: Grade.objects.update(value=None),
        lambda: GradingRun.objects.update(state="failed"),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            breach()


def test_importing_a_reopened_review_counts_it_again(cast):
    table = rows(("w", "s1", 4), ("w", "s2", 6))
    assignment = cast.graded(table=table)
    reopen_review(assignment.reviews.first(), by=cast.by)
    run_jobs()
    add_ratings(assignment, table, by=cast.by)
    run_jobs()
    assert assignment.grades.get().ratings == 2


def test_two_records_of_one_rater_count_once_after_a_merge(cast):
    assignment = cast.graded(table=rows(("w", "s1", 0), ("w", "double", 0), ("w", "s2", 9)), method="mean")
    merge_people(cast.students[1], cast.course.raters.get(external_id="double"))
    run_jobs()
    assert assignment.grades.get().value == 4.5


def test_a_merge_keeps_the_review_that_was_handed_in(cast):
    assignment, kept = cast.rated(table=rows(("w", "double", 7))), cast.students[1]
    assignment.reviews.create(submission=assignment.submissions.get(), rater=kept, state="assigned")
    merge_people(kept, cast.course.raters.get(external_id="double"))
    assert list(kept.reviews.exclude(state="void").values_list("state", "ratings__score")) == [("submitted", 7)]
