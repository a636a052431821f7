"""Team-mates' ratings, from the form to the released grade."""

import json
from datetime import timedelta

import polars as pl
import pytest
from django.urls import reverse
from django.utils import timezone

from consensus_grading.errors import InputError
from peer_review import host
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.grading.runs import close_assignment, reopen_assignment
from peer_review.domain.people.members import merge_people
from peer_review.domain.privacy import erase_person, export_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.schedule import sweep
from peer_review.domain.teams.rating import count_ratings, rate_teammates, set_team_rule
from peer_review.domain.teams.reports import overview
from peer_review.errors import NeedsConfirmation, Refused
from peer_review.models import Job, Submission
from peer_review.models.teams import TeamNote
from tests.peer_review.cast import run_jobs, signed_in

FREE_RIDER = [(5, 5, 5, 5), (2, 4, 4, 4), (2, 4, 4, 4), (2, 4, 4, 4)]


def rated(cast, rows, **rule):
    """Work that peers gave 8 of 10, by a team whose members each gave a row of scores."""
    team = cast.students[: len(rows)]
    table = pl.DataFrame({"submission": "w", "rater": ["x", "y"], "score": 8.0})
    work = cast.rated(table=table, method="mean").submissions.get()
    set_authors(work, [each.pk for each in team], by=cast.by)
    set_team_rule(work.assignment, by=cast.by, rates_teammates=True, **rule)
    for student, row in zip(team, rows, strict=True):
        if row:
            rate_teammates(work, student, dict(zip([each.pk for each in team], row, strict=True)), f"By {student}")
    return work


def release(cast, work, **choices):
    close_assignment(work.assignment, by=cast.by)
    run_jobs()
    release_grades(work.assignment, by=cast.by, **choices)
    return [grade for _id, grade in sorted(host.released_grades(work.assignment).items())]


@pytest.mark.parametrize(
    ("rows", "rule", "grades"),
    [
        # The shares are 4/7 and 8/7, which are rounded to 0.55 and 1.15.
        (FREE_RIDER, {}, [6.2, 8.6, 8.6, 8.6]),
        (FREE_RIDER, {"strength": 100}, [5.6, 8.8, 8.8, 8.8]),
        (FREE_RIDER, {"strength": 0}, [8] * 4),
        ([(3, 3, 3), (5, 5, 5), (1, 1, 5)], {}, [8] * 3),
        ([(5, 1), (4, 4)], {}, [8] * 2),
        # One team-mate's word alone would show in the grade, so it moves none.
        ([(3, 1, 5), None, None], {}, [8] * 3),
    ],
)
def test_the_grade_moves_by_the_instructors_rule(cast, rows, rule, grades):
    assert release(cast, rated(cast, rows, **rule)) == grades


def test_a_student_sees_one_step_and_nothing_that_a_team_mate_gave(cast):
    work, student = rated(cast, FREE_RIDER), cast.students[0]
    assert (overview(work.assignment).inflated, overview(work.assignment).rated) == (1, 4)
    release(cast, work)
    step = explain_to_student(work.assignment, student).steps[-1]
    assert (step.kind, float(step.points), "77.5%" in step.note) == ("team", -1.8, True)
    exported = export_person(student)
    assert exported["records"]["TeamRating"] == [{"submission__assignment_id": work.assignment_id, "score": 5}] * 4
    assert "By Student 000" in json.dumps(exported) and "Student 001" not in json.dumps(exported)


def test_ratings_are_whole_and_end_with_the_release(cast):
    work, (me, *others) = rated(cast, FREE_RIDER), cast.students[:4]
    scores = dict.fromkeys([each.pk for each in cast.students[:4]], 3)
    for student, given in ((cast.students[5], scores), (me, {others[0].pk: 3})):
        with pytest.raises(Refused, match="team has changed"):
            rate_teammates(work, student, given)
    with pytest.raises(InputError):
        rate_teammates(work, me, scores | {me.pk: 6})
    release(cast, work)
    with pytest.raises(Refused, match="closed"):
        rate_teammates(work, me, scores)
    reopen_assignment(work.assignment, by=cast.by)
    with pytest.raises(Refused, match="released"):
        rate_teammates(work, me, scores)


def test_leaving_a_grudge_out_waits_for_a_release_and_outlasts_a_second_rating(cast):
    work, (first, *_others) = rated(cast, [(3, 1, 3), (3, 3, 3), (3, 3, 3)]), cast.students
    assert overview(work.assignment).in_conflict == 1
    count_ratings(work, first, False, by=cast.by)
    rate_teammates(work, first, dict(zip([each.pk for each in cast.students], (3, 1, 3), strict=False)))
    assert release(cast, work) == [8] * 3
    count_ratings(work, first, True, by=cast.by)
    assert set(host.released_grades(work.assignment).values()) == {8}
    with pytest.raises(NeedsConfirmation):
        release(cast, work)
    assert release(cast, work, confirm_lowering=True) == [8, 7, 8.6]


def test_erasing_or_removing_a_member_moves_no_team_mates_grade(cast):
    work = rated(cast, FREE_RIDER)
    release(cast, work)
    erase_person(cast.students[1], by=cast.by)
    set_authors(work, [cast.students[0].pk, cast.students[3].pk], by=cast.by)
    set_team_rule(work.assignment, by=cast.by, max_gain=11)
    left = work.assignment.student_grades.filter(submission=work).order_by("rater")
    assert list(left.values_list("value", "status")) == [(6.2, "released"), (8.6, "released")]
    assert not TeamNote.objects.exists()


def test_merging_two_members_brings_the_whole_team_up_to_date(cast):
    work = rated(cast, FREE_RIDER)
    release(cast, work)
    merge_people(cast.students[1], cast.students[0])
    assert list(work.assignment.student_grades.values_list("factor", flat=True)) == [1] * 3


def rolling(cast, **settings):
    """Graded while open, and the last member has not rated."""
    work = rated(cast, [*FREE_RIDER[:3], None])
    update_assignment(work.assignment, by=cast.by, rolling_minutes=1, **settings)
    days_after_hand_in(work, 0)
    return work


def days_after_hand_in(work, days):
    Submission.objects.filter(pk=work.pk).update(created_at=timezone.now() - timedelta(days=days))
    Job.objects.filter(name__startswith="mail.").update(run_after=timezone.now())
    sweep()
    run_jobs()
    return host.released_grades(work.assignment)


def test_an_automatic_release_waits_for_the_last_rating(cast):
    work, team = rolling(cast, auto_release=True), cast.students[:4]
    assert work.assignment.grades.releasable().exists() and not host.released_grades(work.assignment)
    rate_teammates(work, team[3], dict(zip([each.pk for each in team], FREE_RIDER[3], strict=True)))
    assert sorted(host.released_grades(work.assignment).values()) == [6.2, 8.6, 8.6, 8.6]


@pytest.mark.parametrize(("longest_hold", "days"), [(None, 7), (2, 2)])
def test_a_silent_member_is_reminded_once_and_cannot_keep_the_grade_back(cast, inbox, longest_hold, days):
    work = rolling(cast, auto_release=True, longest_wait_days=longest_hold)
    assert not days_after_hand_in(work, days - 1.5) and not inbox.mails
    assert not days_after_hand_in(work, days - 0.5)
    Job.objects.filter(name__startswith="mail.").update(run_after=timezone.now())
    run_jobs()
    assert inbox.recipients == [cast.students[3].email]
    assert "Rate your team-mates" in inbox.mails[0]["Subject"]
    assert len(days_after_hand_in(work, days)) == 4


@pytest.mark.parametrize("ending", ["close", "turn_off"])
def test_nothing_waits_for_ratings_that_can_no_longer_be_given(cast, ending):
    work = rolling(cast, auto_release=True)
    if ending == "close":
        close_assignment(work.assignment, by=cast.by)
        run_jobs()
    else:
        set_team_rule(work.assignment, by=cast.by, rates_teammates=False)
    assert len(host.released_grades(work.assignment)) == 4


def test_the_preview_of_a_release_counts_who_has_not_rated(cast, client):
    work = rolling(cast)
    client.force_login(cast.instructor.user)
    preview = client.get(reverse("peer_review:release", args=[cast.course.slug, work.assignment_id]))
    assert "who have not rated yet: 1." in preview.text


@pytest.mark.parametrize("ending", ["release", "leave_out"])
def test_a_team_in_conflict_waits_for_staff(cast, client, ending):
    work = rated(cast, [(3, 3, 3, 3), (5, 5, 5, 5), (4, 4, 4, 4), (1, 5, 5, 5)])
    assignment = work.assignment
    update_assignment(assignment, by=cast.by, rolling_minutes=1, auto_release=True)
    assert overview(assignment).in_conflict == 1 and not days_after_hand_in(work, 30)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    client.force_login(cast.instructor.user)
    assert not host.released_grades(assignment)
    assert "1 team in conflict waits" in client.get(cast.course.get_absolute_url()).text
    if ending == "release":
        release_grades(assignment, by=cast.by)
    else:
        count_ratings(work, cast.students[3], False, by=cast.by)
    assert len(host.released_grades(assignment)) == 4


def test_staff_read_why_a_member_has_less_than_the_work(cast):
    work = rated(cast, FREE_RIDER)
    release(cast, work)
    page = signed_in(cast.instructor).get(cast.url("grades", work.assignment)).text
    assert "6.20" in page and "Own share 78%" in page and page.count("Work 8.00") == 1
