"""Retractions that hold, imports that are undone, and submissions that are removed."""

import polars as pl
import pytest

from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.grades.release import release_grades
from peer_review.domain.ratings.batches import add_staff_grades, retract_reviews
from peer_review.domain.ratings.import_history import names_any
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.removal import remove_submission, undo_import
from peer_review.domain.ratings.reviews import spot_check
from peer_review.errors import Refused
from peer_review.models import Authorship, Comment, Criterion, Rater, Rating, Review, Submission
from peer_review.models.import_history import Import
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import ratings_table, run_jobs, signed_in


def held(assignment):
    """Everything that an import can change, once the jobs have run."""
    run_jobs()
    counted = Review.objects.filter(state="submitted")
    return [
        set(Rater.objects.values_list("external_id")),
        set(Submission.objects.values_list("external_id")),
        set(Authorship.objects.values_list("submission", "rater")),
        set(counted.values_list("pk", "kind")),
        set(Rating.objects.filter(review__in=counted).values_list("review", "criterion", "score")),
        set(Comment.objects.values_list("review", "criterion", "text", "for_author")),
        set(assignment.student_grades.present().values_list("rater", "value")),
    ]


def send(cast, assignment, *rows):
    return add_ratings(assignment, pl.DataFrame(rows), by=cast.by)


def test_repeating_any_earlier_batch_leaves_a_retraction_in_place(cast):
    api, pair = Api(cast.course), {"submission": "a", "rater": "x"}
    work = api.assignment()
    first, second = [pair | {"score": 5, "comment": "Thin."}], [pair | {"score": 7, "comment": "Fair."}]
    api.post(work + "ratings/", first)
    api.post(work + "ratings/", second)
    api.post(work + "retractions/", [pair])
    for batch in (first, second, [pair | {"comment": "Thin."}]):
        answer = api.post(work + "ratings/", batch)
        assert (answer["retracted"], answer["added"], api.every(work + "reviews/")) == (1, 0, [])
    assert api.post(work + "ratings/?restore_retracted=true", second)["added"] == 1


@pytest.mark.parametrize("change", [{"score": 4.0}, {"comment": "On second thoughts, no."}])
def test_a_rater_who_says_something_new_after_a_retraction_counts_whole(cast, change):
    assignment = cast.empty(criteria=[Criterion(key=key, title=key, low=0, high=5) for key in "pq"])
    p, q = ({"submission": "a", "rater": "x", "criterion": key, "score": 3.0, "comment": None} for key in "pq")
    send(cast, assignment, p, q)
    retract_reviews(assignment, [("a", "x")], by=cast.by)
    assert send(cast, assignment, p, q | change).added == 2


def test_an_import_names_only_the_work_within_its_spans(cast, monkeypatch):
    monkeypatch.setattr("peer_review.domain.ratings.import_history.SPANS_PER_QUERY", 2)
    work = cast.graded().submissions.order_by("pk")
    keys = list(work.values_list("pk", flat=True))
    done = Import(keys={"named": [[keys[0], keys[1]], [keys[3], keys[3]], [keys[5], keys[6]]]})
    assert [n for n, key in enumerate(keys) if names_any(done, work.filter(pk=key), "pk")] == [0, 1, 3, 5, 6]
    assert not names_any(Import(keys={}), work, "pk")


def test_an_undo_takes_out_what_was_added_and_puts_back_what_was_replaced(cast):
    assignment, client = cast.graded(), signed_in(cast.instructor)
    before, old = held(assignment), ratings_table().row(0, named=True)
    send(
        cast,
        assignment,
        old | {"score": 10 - old["score"] or 1.0, "comment": "Reworded.", "author": old["rater"]},
        {"submission": "stray", "author": "stranger", "rater": "s1", "score": 1.0, "comment": "New."},
        {"submission": "work-3", "author": None, "rater": "visitor", "score": 0.0, "comment": None},
    )
    assert all(now != was for now, was in zip(held(assignment), before, strict=True))
    assert "Corrected: 1" in client.get(cast.url("import_history", assignment)).text
    undone = client.post(cast.url("undo_import", assignment, assignment.imports.latest("pk")), follow=True)
    assert "The import was undone." in undone.text
    assert held(assignment) == before


def test_imports_about_the_same_work_are_undone_newest_first(cast):
    assignment, api = cast.empty(), Api(cast.course)
    before, work = held(assignment), address_of(assignment)
    for submission, score in (("a", 1), ("a", 2), ("b", 3), ("b", 3)):
        send(cast, assignment, {"submission": submission, "rater": "x", "score": score})
    other, correction, first = (f"{work}imports/{row['id']}/undo/" for row in api.every(work + "imports/"))
    api.post(first, status=409)
    for address in (correction, first, first, other):
        assert api.post(address)["undone_at"]
    assert held(assignment) == before


def test_a_late_import_can_be_undone_until_the_next_release(cast):
    assignment = cast.released()
    before, late = held(assignment), {"submission": "work-0", "rater": "late", "score": 0}
    with pytest.raises(Refused, match="released"):
        undo_import(assignment.imports.get(), by=cast.by)
    send(cast, assignment, late)
    run_jobs()
    undo_import(assignment.imports.latest("pk"), by=cast.by)
    assert held(assignment) == before
    send(cast, assignment, late)
    run_jobs()
    release_grades(assignment, by=cast.by, confirm_lowering=True)
    with pytest.raises(Refused, match="released"):
        undo_import(assignment.imports.latest("pk"), by=cast.by)


def test_what_staff_did_since_outlives_an_undo(cast):
    assignment = cast.rated()
    spot_check(assignment.submissions.get(external_id="work-0"), {assignment.criteria.get(): 4}, by=cast.by)
    undo_import(assignment.imports.get(), by=cast.by)
    assert list(Review.objects.values_list("submission__external_id", "kind")) == [("work-0", "spot_check")]
    assert (Submission.objects.count(), cast.course.raters.count()) == (1, 10)


def test_undoing_staff_grades_brings_back_the_earlier_ones(cast):
    assignment = cast.graded()
    add_staff_grades(assignment, pl.DataFrame({"submission": ["work-0"], "score": 4}), by=cast.by)
    before = held(assignment)
    add_staff_grades(assignment, pl.DataFrame({"submission": ["work-0", "work-1"], "score": 9}), by=cast.by)
    assert held(assignment) != before
    undo_import(assignment.imports.latest("pk"), by=cast.by)
    assert held(assignment) == before


def test_a_removed_submission_leaves_the_grades_of_a_class_that_never_had_it(cast):
    assignment, client = cast.graded(), signed_in(cast.instructor)
    before = held(assignment)
    send(cast, assignment, *({"submission": "twice", "author": "s0", "rater": r, "score": 1} for r in ("s1", "s2")))
    run_jobs()
    assert assignment.student_grades.get(rater=cast.students[0]).status == "undecided"
    client.post(cast.url("remove_submission", assignment, assignment.submissions.get(external_id="twice")))
    assert held(assignment) == before


def test_released_work_cannot_be_removed_and_a_call_is_all_or_nothing(cast):
    assignment, api = cast.released(), Api(cast.course)
    send(cast, assignment, {"submission": "stray", "rater": "s1", "score": 1})
    with pytest.raises(Refused):
        remove_submission(assignment.submissions.get(external_id="work-0"), by=cast.by)
    address = address_of(assignment) + "removals/"
    api.post(address, [{"submission": "stray"}, {"submission": "work-7"}], 409)
    assert [api.post(address, [{"submission": "stray"}])["count"] for _ in range(2)] == [1, 0]


def test_removing_work_costs_its_reviewers_nothing_and_counts_no_review_twice(cast):
    table = ratings_table()
    essay = cast.graded(table=table, method="mean")
    update_policy(essay, by=cast.by, reviewing_weight=20, expected_reviews=4)

    def counts():
        run_jobs()
        return set(essay.reviewing_grades.values_list("done", "asked"))

    assert counts() == {(3, 4)}
    for _again in range(2):
        remove_submission(essay.submissions.get(external_id="work-0"), by=cast.by)
        assert counts() == {(3, 4)}
        add_ratings(essay, table, by=cast.by)
        assert counts() == {(3, 4)}
