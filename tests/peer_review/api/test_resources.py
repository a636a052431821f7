"""The whole job, done with the caller's own ids."""

import json
from datetime import datetime, timedelta
from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peer_review.models import AuditEntry, Comment, Rating, Review
from tests.peer_review.api.calling import address_of, scores
from tests.peer_review.cast import ratings_table, run_jobs
from tests.peer_review.reviewing_cast import new_plan

RUBRIC = [
    {"key": "ideas", "low": 0, "high": 4, "weight": 2, "levels": [{"points": 4, "label": "Good"}]},
    {"key": "style", "low": 1, "high": 3, "title": "Writing"},
]


def graded(api, rows=None, **fields):
    work = api.assignment(**fields)
    api.post(work + "ratings/", rows or scores())
    assert api.post(work + "close/", status=202)["state"] == "grading"
    run_jobs()
    return work


def test_ratings_in_and_grades_out(api):
    work = graded(api)
    state = api.get(work)
    assert (state["state"], state["run"]["state"], state["run"]["number"]) == ("graded", "done", 1)
    assert api.every("assignments/?external_id=essay&state=graded") == [state]
    grades = api.grades(work)
    own = [row["score"] for row in scores() if row["submission"] == "work-3"]
    assert len(grades) == 8
    assert grades["work-3"]["mean"] == pytest.approx(sum(own) / 3, abs=0.005)
    assert grades["work-3"]["authors"] == ["s3"]
    assert {(row["released_grade"], row["version"], row["status"]) for row in grades.values()} == {(None, 0, "ready")}

    preview = api.get(work + "release/")
    assert (preview["first"], preview["can_release"]) == (8, True)
    api.post(work + "release/", {"revision": preview["revision"] + 1}, 409)
    assert api.post(work + "release/", {"revision": preview["revision"]}) == {"count": 8}
    assert all(row["released_grade"] == row["grade"] and row["version"] == 1 for row in api.grades(work).values())
    assert len(api.every(work + "raters/?page_size=3")) == 8
    assert [row["ratings"] for row in api.every(work + "raters/?rater=s2")] == [3]
    api.call("DELETE", work, status=409)


def test_every_write_can_be_repeated(api):
    work = graded(api)
    writes = [
        ("assignments/", {"external_id": "essay", "title": "Essay", "low": 0, "high": 10}),
        ("people/", [{"id": 77, "name": "Student 077"}]),
        (work + "submissions/", [{"submission": "work-1", "authors": ["s1", 77], "attempt": 2}]),
        (work + "ratings/", scores()[1:]),
        (work + "retractions/", [{key: scores()[0][key] for key in ("submission", "rater")}]),
        (work + "staff-grades/", [{"submission": "work-2", "score": 5}]),
        (work + "overrides/", {"submission": "work-4", "grade": 9, "reason": "Appeal"}),
        (work + "close/", None),
        (work + "release/", None),
        ("webhooks/", {"url": "https://127.0.0.1/hook", "events": ["assignment.failed"]}),
    ]

    def stored():
        run_jobs()
        return [model.objects.count() for model in (Review, Rating, AuditEntry)], api.grades(work), api.get(work)

    for path, body in writes:
        assert api.send("POST", path, body).status_code < 300, path
        once = stored()
        assert api.send("POST", path, body).status_code < 300, path
        assert stored() == once, path
    assert len(api.every("assignments/")) == len(api.every("webhooks/")) == 1
    api.post("assignments/", {"external_id": "essay", "title": "Essay", "low": 0, "high": 20}, 409)


def test_a_bad_batch_stores_nothing_and_names_each_row(api):
    work, good = api.assignment(), {"submission": "a", "rater": "b", "score": 0}
    error = api.post(work + "ratings/", [good, good | {"score": 11}, good | {"criterion": "x"}], 400)
    assert [problem[:5] for problem in error["problems"]] == ["Row 2", "Row 3"]
    faulty = [good | {"score": True}, good | {"scor": 1}, {"submission": "a", "rater": "b"}, good | {"rater": ""}, 7]
    error = api.post(work + "ratings/", [good, *faulty, good | {"score": "NaN"}, good | {"comment": "\0"}], 400)
    assert [problem[:5] for problem in error["problems"]] == [f"Row {n}" for n in range(2, 9)]
    assert api.every(work + "submissions/") == []
    assert api.post(work + "ratings/", [])["added"] == 0


def test_ids_stay_text_and_zero_is_a_score(api):
    ids = ["007", 7, "NA", "a/b c?é", "null"]
    rows = [{"submission": i, "author": i, "rater": rater, "score": "0"} for i in ids for rater in ("x", "y")]
    work = graded(api, [*rows, {"submission": "007", "rater": "z", "score": None}])
    api.post(work + "release/")
    assert {(i, row["mean"], row["ratings"]) for i, row in api.grades(work).items()} == {(str(i), 0, 2) for i in ids}
    for id_ in map(str, ids):
        assert api.get(f"{work}learners/{quote(id_, safe='')}/")["submission"] == id_
        assert list(api.grades(work, f"learner={quote(id_)}")) == [id_]
    assert api.grades(work, "learner=nobody") == {}


def test_a_file_in_and_files_out(api):
    work, file = api.assignment(), b"Submission;Author;Rater;Score\na;s1;s2;7,5\na;s1;s3;7,5\n"
    assert api.client.post(f"/api/v1/{work}ratings/file/", file, "text/csv").json()["added"] == 2
    api.post(work + "ratings/file/", b"", 400)
    api.post(work + "close/", status=202)
    run_jobs()
    api.post(work + "release/")
    assert b"s1@example.org" in api.send("GET", work + "gradebook/?platform=moodle").content
    assert api.send("GET", work + "workbook/").content.startswith(b"PK")
    assert b"ratings/file/" in api.send("GET", "docs/").content


def test_a_rubric(api):
    rows = [
        {"submission": work, "rater": rater, "criterion": key, "score": score}
        for work in "ab"
        for rater in "xy"
        for key, score in (("ideas", 3), ("style", 2))
    ]
    work = graded(api, rows, criteria=RUBRIC)
    seen = api.get(work)
    assert (seen["low"], seen["high"], seen["criteria"][0]["levels"]) == (1, 11, RUBRIC[0]["levels"])
    assert (api.grades(work)["a"]["mean"], set(api.grades(work)["a"]["criteria"])) == (8, {"ideas", "style"})
    assert api.every(work + "reviews/?submission=a&rater=x")[0]["scores"] == {"ideas": 3, "style": 2}
    assert (
        "every criterion"
        in api.post(work + "staff-grades/", [{"submission": "a", "criterion": "ideas", "score": 1}], 400)["message"]
    )

    reworded = [seen["criteria"][0] | {"title": "Argument"}, seen["criteria"][1]]
    assert api.call("PATCH", work, {"criteria": reworded})["criteria"] == reworded
    api.call("PATCH", work, {"low": 0, "high": 5, "title": "Not kept"}, 409)
    assert api.get(work)["title"] == "Essay"


def test_corrected_retracted_and_late_ratings_move_no_released_grade(api):
    rows = [{"submission": w, "rater": r, "score": 8} for w in "abc" for r in "xyz"]
    work = graded(api, rows)
    api.post(work + "release/")
    before = api.grades(work)
    late = [{"submission": "a", "rater": "x", "score": 1}, {"submission": "b", "rater": "late", "score": 2}]
    done = api.post(work + "ratings/", late)
    assert (done["added"], done["corrected"]) == (1, 1)
    gone = [{"submission": "c", "rater": rater} for rater in ("x", "y", "unknown")]
    assert api.post(work + "retractions/", gone) == {"count": 2}
    assert api.get(work)["state"] == "grading"
    run_jobs()

    after = api.grades(work)
    assert [after[w]["ratings"] for w in "abc"] == [3, 4, 1]
    assert [after[w]["released_grade"] for w in "abc"] == [before[w]["grade"] for w in "abc"]
    assert list(api.grades(work, "status=held")) == ["c"]
    assert len(api.every(work + "reviews/?state=void")) == 2
    assert api.post(work + "release/", status=409)["code"] == "needs_confirmation"
    assert api.post(work + "release/", {"confirm_lowering": True}) == {"count": 2}
    assert [run["number"] for run in api.every(work + "runs/?page_size=1")] == [2, 1]


def test_an_excluded_review_cannot_be_retracted_and_sent_again(api):
    work, row = api.assignment(), {"submission": "a", "rater": "x"}
    api.post(work + "ratings/", [row | {"score": 1}])
    Review.objects.update(state="excluded")
    api.post(work + "retractions/", [row])
    api.post(work + "ratings/", [row | {"score": 1}])
    assert api.every(work + "reviews/") == []


def test_staff_grades_overrides_and_changed_since(api):
    work = graded(api)
    api.post(work + "staff-grades/", [{"submission": "work-1", "score": 2.5}])
    run_jobs()
    api.post(work + "release/")
    grades = api.grades(work)
    assert (grades["work-1"]["grade"], grades["work-1"]["staff_graded"]) == (2.5, True)
    since = "changed_since=" + max(row["changed_at"] for row in grades.values())
    assert api.grades(work, since) == {}

    lower = {"submission": "work-2", "grade": 0, "reason": "Copied"}
    assert api.post(work + "overrides/", lower, 409)["code"] == "needs_confirmation"
    done = api.post(work + "overrides/", lower | {"confirm_lowering": True})
    assert (done["released_grade"], done["version"], done["overridden"]) == (0, 2, True)
    api.post(work + "overrides/", {"submission": "work-0", "grade": 10, "reason": "Appeal"})
    assert list(api.grades(work, since + "&page_size=1")) == ["work-2", "work-0"]
    assert api.post(work + "overrides/", lower | {"grade": None})["released_grade"] == grades["work-2"]["grade"]
    api.post(work + "overrides/", lower | {"submission": "unknown"}, 404)


def test_only_the_latest_released_attempt_goes_into_the_gradebook(api):
    given = {"first": 9, "second": 4}
    work = graded(api, [{"submission": w, "rater": r, "score": s} for w, s in given.items() for r in "xy"])
    attempts = [{"submission": "second", "authors": ["s1"], "attempt": 2}, {"submission": "first", "authors": ["s1"]}]
    api.post(work + "submissions/", attempts)
    assert [row["gradebook"] for row in api.grades(work).values()] == [{}, {}]
    api.post(work + "release/")
    grades = api.grades(work, "learner=s1")
    assert (grades["first"]["gradebook"], grades["second"]["gradebook"]) == ({}, {"s1": grades["second"]["grade"]})
    assert api.get(work + "learners/s1/")["attempt"] == 2


@pytest.mark.parametrize("correction", [{"authors": ["s2"]}, {"attempt": 1}])
def test_changed_since_brings_an_earlier_attempt_that_counts_again(api, correction):
    given = {"first": 9, "second": 4}
    work = graded(api, [{"submission": w, "author": "s1", "rater": r, "score": given[w]} for w in given for r in "xy"])
    api.post(work + "submissions/", [{"submission": "first", "attempt": 2}, {"submission": "second", "attempt": 3}])
    api.post(work + "release/")
    since = api.every(work + "grades/")[-1]["changed_at"]
    api.post(work + "submissions/", [{"submission": "second", **correction}])
    assert list(api.grades(work)["second"]["gradebook"]) == ["s1"]
    api.post(work + "release/")
    assert list(api.grades(work, f"changed_since={since}")["first"]["gradebook"]) == ["s1"]


@pytest.mark.parametrize("id_", ["s1", "newcomer"])
def test_changed_since_brings_work_whose_author_was_merged_or_renamed(api, id_):
    work = graded(api, [{"submission": "w", "author": "ann@example.org", "rater": r, "score": 5} for r in "xy"])
    api.post(work + "release/")
    since = api.every(work + "grades/")[-1]["changed_at"]
    api.post("people/", [{"id": id_, "email": "ann@example.org"}])
    assert api.grades(work, f"changed_since={since}")["w"]["gradebook"] == {id_: 5}


def test_an_address_with_capitals_is_found_again(api):
    ann = "Ann@Example.org"
    work = graded(api, [{"submission": "w", "rater": ann, "score": 5}])
    assert api.post(work + "retractions/", [{"submission": "w", "rater": ann}]) == {"count": 1}
    api.get(f"{work}learners/{ann}/")
    api.call("DELETE", f"people/{ann}/", status=204)


def test_submissions_keep_what_is_left_out(api):
    work = api.assignment()
    api.post(work + "ratings/", [{"submission": "a", "rater": "s1", "score": 10}])
    api.post(work + "submissions/", [{"submission": "a", "authors": ["s1", "s2"], "link": "https://example.org/a"}])
    assert [row["rater"] for row in api.every(work + "reviews/?kind=self")] == ["s1"]
    api.post(work + "submissions/", [{"submission": "a", "attempt": 2}, {"submission": "b"}])
    api.post(work + "submissions/", [{"submission": "a", "authors": ["s2", "s3"]}])
    assert api.every(work + "submissions/?page_size=1") == [
        {"submission": "a", "authors": ["s2", "s3"], "attempt": 2, "link": "https://example.org/a"},
        {"submission": "b", "authors": [], "attempt": 1, "link": ""},
    ]
    assert [row["rater"] for row in api.every(work + "reviews/")] == ["s1"]
    api.post(work + "submissions/", [{"submission": "a", "link": "javascript:alert(1)"}], 400)


def test_a_learner_sees_only_what_is_released_and_no_names(api, cast):
    work = graded(api, ratings_table().to_dicts())
    mine = work + "learners/s3/"
    assert not any(value for name, value in api.get(mine).items() if name != "learner")
    api.post(work + "release/")
    assert [review["comments"] for review in api.get(mine)["reviews"]] == [[], [], []]

    api.post(work + "comment-sharing/", {"shared": True})
    hidden = Comment.objects.filter(review__submission__external_id="work-3").first()
    Comment.objects.filter(pk=hidden.pk).update(visibility="hidden")
    seen = api.get(mine)
    assert seen["grade"] == api.grades(work)["work-3"]["released_grade"]
    assert sum(step["points"] for step in seen["steps"]) == pytest.approx(seen["grade"])
    assert sorted(len(review["comments"]) for review in seen["reviews"]) == [0, 1, 1]
    secrets = [hidden.text, "bias", "weight", "review_id", *(f'"s{n}"' for n in range(8) if n != 3), "Student 00"]
    assert not [text for text in secrets if text in json.dumps(seen)]

    api.post(work + "ratings/", [{"submission": "work-3", "rater": "late", "score": 0}])
    run_jobs()
    assert api.get(mine) == seen
    api.get(work + "learners/nobody/", 404)


def test_flags_are_listed_and_decided(api, cast, receiver):
    api.post("webhooks/", {"url": receiver.url, "events": ["comments.flagged"]}, 201)
    rows = ratings_table().to_dicts()
    rows[0]["comment"] = "You are a stupid idiot and this essay is garbage."
    work = graded(api, rows)
    flags = api.every(work + "flags/?page_size=1")
    assert (flags[0]["comment"], flags[0]["rater"]) == (rows[0]["comment"], rows[0]["rater"])
    assert api.every(work + "flags/?reason=insulting") == flags[:1]
    told = receiver.events("comments.flagged")
    assert sum(event["count"] for event in told) == len(flags)
    assert {"id": flags[0]["id"], "submission": rows[0]["submission"], "reason": "insulting"} in told[0]["flags"]

    decision = f"{work}flags/{flags[0]['id']}/decision/"
    assert api.post(decision, {"action": "hide_comment"})["state"] == "hidden"
    api.post(decision, {"action": "dismiss"}, 409)
    assert api.post(decision, {"action": "undo"})["state"] == "open"
    assert api.post(decision, {"action": "exclude_review"})["state"] == "excluded"
    assert [row["id"] for row in api.every(work + "flags/?state=excluded")] == [flags[0]["id"]]
    api.post(f"{api.assignment('other')}flags/{flags[0]['id']}/decision/", {"action": "undo"}, 404)


def test_a_person_is_exported_and_erased(api):
    work = graded(api)
    api.post(work + "release/")
    before = sorted(row["released_grade"] for row in api.grades(work).values())
    assert api.get("people/s3/")["person"]["name"] == "Student 003"
    api.call("DELETE", "people/s3/", status=204)
    api.get("people/s3/", 404)
    assert '"s3"' not in json.dumps([api.every(work + each) for each in ("grades/", "reviews/", "raters/")])
    assert sorted(row["released_grade"] for row in api.grades(work).values()) == before


def test_an_assignment_is_reopened_regraded_and_deleted(api):
    work = graded(api)
    assert api.post(work + "regrade/", status=202)["run"]["number"] == 2
    api.post(work + "reopen/", status=409)
    run_jobs()
    assert api.post(work + "reopen/", {"closes_at": "2099-01-01T12:00:00+02:00"})["state"] == "open"
    assert api.get(work)["closes_at"] == "2099-01-01T10:00:00Z"
    api.call("DELETE", work, status=204)
    api.get(work, 404)


def test_queries_do_not_grow_with_the_page(api, cast):
    work = address_of(cast.released(table=ratings_table(30).drop("comment")))
    api.get(work)
    for name in ("grades", "submissions", "reviews", "raters"):
        counts = []
        for size in (2, 25):
            with CaptureQueriesContext(connection) as queries:
                assert len(api.get(f"{work}{name}/?page_size={size}")["results"]) == size
            counts.append(len(queries))
        assert counts[0] == counts[1], name
    # One release gave all of them the same `changed_at`.
    assert len(api.every(work + "grades/?page_size=7")) == len(api.grades(work, "page_size=7")) == 30


def test_a_peer_review_cannot_be_set_to_close_before_its_reviews_are_due(api, cast):
    plan = new_plan(cast)
    work, early, late = address_of(plan.assignment), plan.review_by - timedelta(1), plan.review_by + timedelta(9)
    assert "before the reviews are due" in str(api.call("PATCH", work, {"closes_at": early.isoformat()}, 400))
    assert datetime.fromisoformat(api.call("PATCH", work, {"closes_at": late.isoformat()})["closes_at"]) == late
