"""Criteria that nobody scored, that staff mark, or that take only comments."""

import polars as pl
import pytest

from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.reviewing.writing import open_peer_review
from peer_review.domain.spot_checks.queue import queue
from peer_review.models import Assignment, Comment, Criterion, Rating
from tests.consensus_grading.consensus.test_gaps import table
from tests.peer_review.api.calling import Api
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import reviewing

TALKS = "submission,rater,criterion,score\n" + "".join(
    f"{work},{rater},Talk,{score}\n" for work, score in {"s1": 7, "s2": 9}.items() for rater in "xyz"
)


def lines(*names, **more):
    return [{"key": name, "low": 0, "high": 10} | more.get(name, {}) for name in names]


def rubric(*names, **more):
    return [Criterion(title=line["key"], **line) for line in lines(*names, **more)]


def newest(assignment):
    run_jobs()
    return {row.submission.external_id: None if row.held else row.value for row in assignment.grades.all()}


@pytest.fixture
def api(cast):
    return Api(cast.course)


def sent(api, criteria, text):
    made = api.post("assignments/", {"external_id": "a", "title": "A", "method": "mean", "criteria": criteria}, 201)
    work = f"assignments/{made['id']}/"
    assert api.client.post(f"/api/v1/{work}ratings/file/", text, "text/csv").status_code == 200
    api.post(work + "close/", status=202)
    return work, Assignment.objects.get(pk=made["id"])


def test_work_is_held_until_staff_have_marked_their_criteria(api):
    work, assignment = sent(api, lines("Talk", "Code", "Report"), TALKS)
    assert newest(assignment) == {"s1": None, "s2": None}
    assert set(assignment.grades.values_list("ratings", flat=True)) == {3}
    for criterion, scores in {"Code": {"s1": 9, "s2": 3}, "Report": {"s1": 8}}.items():
        marks = [{"submission": name, "criterion": criterion, "score": score} for name, score in scores.items()]
        api.post(work + "staff-grades/", marks)
    assert newest(assignment) == {"s1": 24, "s2": None}
    first = queue(assignment)[0]
    assert (first.submission.external_id, first.reason) == ("s2", "A criterion has no score")
    late = [{"submission": "s2", "rater": "x", "criterion": "Code", "score": 10}]
    assert "staff mark" in api.post(work + "ratings/", late, 400)["message"]


def test_the_student_sees_staffs_marks_as_a_step_of_their_own(cast):
    ratings = table("w x Talk 6, w y Talk 8").with_columns(author=pl.lit("s1"))
    assignment = cast.empty(criteria=rubric("Talk", "Code", Code={"by_staff": True}), method="mean")
    add_ratings(assignment, ratings, by=cast.by)
    client, code = signed_in(cast.instructor), assignment.criteria.get(key="Code")
    done = client.post(
        cast.url("spot_check", assignment, assignment.submissions.get()), {f"score_{code.pk}": 9}, follow=True
    )
    assert "added to the grade from peers" in done.text
    client.post(cast.url("close", assignment))
    assert newest(assignment) == {"w": 16}
    release_grades(Assignment.objects.get(), by=cast.by)
    explanation = explain_to_student(Assignment.objects.get(), cast.students[1])
    assert [step.points for step in explanation.steps] == [7, 9]
    assert sorted((review.score, review.high) for review in explanation.reviews) == [(6, 10), (8, 10)]


def test_saying_what_a_blank_means_grades_the_work(api, cast):
    _work, assignment = sent(api, lines("Talk", "Code"), TALKS + "s2,x,Code,5\ns2,y,Code,5\ns2,z,Code,5\n")
    assert newest(assignment) == {"s1": None, "s2": 14}
    page = signed_in(cast.instructor).get(
        cast.url("submission", assignment, assignment.submissions.get(external_id="s1"))
    )
    assert "nobody has scored: Code." in page.text
    for meaning, grade in {"zero": 7, "skip": 14, "hold": None}.items():
        update_assignment(Assignment.objects.get(), by=cast.by, blank_means=meaning)
        assert newest(assignment) == {"s1": grade, "s2": 14}


def test_a_criterion_can_take_comments_only(api):
    text = "submission,rater,criterion,score,comment\n" + "".join(
        f"w,{r},Logic,4,\nw,{r},Advice,,Try {r}\n" for r in "xy"
    )
    work, assignment = sent(api, lines("Logic", "Advice", Advice={"high": 0}), text)
    assert (newest(assignment), assignment.high) == ({"w": 4}, 10)
    assert set(Comment.objects.values_list("criterion__key", "text")) == {("Advice", "Try x"), ("Advice", "Try y")}
    scored = [{"submission": "w", "rater": "x", "criterion": "Advice", "score": 0}]
    assert "comments only" in api.post(work + "ratings/", scored, 400)["message"]


def test_a_reviewer_is_asked_only_what_is_theirs_to_give(cast):
    criteria = rubric("Talk", "Code", "Advice", Code={"by_staff": True}, Advice={"high": 0, "comment_required": True})
    plan = reviewing(cast, criteria=criteria)
    review = open_peer_review(plan, cast.students[0])
    talk, _code, advice = plan.assignment.criteria.all()
    client, url = signed_in(review.rater), cast.url("my_review", plan.assignment, review)
    assert {name for name in client.get(url).context["form"].fields if name.startswith("score")} == {f"score_{talk.pk}"}
    client.post(url, {f"score_{talk.pk}": 7, f"comment_{advice.pk}": "Add a chart.", "comment": "Clear overall."})
    assert list(Rating.objects.values_list("criterion", "score")) == [(talk.pk, 7)]
    assert Comment.objects.get(criterion=advice).text == "Add a chart."
