from datetime import UTC, datetime, timedelta

import pytest

from peer_review import host
from peer_review.domain.exports.results import gradebook_file, grades_table
from peer_review.domain.grades.decisions import decide_missing, set_late_rule
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.lti.passback import unmatched
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.accommodations import set_accommodations
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.domain.grades.test_student_grades import add, scored
from tests.peer_review.reviewing_cast import all_hand_in, new_plan, pass_days, post_changed

DUE = datetime(2026, 3, 2, 12, tzinfo=UTC)


def graded_by_hand(cast, assignment):
    for submission in assignment.submissions.all():
        override_grade(submission, 8, "Graded by hand.", by=cast.by)
    close_assignment(assignment, by=cast.by)
    run_jobs()


def test_a_penalty_has_grace_counts_days_begun_and_stops_at_its_cap(cast):
    minutes = [0, 30, 31, 24 * 60, 24 * 60 + 1, 9 * 24 * 60, 31]
    works = {f"w{n}": (f"s{n}", *[8 if n < 6 else 0.5] * 2) for n in range(7)}
    essay, api = cast.graded(table=scored(**works), method="mean"), Api(cast.course)
    address = address_of(essay)
    times = [{"submission": f"w{n}", "handed_in_at": str(DUE + timedelta(minutes=m))} for n, m in enumerate(minutes)]
    api.post(address + "submissions/", times)
    rule = {"percent_per_day": 10, "grace_minutes": 30, "max_percent": 25, "due_at": "2026-03-02T12:00:00Z"}
    assert api.call("PATCH", address + "late-rule/", rule) == rule
    api.call("PATCH", address + "late-rule/", {"percent_per_day": 101}, 400)
    api.post(address + "release/")
    assert list(host.released_grades(essay).values()) == [8, 8, 7, 7, 6, 5.5, 0]
    assert grades_table(essay).select("days_late", "late_penalty").rows()[3:] == [(1, 1), (2, 2), (9, 2.5), (1, 0.5)]
    assert [(s["kind"], s["points"]) for s in api.get(address + "learners/s4/")["steps"]] == [
        ("average", 8),
        ("late", -2),
    ]

    assert api.post(address + "waivers/", {"learner": "s4"})["released"]["grade"] == 8
    back = api.post(address + "waivers/", {"learner": "s4", "waived": False})
    assert (back["status"], back["released"]["grade"], back["newest"]["grade"]) == ("falling", 8, 6)


def test_in_a_peer_review_the_rule_is_shown_first_and_follows_each_students_deadline(cast):
    plan, teacher = new_plan(cast), signed_in(cast.instructor)
    essay, late = plan.assignment, cast.students[0]
    post_changed(teacher, cast.url("assignment_settings", essay), percent_per_day=10, grace_minutes=0, max_percent=50)
    assert "Late work loses 10% of full marks" in signed_in(late).get(cast.url("my_assignment", essay)).text
    pass_days(plan, 8.5)
    all_hand_in(plan, cast.students[:2])
    graded_by_hand(cast, essay)
    set_accommodations(cast.course, {cast.students[1].pk: 2}, by=cast.by)
    release_grades(essay, by=cast.by)
    assert host.released_grades(essay) == {"s0": 6, "s1": 8}
    assert teacher.get(cast.url("grades", essay)).text.count(">Late<") == 1
    in_sight = signed_in(late).get(cast.url("my_grade", essay)).text.partition("How your grade was worked out")[0]
    assert all(text in in_sight for text in ("2 days late", "Graded by hand."))
    teacher.post(cast.url("decide_grade", essay, late), {"waived": "yes"})
    assert host.released_grades(essay) == {"s0": 8, "s1": 8}


def test_a_zero_that_cannot_reach_the_lms_is_listed(cast):
    essay = cast.released(table=scored(w=("s0", 8, 8)), method="mean")
    decide_missing(essay, [cast.students[1].pk], "missing", by=cast.by)
    assert set(unmatched(essay)) == set(cast.students[:2])


def test_starting_the_reviews_early_makes_nobody_late(cast):
    plan = new_plan(cast)
    set_late_rule(plan.assignment, by=cast.by, percent_per_day=10)
    plans.start_reviewing(plan, by=cast.by)
    all_hand_in(plan, cast.students[:1])
    graded_by_hand(cast, plan.assignment)
    assert plan.assignment.student_grades.get().value == 8


@pytest.mark.parametrize("way", ["page", "api"])
def test_missing_work_gets_zero_or_is_excused_only_when_an_instructor_says_so(cast, way):
    essay = cast.released(table=scored(**{f"w{n}": (f"s{n}", 8, 8) for n in range(5)}), method="mean")
    teacher, api, address = signed_in(cast.instructor), Api(cast.course), address_of(essay)
    before = host.released_grades(essay)
    if way == "page":
        teacher.post(cast.url("decide_grade", essay, cast.students[5]), {"if_missing": "excused"})
        teacher.post(cast.url("decide_missing", essay), {"if_missing": "missing"})
    else:
        api.post(address + "missing-work/", {"learners": ["s5"], "outcome": "excused"})
        api.post(address + "missing-work/", {"learners": ["s6", "s0"], "outcome": "zero"}, 409)
        assert api.post(address + "missing-work/", {"learners": "all", "outcome": "zero"}) == {"count": 2}
    assert host.released_grades(essay) == before
    assert "2 students will get zero" in teacher.get(cast.url("release", essay)).text
    assert release_grades(essay, by=cast.by) == 3
    assert host.released_grades(essay) == before | {"s6": 0, "s7": 0}
    assert "You are excused" in signed_in(cast.students[5]).get(cast.url("my_grade", essay)).text
    assert "No work was handed in" in signed_in(cast.students[6]).get(cast.url("my_grade", essay)).text
    assert [api.get(f"{address}learners/s{n}/")["state"] for n in (4, 5, 6)] == ["graded", "excused", "missing"]
    assert gradebook_file(essay, "canvas").table["Essay"].to_list()[-3:] == ["EX", "0", "0"]
    assert gradebook_file(essay, "brightspace").table.height == 7
    assert "Essay: Excused" in teacher.get(cast.url("record", cast.students[5])).text

    add(cast, essay, found=("s6", 7, 7))
    release_grades(essay, by=cast.by)
    assert host.released_grades(essay)["s6"] == 7
