from datetime import UTC, datetime

import pytest
from django.forms import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.courses.editing import update_course
from peer_review.domain.grading.run_input import read_input
from peer_review.domain.reviewing import arrangements
from peer_review.domain.reviewing.samples import samples_of
from peer_review.models import Criterion
from peer_review.models.reviewing import KeptApart, Plan
from peer_review.views.reviewing.rubric_forms import parse_levels
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import (
    all_hand_in,
    do_reviews,
    in_days,
    live,
    new_plan,
    pass_days,
    post_changed,
    reviewing,
)


@pytest.fixture
def teacher(cast):
    return signed_in(cast.instructor)


def test_a_title_is_all_that_the_form_needs(cast, teacher):
    assert post_changed(teacher, cast.url("create_peer_review"), title="Essay").status_code == 302
    plan = Plan.objects.get()
    assert (plan.phase, plan.reviews_each, plan.assignment.high) == ("submitting", 4, 10)
    assert plan.submit_by < plan.review_by < plan.assignment.closes_at


def test_a_rubric_with_levels_weights_and_required_comments(cast, teacher):
    second = {"new1__title": "Argument", "new1__kind": "levels", "new1__weight": "2", "new1__comment_required": "on"}
    post_changed(
        teacher,
        cast.url("create_peer_review"),
        title="Essay",
        criterion=["new1", "c0"],
        new1__levels="2,5 - Strong\r\n\r\n1. Weak",
        **second,
    )
    assignment = Plan.objects.get().assignment
    argument, _overall = assignment.criteria.all()
    assert argument.levels == [{"points": 2.5, "label": "Strong"}, {"points": 1, "label": "Weak"}]
    assert (argument.comment_required, assignment.low, assignment.high) == (True, 2, 15)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"review_by": "2031-01-01T10:00", "submit_by": "2031-01-02T10:00"}, "Reviews must be due after"),
        ({"submit_by": "2020-01-01T10:00"}, "has passed"),
        ({"submit_by": "2031-03-09T02:30"}, "may not exist"),
        ({"accepts_text": "", "accepts_files": ""}, "at least one way"),
        ({"c0__high": "0"}, "must be above the lowest"),
        ({"c0__kind": "levels", "c0__levels": "Good\nBad"}, "start each line with its points"),
        ({"c0__kind": "levels", "c0__levels": "1: Alone"}, "must be above the lowest"),
        ({"c0__kind": "levels", "c0__levels": "9-10: Excellent\n0-8: Not yet"}, "one number of points"),
        ({"c0__kind": "levels", "c0__levels": "9 to 10 Excellent\n0: Missing"}, "one number of points"),
        ({"criterion": ["c0", "new1"], "new1__kind": "points"}, "This field is required"),
        ({"criterion": ["c0", "new"], "new__kind": "levels"}, "This field is required"),
        ({"criterion": []}, "A rubric needs"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(cast, teacher, changes, message):
    update_course(cast.course, by=cast.by, time_zone="America/New_York")
    shown = post_changed(teacher, cast.url("create_peer_review"), title="Essay", instructions="Long words", **changes)
    assert message in shown.text
    assert "Long words" in shown.text
    assert not cast.course.assignments.exists()


def test_dates_are_read_and_shown_in_the_courses_zone(cast, teacher):
    update_course(cast.course, by=cast.by, time_zone="America/New_York")
    dates = {"submit_by": "2031-03-07T17:00", "review_by": "2031-03-14T17:00", "closes_at": ""}
    post_changed(teacher, cast.url("create_peer_review"), title="Essay", **dates)
    plan = Plan.objects.get()
    assert plan.submit_by == datetime(2031, 3, 7, 22, tzinfo=UTC)
    assert plan.review_by == datetime(2031, 3, 14, 21, tzinfo=UTC)
    shown = signed_in(cast.students[0]).get(cast.url("my_assignment", plan.assignment)).text
    assert "7 Mar 2031, 17:00 EST" in shown
    assert "14 Mar 2031, 17:00 EDT" in shown


def test_a_copy_has_the_rubric_rules_and_teams_but_no_work(cast, teacher):
    source = new_plan(cast, instructions="Write.", self_assessment=True)
    arrangements.set_teams(source, [["s0", "s1"]], by=cast.by)
    post_changed(teacher, f"{cast.url('create_peer_review')}?like={source.assignment_id}")
    copy = Plan.objects.latest("pk")
    assert (copy.assignment.title, copy.assignment.instructions, copy.self_assessment) == (
        "Copy of Report",
        "Write.",
        True,
    )
    assert copy.submit_by > source.submit_by
    assert copy.assignment.team_members.count() == 2


def test_a_used_rubric_keeps_its_scoring_while_wording_and_dates_change(cast, teacher):
    plan = reviewing(cast)
    do_reviews(plan, cast.students[:1])
    url, dates = cast.url("assignment_settings", plan.assignment), {"review_by": "2031-01-01T10:00", "closes_at": ""}
    assert "while you were editing" in post_changed(teacher, url, c0__title="Quality", c0__high="99", **dates).text
    assert post_changed(teacher, url, c0__title="Quality", **dates).status_code == 302
    assert list(plan.assignment.criteria.values_list("title", "high")) == [("Quality", 10)]
    assert (Plan.objects.get().submit_by, Plan.objects.get().review_by.year) == (plan.submit_by, 2031)
    added = {"new__title": "More", "new__kind": "points", "new__low": 0, "new__high": 5, "new__weight": 1}
    assert "are fixed" in post_changed(teacher, url, criterion=["c0", "new"], **added).text


def test_a_renamed_criterion_keeps_its_row_and_frees_its_name(cast, teacher):
    plan = new_plan(cast, [Criterion(key=name, title=name, low=0, high=5) for name in ("Style", "Logic")])
    rows, url = plan.assignment.criteria, cast.url("assignment_settings", plan.assignment)
    style, logic = rows.values_list("pk", flat=True)
    post_changed(teacher, url, c0__title="Logic", c1__title="Style")
    assert list(rows.values_list("pk", "key")) == [(style, "Logic"), (logic, "Style")]
    added = {"new__title": "Style", "new__kind": "points", "new__low": 0, "new__high": 5, "new__weight": 1}
    post_changed(teacher, url, criterion=["c0", "c1", "new"], c1__title="Voice", **added)
    assert list(rows.values_list("key", "title")) == [(name, name) for name in ("Logic", "Voice", "Style")]
    assert rows.get(key="Voice").pk == logic
    assert "the same name" in post_changed(teacher, url, c0__title="Voice").text
    assert rows.count() == 3


def test_the_fewest_reviews_come_back_up_with_the_reviews_per_student(cast, teacher):
    plan = new_plan(cast)

    def fewest_with(each):
        post_changed(teacher, cast.url("assignment_settings", plan.assignment), reviews_each=each)
        return Plan.objects.get(pk=plan.pk).assignment.min_ratings

    update_assignment(plan.assignment, by=cast.by, min_ratings=3)
    assert [fewest_with(each) for each in (1, 2, 5, 2)] == [1, 2, 3, 2]
    update_assignment(plan.assignment, by=cast.by, min_ratings=1)
    assert fewest_with(5) == 1


def test_an_earlier_close_cuts_no_extension_short(cast, teacher):
    plan = new_plan(cast, closes_at=in_days(30))
    arrangements.extend(plan, cast.students[0], by=cast.by, review_by=in_days(20))
    url, before = cast.url("assignment_settings", plan.assignment), plan.assignment.closes_at
    assert "that of Student 000" in post_changed(teacher, url, closes_at=f"{in_days(16):%Y-%m-%dT%H:%M}").text
    assert Plan.objects.get().assignment.closes_at == before
    assert post_changed(teacher, url, closes_at=f"{in_days(21):%Y-%m-%dT%H:%M}").status_code == 302


def test_an_assignment_for_imported_ratings_has_the_rubric_editor(cast, teacher):
    assignment = cast.empty()
    added = {"new__title": "Style", "new__kind": "points", "new__low": 1, "new__high": 5, "new__weight": 1}
    post_changed(
        teacher, cast.url("assignment_settings", assignment), criterion=["c0", "new"], c0__title="Content", **added
    )
    assert list(assignment.criteria.values_list("key", "high")) == [("Content", 10), ("Style", 5)]


def test_practice_shows_staffs_reasons_only_afterwards_and_reaches_the_model(cast, teacher):
    assignment, student = new_plan(cast).assignment, signed_in(cast.students[0])
    score = f"score_{assignment.criteria.get().pk}"
    teacher.post(cast.url("samples", assignment), {"text": "A sample.", score: "4", "comment": "No sources."})
    url = student.post(cast.url("start_review", assignment), {"kind": "practice"}).url
    assert "No sources." not in student.get(url).text
    shown = student.post(url, {score: "9", "comment": "Lovely."}, follow=True).text
    assert "Staff gave 4" in shown
    assert "No sources." in shown
    assert read_input(assignment).practice.select("score", "staff_score").rows() == [(9, 4)]
    teacher.post(cast.url("edit_sample", assignment, samples_of(assignment).get()), {"delete": ""})
    assert not assignment.reviews.exists()


def test_staff_arrange_teams_pairs_extensions_and_reviews_by_page(cast, teacher):
    plan = reviewing(cast, cast.students[:5])
    assignment, missing = plan.assignment, cast.students[7]
    teacher.post(cast.url("teams", assignment), {"teams": "s5\tStudent 006\t\r\n\r\n"})
    assert assignment.team_members.count() == 2
    teacher.post(cast.url("teams", assignment), {"remove": assignment.team_members.first().team})
    teacher.post(cast.url("kept_apart"), {"one": "s5", "other": "S6@example.org"})
    assert (assignment.team_members.count(), KeptApart.objects.count()) == (0, 1)
    teacher.post(cast.url("student_progress", assignment, missing), {"submit_by": f"{plan.review_by:%Y-%m-%d}T00:00"})
    do_reviews(plan, cast.students[:1])
    for show, students in {"no_work": cast.students[5:], "owing": cast.students[1:5], "extended": [missing]}.items():
        assert list(teacher.get(cast.url("review_progress", assignment), {"show": show}).context["rows"]) == students
    review = live(plan).filter(state="submitted").first()
    for action, state in {"exclude": "excluded", "restore": "submitted", "reopen": "draft", "void": "void"}.items():
        teacher.post(cast.url(f"{action}_review", assignment, review))
        assert assignment.reviews.get(pk=review.pk).state == state


def test_assistants_cannot_change_the_set_up(cast):
    assignment, assistant = new_plan(cast).assignment, signed_in(cast.assistant)
    urls = [cast.url(name, assignment) for name in ("assignment_settings", "start_reviewing", "samples", "teams")]
    assert {
        assistant.post(url).status_code for url in (*urls, cast.url("create_peer_review"), cast.url("kept_apart"))
    } == {403}


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(st.integers(-500, 500), min_size=2, max_size=20, unique=True), st.sampled_from([": ", " ", " - ", ") "])
)
def test_levels_are_read_however_they_are_punctuated(halves, gap):
    levels = [
        {"points": half / 2, "label": f"Cites {n}" if "-" in gap else f"{n} sources"} for n, half in enumerate(halves)
    ]
    assert parse_levels("\n".join(f"{each['points']:g}{gap}{each['label']}" for each in levels)) == levels


@pytest.mark.parametrize("text", ["", "3\n2"])
def test_levels_that_make_no_scale_are_refused(text):
    with pytest.raises(ValidationError):
        parse_levels(text)


def test_settings_cannot_close_grading_before_the_reviews_are_due(cast):
    assignment = new_plan(cast).assignment
    closes_at = assignment.closes_at
    data = {"title": "Renamed", "closes_at": f"{in_days(1):%Y-%m-%dT%H:%M}"}
    refused = post_changed(signed_in(cast.instructor), cast.url("assignment_settings", assignment), **data)
    assert "before the reviews are due" in refused.text
    assignment.refresh_from_db()
    assert assignment.title != "Renamed" and assignment.closes_at == closes_at


def test_ending_a_phase_early_warns_of_students_who_still_have_time(cast):
    plan, client, (extended, slow, *rest) = new_plan(cast), signed_in(cast.instructor), cast.students

    def overview():
        return client.get(cast.url("assignment", plan.assignment)).text

    all_hand_in(plan, [slow, *rest])
    assert "will be marked as late" in overview()
    arrangements.extend(plan, extended, by=cast.by, submit_by=in_days(10))
    pass_days(plan, 8)
    do_reviews(plan, rest)
    assert "2 students still have time" in overview()
    do_reviews(plan, [slow])
    assert "1 student still has time" in overview()
    pass_days(plan, 3)
    assert "Closing now ends" not in overview()

    client.post(cast.url("close", plan.assignment))
    run_jobs()
    assert "1 student handed nothing in" in client.get(cast.url("release", plan.assignment)).text
    assert "first reopens it" in client.get(cast.url("student_progress", plan.assignment, extended)).text
    assert "until you close it" in client.post(cast.url("reopen", plan.assignment), follow=True).text
