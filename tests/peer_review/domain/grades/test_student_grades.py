"""What once moved a released grade, or made two outputs disagree."""

import csv
import io
import json
import re
from datetime import timedelta

import polars as pl
import pytest
from django.core.management import call_command
from django.utils import timezone

from peer_review import host
from peer_review.domain.appeals import answer_appeal, make_appeal, terms_for
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.people.members import merge_people
from peer_review.domain.privacy.export import export_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.domain.reviewing_grades.releasing import set_by_hand
from peer_review.domain.webhooks.payloads import payload_of
from peer_review.domain.webhooks.subscriptions import subscribe
from peer_review.errors import NeedsConfirmation
from peer_review.models import Job
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import run_jobs, signed_in


def scored(**works):
    """Each keyword is a submission, with its author and its scores."""
    return pl.DataFrame(
        {"submission": work, "author": author, "rater": f"r{n}", "score": float(score)}
        for work, (author, *scores) in works.items()
        for n, score in enumerate(scores)
    )


@pytest.fixture
def essay(cast):
    return cast.released(table=scored(a=("s0", 9, 9), b=("s1", 2, 2), c=("s2", 1, 7, 8)), method="mean")


def work(assignment, name):
    return assignment.submissions.get(external_id=name)


def add(cast, assignment, **works):
    add_ratings(assignment, scored(**works), by=cast.by)
    run_jobs()


def grade(assignment, learner="s0"):
    return host.released_grades(assignment).get(learner)


def release_on_page(cast, assignment, **choices):
    assignment.refresh_from_db()
    values = {"revision": assignment.revision, "reason": "Late ratings.", **choices}
    return signed_in(cast.instructor).post(cast.url("release", assignment), values, follow=True)


def test_late_ratings_under_a_new_id_are_held_and_an_override_of_the_first_work_still_counts(cast, essay):
    add(cast, essay, again=("s0", 3, 3))
    assert (release_grades(essay, by=cast.by), grade(essay)) == (0, 9)
    assert Api(cast.course).grades(address_of(essay))["again"]["status"] == "held"
    override_grade(work(essay, "a"), 9.5, "Better than that.", by=cast.by)
    assert grade(essay) == 9.5

    client = signed_in(cast.instructor)
    assert "1 student has more than one piece of work" in client.get(essay.get_absolute_url()).text
    client.post(cast.url("decide_grade", essay, cast.students[0]), {"work": work(essay, "again").pk})
    with pytest.raises(NeedsConfirmation):
        release_grades(essay, by=cast.by)
    release_on_page(cast, essay, falling="lower")
    assert grade(essay) == 3


@pytest.mark.parametrize("automatic", [False, True])
def test_a_later_attempt_lowers_a_grade_only_when_that_is_confirmed(cast, automatic):
    essay = cast.released(table=scored(a=("s0", 9, 9), b=("s1", 2, 2)), method="mean", auto_release=automatic)
    store_submissions(essay, [{"submission": name, "attempt": 2} for name in ("worse", "better")], by=cast.by)
    add(cast, essay, worse=("s0", 3, 3), better=("s1", 6, 6))
    assert host.released_grades(essay) == {"s0": 9, "s1": 6 if automatic else 2}
    api, address = Api(cast.course), address_of(essay)
    assert api.post(address + "release/", status=409)["code"] == "needs_confirmation"
    api.post(address + "release/", {"keep_higher": True})
    assert host.released_grades(essay) == {"s0": 9, "s1": 6}
    assert api.grades(address)["worse"]["released_grade"] is None
    fall = {"learner": "s0", "submission": "worse", "before": 9, "after": 3, "kept": True}
    assert api.get(address + "release/")["falls"] == [fall]


def test_a_change_of_authors_waits_for_a_release(cast, essay):
    first, second = cast.students[:2]
    set_authors(work(essay, "b"), [first.pk, second.pk], by=cast.by)
    set_authors(work(essay, "a"), [], by=cast.by)
    seen = explain_to_student(essay, first)
    assert (seen.value, seen.reviews) == (9, [])
    release_grades(essay, by=cast.by, confirm_lowering=True)
    assert list(first.grades.get().versions.values_list("version", "value")) == [(1, 9), (2, 2)]
    rows = Api(cast.course).grades(address_of(essay))
    assert [(rows[w]["version"], rows[w]["gradebook"]) for w in "ab"] == [(2, {}), (2, {"s0": 2, "s1": 2})]


def test_a_student_on_two_teams_is_held_until_one_is_chosen(cast):
    api = Api(cast.course)
    address = api.assignment(method="mean")
    rows = ["t1,ada;ben,x,9", "t1,ada;ben,y,9", "t2,ben;cyd,x,4", "t2,ben;cyd,y,4"]
    api.post(address + "ratings/file/", "\n".join(["submission,author,rater,score", *rows]).encode())
    api.post(address + "close/", status=202)
    run_jobs()
    api.post(address + "release/")
    assert [row["gradebook"] for row in api.grades(address).values()] == [{"ada": 9}, {"cyd": 4}]
    assert [row["learner"] for row in api.every(address + "learner-grades/?status=undecided")] == ["ben"]
    api.post(address + "counted-work/", {"learner": "ada", "submission": "t2"}, 409)
    assert api.post(address + "counted-work/", {"learner": "ben", "submission": "t1"})["released"] is None
    assert api.post(address + "release/") == {"count": 1}
    assert api.get(address + "learners/ben/")["grade"] == 9


def test_a_review_that_comes_after_the_release_renumbers_none(cast, essay):
    def numbers():
        return {each.review_id: each.number for each in explain_to_student(essay, cast.students[2]).reviews}

    before = numbers()
    add_ratings(essay, scored(c=("s2", 1, 7, 8, *[9] * 12)), by=cast.by)
    assert numbers() == before
    run_jobs()
    release_grades(essay, by=cast.by, confirm_lowering=True)
    assert (len(numbers()), numbers().items() >= before.items()) == (15, True)


def test_reviewers_keep_their_numbers_when_one_is_left_out_and_in_the_record(cast, essay):
    student = cast.students[2]
    first, *rest = explain_to_student(essay, student).reviews
    exclude_review(essay.reviews.get(pk=first.review_id), by=cast.by, reason="Unfair.")
    run_jobs()
    release_grades(essay, by=cast.by, confirm_lowering=True)
    page = signed_in(student).get(cast.url("my_grade", essay)).text
    record = signed_in(cast.instructor).get(cast.url("record", student)).text
    assert "Reviewer 1" not in page
    for number, review in enumerate(rest, 2):
        for shown in (page, record):
            assert re.search(rf"Reviewer {number}\s*</h3>\s*<strong>(\d+)", shown)[1] == f"{review.score:.0f}"


def test_a_merge_moves_no_released_grade(cast, essay):
    merge_people(cast.students[0], cast.students[1])
    merge_people(cast.students[5], cast.students[2])
    run_jobs()
    assert host.released_grades(essay) == {"s0": 9, "s5": 5.33}
    assert cast.students[0].grades.get().status == "undecided"


@pytest.mark.parametrize("kept", [1, 3, 4], ids=["a lower grade", "a zero for missing work", "no grade"])
def test_a_merge_leaves_the_better_released_grade_and_tells_webhooks(cast, essay, kept):
    Api(cast.course).post(address_of(essay) + "missing-work/", {"learners": ["s3"], "outcome": "zero"})
    release_grades(essay, by=cast.by)
    webhook, _secret = subscribe(cast.course, "https://example.org/hook", ["grades.changed"], by=cast.by)
    merge_people(cast.students[kept], cast.students[0])
    told = json.loads(payload_of(webhook.deliveries.get()))["data"]
    assert told["learners"] == [{"learner": f"s{kept}", "state": "graded", "grade": 9, "version": 2}]
    assert [row["gradebook"] for row in told["grades"] if row["gradebook"]] == [{f"s{kept}": 9}]
    assert grade(essay, f"s{kept}") == 9


def test_a_merge_keeps_both_histories(cast, essay):
    override_grade(work(essay, "b"), 3, "Set.", by=cast.by)
    merge_people(cast.students[0], cast.students[1])
    record = signed_in(cast.instructor).get(cast.url("record", cast.students[0])).text
    assert all(text in record for text in ("Grade released: 9.00", "was merged: 2.00", "was merged: 3.00"))
    assert sorted(cast.students[0].grades.get().versions.values_list("value", flat=True)) == [2, 3, 9, 9]


@pytest.mark.parametrize("kept", ["s0", "r0"])
@pytest.mark.parametrize("released", [False, True])
def test_work_under_one_name_and_reviews_under_another_earn_the_reviewing_grade(cast, kept, released):
    table = pl.concat([scored(b=("s1", 5, 5)), scored(a=("s0", 5, 5)).with_columns(rater=pl.Series(["x", "y"]))])
    essay = cast.graded(table=table, method="mean")
    update_policy(essay, by=cast.by, reviewing_weight=20, expected_reviews=1)
    run_jobs()
    if released:
        release_grades(essay, by=cast.by)
    merge_people(*(cast.course.raters.get(external_id=id_) for id_ in sorted(["s0", "r0"], key=kept.__ne__)))
    run_jobs()
    own = essay.student_grades.get(rater__external_id=kept)
    reviewing = essay.reviewing_grades.get(rater=own.rater)
    assert (own.value, reviewing.share, reviewing.released_share) == ((4, 1, 0) if released else (6, 1, None))


def test_an_override_says_when_it_is_not_the_final_grade(cast):
    essay, client = cast.graded(table=scored(a=("s0", 5, 5)), method="mean"), signed_in(cast.instructor)
    address = cast.url("override", essay, work(essay, "a"))
    assert "not the final grade" not in client.get(address).text
    update_policy(essay, by=cast.by, reviewing_weight=20)
    run_jobs()
    assert "not the final grade" in client.get(address).text


def test_a_new_author_is_previewed_with_their_reviewing_grade(cast):
    essay = cast.graded(table=scored(a=("s0", 5, 5)), method="mean")
    update_policy(essay, by=cast.by, reviewing_weight=20, expected_reviews=1)
    run_jobs()
    set_authors(work(essay, "a"), [each.pk for each in cast.students[:2]], by=cast.by)
    run_jobs()
    assert cast.students[1].grades.get().value == 4


def test_grades_sort_by_the_final_grade_that_they_show(cast):
    essay = cast.graded(table=scored(a=("s0", 9, 9), b=("s1", 8, 8), c=(None, 7, 7)), method="mean")
    client = signed_in(cast.instructor)

    def order(sort):
        rows = client.get(cast.url("grades", essay), {"sort": sort}).context["rows"]
        return "".join(row.submission.external_id for row in rows)

    assert order("grade") == "cba"
    update_policy(essay, by=cast.by, reviewing_weight=50)
    run_jobs()
    set_by_hand(cast.students[0].reviewing_grades.get(), 0, "Copied.", by=cast.by)
    assert (order("grade"), order("-grade")) == ("acb", "bca")


def test_every_output_gives_the_final_grade_first(cast):
    essay, student = cast.graded(table=scored(a=("s0", 8, 9)), method="mean"), cast.students[0]
    update_policy(essay, by=cast.by, reviewing_weight=20)
    release_grades(essay, by=cast.by)
    client = signed_in(cast.instructor)
    (row,) = csv.DictReader(io.StringIO(client.get(cast.url("export_csv", essay)).getvalue().decode()))
    assert [float(row[n]) for n in ("grade", "released_grade", "work_grade", "reviewing_grade")] == [8.8, 8.8, 8.5, 10]
    assert export_person(student)["released_grades"][0]["grade"] == 8.8
    set_by_hand(student.reviewing_grades.get(), 0.9, "One was thin.", by=cast.by, confirm_lowering=True)
    record = client.get(cast.url("record", student)).text
    assert "Grade released: 8.80" in record
    assert "Grade after the reviewing grade was set by the instructor: 8.60" in record
    assert "The work itself was graded 8.50" in record


@pytest.mark.parametrize("graded_first", [True, False])
def test_an_appeal_that_cannot_lower_a_grade_never_costs_the_higher_one(cast, essay, graded_first):
    student = cast.students[2]
    appeal = make_appeal(work(essay, "c").grade, student, "The 1 is unfair.", warned_of_lowering=False)
    exclude_review(essay.reviews.get(ratings__score=1), by=cast.by)
    if graded_first:
        run_jobs()
    answer_appeal(appeal, 5, "I read it again.", by=cast.by)
    if not graded_first:
        run_jobs()
        release_grades(essay, by=cast.by)
    seen = explain_to_student(essay, student)
    assert seen.value == sum(step.points for step in seen.steps) == 7.5


def test_an_appeal_does_not_undo_an_instructors_override(cast, essay):
    copied = override_grade(work(essay, "a"), 0, "Copied.", by=cast.by, confirm_lowering=True)
    answer_appeal(make_appeal(copied, cast.students[0], "No.", warned_of_lowering=False), 0, "Yes.", by=cast.by)
    assert grade(essay) == 0


def test_a_new_reviewing_grade_reopens_no_appeal(cast):
    essay, student = cast.graded(method="mean"), cast.students[0]
    update_policy(essay, by=cast.by, reviewing_weight=20)
    release_grades(essay, by=cast.by)
    essay.student_grades.update(work_released_at=timezone.now() - timedelta(days=30))
    set_by_hand(student.reviewing_grades.get(), 0.1, "Thin.", by=cast.by, confirm_lowering=True)
    assert not terms_for(explain_to_student(essay, student).grade, student).is_open


def test_the_appeal_form_says_that_team_mates_read_it(cast, essay):
    client = signed_in(cast.students[0])
    assert "team-mates" not in client.get(cast.url("appeal", essay)).text
    set_authors(work(essay, "a"), [cast.students[0].pk, cast.students[4].pk], by=cast.by)
    assert "Your team-mates can read" in client.get(cast.url("appeal", essay)).text


def test_the_preview_lists_every_fall_and_keeping_the_higher_grades_settles(cast):
    def class_of(score):
        return {f"w{n}": (f"learner-{n:02}", score, score) for n in range(12)}

    essay, client = cast.released(table=scored(**class_of(8)), method="mean"), signed_in(cast.instructor)
    add(cast, essay, **class_of(7))
    preview = client.get(cast.url("release", essay)).text
    assert all(f"learner-{n:02}" in preview for n in range(12))
    assert "The higher grades were kept" in release_on_page(cast, essay, falling="keep").text
    for address in (essay.get_absolute_url(), cast.course.get_absolute_url(), cast.url("export", essay)):
        assert not any(words in client.get(address).text for words in ("ready to release", "Some grades"))

    add(cast, essay, w0=("learner-00", 1, 1))
    release_on_page(cast, essay, falling="lower")
    assert sorted(host.released_grades(essay).values()) == [1] + [8] * 11
    release_on_page(cast, essay, lower_kept="on")
    assert sorted(host.released_grades(essay).values()) == [1] + [7] * 11


def test_after_a_restore_versions_start_above_any_given_before(cast, essay, settings):
    later = cast.graded("Later", scored(z=("s0", 5, 5)), method="mean")
    settings.PEER_REVIEW = {"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]}
    webhook, _secret = subscribe(
        cast.course, "http://127.0.0.1/hook", ["grades.released", "grades.changed"], by=cast.by
    )
    call_command("after_restore", stdout=io.StringIO())
    assert not Job.objects.filter(name__startswith="mail.").exists()
    release_grades(later, by=cast.by)
    again, first = (json.loads(payload_of(each)) for each in webhook.deliveries.order_by("pk"))
    assert (again["type"], first["type"]) == ("grades.changed", "grades.released")
    assert [row["gradebook"] for row in again["data"]["grades"]] == [{"s0": 9}, {"s1": 2}, {"s2": 5.33}]
    assert all(row["version"] > 10**7 for each in (again, first) for row in each["data"]["grades"])
