"""Running a peer review through the API alone."""

import json
from base64 import b64encode

import pytest
from django.test import Client

from peer_review.domain.assignments.policy import update_policy
from peer_review.models.reviewing import Plan
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import run_jobs
from tests.peer_review.reviewing_cast import do_reviews, in_days, reviewing, sweep_up

LEARNERS = ("ann", "bo", "cy")


def started(api, **rules):
    work = api.assignment(method="mean")
    api.post(work + "plan/", {"reviews_each": 2} | rules, 201)
    for learner in LEARNERS:
        assert api.post(work + "work/", {"learner": learner, "text": f"Essay {len(learner)}"})["attempt"] == 1
    return work


def review_all(api, work, learner, score=7):
    while task := api.post(work + "next-review/", {"learner": learner})["review"]:
        assert api.post(work + "next-review/", {"learner": learner})["review"] == task
        assert all(f'"{name}"' not in json.dumps(task) for name in LEARNERS)
        for _twice in range(2):
            api.post(f"{work}reviews/{task['id']}/", {"learner": learner, "score": score, "comment": "Well argued."})


def test_self_paced_from_a_token_to_an_answered_appeal(api, receiver):
    api.post("webhooks/", {"url": receiver.url}, 201)
    work = started(api, kind="self_paced")
    assert api.post(work + "plan/", {"kind": "self_paced"})["submit_by"] is None
    review_all(api, work, "ann")
    status = api.get(work + "status/ann/")
    assert (status["standing"], status["reviews_done"], status["due"], status["grade"]) == ("waiting", 2, None, None)
    assert [row["authors"] for row in api.every(work + "queue/?standing=waiting")] == [["ann"]]
    assert api.post(work + "work/", {"learner": "ann", "text": "Essay 3"}) == status
    api.post(work + "work/", {"learner": "ann", "text": "Changed"}, 409)
    api.post(work + "extensions/", {"learner": "ann"}, 409)
    for learner in LEARNERS[1:]:
        review_all(api, work, learner)
    sweep_up(Plan.objects.get())
    assert api.get(work + "status/ann/")["grade"] == api.get(work + "learners/ann/")["grade"] == 7

    appeal = {"learner": "ann", "text": "Page two was missed."}
    made = api.post(work + "appeals/", appeal, 201)
    assert [api.post(work + "appeals/", appeal)] == [made] == api.every(work + "appeals/?answered=false")
    for _twice in range(2):
        assert api.post(f"{work}appeals/{made['id']}/answer/", {"grade": 9, "answer": "It was."})["grade_after"] == 9
    run_jobs()
    counts = {"work.handed_in": 3, "review.submitted": 6, "appeal.made": 1, "appeal.answered": 1, "grades.changed": 1}
    assert {kind: len(receiver.events(kind)) for kind in counts} == counts
    assert receiver.events("appeal.made")[0]["authors"] == ["ann"]
    assert receiver.events("review.submitted")[0]["rater"] == "ann"


def test_a_dated_review_with_an_extension(api):
    days = {days: in_days(days).isoformat() for days in (1, 2, 3)}
    work = started(api, kind="dated", submit_by=days[1], review_by=days[2])
    assert api.post(work + "next-review/", {"learner": "ann"}) == {"review": None}
    assert api.get(work + "status/ann/")["step"] == "await_reviewing"
    given = api.post(work + "extensions/", {"learner": "bo", "review_by": days[3]})
    assert api.every(work + "extensions/") == [given]
    assert api.post(work + "start-reviewing/")["phase"] == "reviewing"
    run_jobs()
    assert api.get(work + "status/bo/")["due"] == given["review_by"]
    for learner in LEARNERS:
        review_all(api, work, learner, 6)
    api.post(work + "close/", status=202)
    run_jobs()
    assert api.get(work + "status/cy/")["grade"] is None
    api.post(work + "release/")
    assert api.get(work + "status/cy/")["grade"] == 6


def test_files_reach_the_reviewer_without_their_names(api):
    work = started(api, kind="self_paced")
    for text in (b"first", b"later"):
        api.post(
            work + "work/", {"learner": "ann", "files": [{"name": "Ann.txt", "content": b64encode(text).decode()}]}
        )
    task = api.post(work + "next-review/", {"learner": "bo"})["review"]
    [file] = task["files"]
    api.get(file["url"], 409)  # A path in it could still name the author.
    run_jobs()
    assert (task["text"], "Ann" in file["name"], api.send("GET", file["url"]).content) == ("", False, b"later")
    api.post(f"{work}reviews/{task['id']}/", {"learner": "cy", "score": 1, "comment": "Not mine."}, 404)
    api.post(f"{work}reviews/{task['id']}/unreadable/", {"learner": "bo", "note": "It is empty."})
    api.get(file["url"], 404)
    assert api.post(work + "next-review/", {"learner": "bo"})["review"]["text"] == "Essay 2"


def test_bad_input_is_refused(api, cast):
    work = started(api, kind="self_paced", accepts_link=True, accepts_text=True)
    review = f"reviews/{api.post(work + 'next-review/', {'learner': 'bo'})['review']['id']}/"
    for address, body, status in (
        ("plan/", {"kind": "dated"}, 400),
        ("plan/", {"kind": "self_paced", "submit_by": in_days(1).isoformat()}, 400),
        ("plan/", {"kind": "self_paced", "attempts": 2}, 409),
        ("work/", {"learner": "cy", "link": "javascript:alert(1)"}, 400),
        ("work/", {"learner": "cy"}, 400),
        ("work/", {"learner": "cy", "files": [{"name": "..", "content": "YQ=="}]}, 400),
        ("work/", {"learner": cast.instructor.external_id, "text": "Staff"}, 404),
        (review, {"learner": "bo", "score": 11, "comment": "High."}, 400),
        (review, {"learner": "bo", "score": 5}, 400),
        (review, {"learner": "bo", "scores": {"absent": 5}, "comment": "Fine."}, 400),
        ("appeals/", {"learner": "bo", "text": "Early."}, 409),
    ):
        api.post(work + address, body, status)


@pytest.mark.parametrize("is_student", [True, False])
def test_a_sign_in_link_is_for_students_only(api, cast, is_student):
    person = cast.students[0] if is_student else cast.instructor
    link = api.post("sign-in-links/", {"learner": person.external_id}, 200 if is_student else 404)
    if is_student:
        assert Client().post(link["url"], follow=True).context["access"].rater == person


def test_an_early_close_must_say_what_unwritten_reviews_cost_where_reviewing_is_graded(cast):
    plan, api = reviewing(cast), Api(cast.course)
    update_policy(plan.assignment, by=cast.by, reviewing_weight=20)
    do_reviews(plan, cast.students[1:])
    assert "reviews left to write" in api.post(address_of(plan.assignment) + "close/", status=409)["message"]
    api.post(address_of(plan.assignment) + "close/?counts_unfinished=true", status=202)
    run_jobs()
    assert plan.assignment.reviewing_grades.get(rater=cast.students[0]).share == 0
