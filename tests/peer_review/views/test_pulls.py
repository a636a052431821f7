"""A pull is a comparison with its source."""

import polars as pl
import pytest

from peer_review.domain.assignments.editing import single_score
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.people.members import update_person
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.intake import add_ratings, resolve_submissions
from peer_review.domain.ratings.removal import undo_import
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.models import Assignment, Comment, Job, Rater, Rating, Review
from peer_review.models.imports import Pull
from peer_review.models.pull_sources import PullSource
from tests.peer_review import pulling
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.stand_ins import ALLOW_LOOPBACK, TOKEN, Canvas, Moodle

both = pytest.mark.parametrize("site", [Canvas, Moodle], indirect=True)
moodle = pytest.mark.parametrize("site", [Moodle], indirect=True)


@pytest.fixture
def cast(db, settings):
    settings.PEER_REVIEW = settings.PEER_REVIEW | ALLOW_LOOPBACK
    return make_cast(students=0)


@pytest.fixture
def site(request):
    with getattr(request, "param", Canvas)() as stand_in:
        yield stand_in


@pytest.fixture
def preview(cast, site):
    client = signed_in(cast.instructor)
    return lambda **fields: pulling.preview(client, cast.url("import_start_pull"), site, **fields)


@pytest.fixture
def pull(cast, site):
    client = signed_in(cast.instructor)
    return lambda: pulling.pull(client, cast.url("import_start_pull"), site)


def counted():
    scores = Rating.objects.filter(review__state="submitted")
    return set(scores.values_list("review__rater", "review__submission", "criterion__key", "score"))


def tally(changes):
    return changes.new, changes.changed, changes.gone, changes.unchanged


@both
def test_nothing_is_stored_before_the_preview_is_confirmed_and_no_token_after(cast, site, preview):
    assert "not accept the token" in preview(token="wrong").text
    shown = preview()
    assert (tally(shown.context["changes"]), shown.context["changes"].students) == ((10, 0, 0, 0), 5)
    assert (Assignment.objects.count(), Rater.objects.count()) == (0, 2)
    assert TOKEN not in str([*Pull.objects.values(), *Job.objects.values()])
    pulling.confirm(shown)
    assert "now match the LMS" in pulling.confirm(shown).text
    assert set(Pull.objects.values_list("token", "fetched")) == {("", "")}
    author = cast.course.assignments.get().submissions.get(external_id="1101").authors.get()
    assert (author.external_id, author.enrolled, author.outside_ids.get().value) == ("S101", True, "101")
    assert (len(counted()), Assignment.objects.get().high) == (20, 15 if isinstance(site, Canvas) else 80)
    assert not Comment.objects.filter(for_author=True).exists()
    assert "Nothing has changed" in preview().text


def test_a_pull_says_whose_name_or_address_it_replaces(cast, pull, preview):
    assert not pull().details
    update_person(Rater.objects.get(external_id="S101"), by=cast.by, name="Sam", email="sam@example.org")
    shown = preview()
    for page in (shown.text, pulling.confirm(shown).text):
        assert "Sam → Student 101" in page and "sam@example.org → 101@example.org" in page and "stop working" in page
    assert Rater.objects.get(external_id="S101").name == "Student 101"


def test_after_an_undo_a_pull_brings_its_own_rubric(cast, site, pull):
    def undo():
        undo_import(assignment.imports.latest("pk"), by=cast.by)

    pull()
    assignment = cast.course.assignments.get()
    undo()
    site.criteria[0]["points"] = 20
    assert (pull().new, cast.course.assignments.get().high) == (10, 25)
    undo()
    with Moodle() as other:
        pulling.pull(signed_in(cast.instructor), cast.url("import_start_pull_to", assignment), other)
    # The first is next week's, and must not write over the one that took its place.
    assert tally(pull()) == (10, 0, 0, 0)
    assert [each.high for each in cast.course.assignments.order_by("pk")] == [80, 25]


@moodle
def test_a_moodle_teacher_needs_neither_a_token_nor_id_numbers(site, preview):
    site.shows_id_numbers = False
    assert "not accept that username" in preview(token="", username="teacher", password="wrong").text
    pulling.confirm(preview(token="", username="teacher", password=site.PASSWORD))
    assert Rater.objects.get(name="Person 101").external_id == "101@example.org"
    assert set(Pull.objects.values_list("username", "token")) == {("", "")}


@both
@pytest.mark.parametrize("before", [set(), {102}])
def test_someone_who_leaves_or_returns_is_the_same_person(site, pull, before):
    site.dropped = before
    pull()
    scores, people = counted(), Rater.objects.count()
    site.dropped = {102} - before
    assert tally(pull()) == (0, 0, 0, 10)
    assert (counted(), Rater.objects.count()) == (scores, people)


@both
def test_a_pull_does_not_bring_back_someone_who_was_erased(cast, site, pull):
    pull()
    erase_person(Rater.objects.get(external_id="S102"), by=cast.by)
    before = counted(), Comment.objects.count(), list(Rater.objects.values())
    assert not pull().any
    assert (counted(), Comment.objects.count(), list(Rater.objects.values())) == before


@moodle
def test_a_changed_student_number_is_nobody_new_and_takes_over_nobody(site, pull, monkeypatch):
    pull()
    before, listing = counted(), site.core_enrol_get_enrolled_users
    numbers = {101: "new", 106: "S101", 107: "twin", 108: "twin"}
    site.users = [*site.users, 106, 107, 108]
    monkeypatch.setattr(
        site,
        "core_enrol_get_enrolled_users",
        lambda form: [user | {"idnumber": numbers.get(user["id"], "")} for user in listing(form)],
    )
    pull()
    people = dict(Rater.objects.values_list("name", "external_id"))
    assert [people[f"Person {user}"] for user in numbers] == ["S101", "moodle-106", "moodle-107", "moodle-108"]
    assert counted() == before


@moodle
def test_an_assessment_counts_only_while_its_weight_is_above_zero(site, pull, preview):
    pull()
    before = counted()
    site.assessments[101, 102]["weight"] = 0
    shown = preview()
    assert "Gone, and no longer counts" in shown.text
    assert counted() == before
    pulling.confirm(shown)
    assert len(counted()) == 18
    site.assessments[101, 102]["weight"] = 1
    assert tally(pull()) == (1, 0, 0, 9)
    assert counted() == before


def test_what_was_deleted_in_canvas_goes_and_what_was_added_here_stays(cast, site, pull):
    site.comment(103, 104, "Soon deleted.")
    pull()
    assignment = Assignment.objects.get()
    late = {"submission": "1101", "rater": "S102", "criterion": "Style", "score": 4.0}
    add_ratings(assignment, pl.DataFrame([late]), by=cast.by)
    exclude_review(Review.objects.get(rater__external_id="S105", submission__external_id="1102"), by=cast.by)
    del site.assessments[0]
    site.assessments[0]["data"][1]["points"] = None
    site.assessments[1]["data"][0] |= {"points": 1, "comments": ""}
    site.comments = {}
    changes = pull()
    assert tally(changes) == (0, 3, 1, 6)
    assert [(line.rater, line.work, line.was, line.now) for line in changes.lines[:3]] == [
        ("Student 101", "Student 102", 12, None),
        ("Student 101", "Student 103", 13, 8),
        ("Student 102", "Student 103", 8, 1),
    ]
    assert (len(counted()), Comment.objects.exclude(review__state="void").count()) == (20 + 1 - 2 - 2 - 1, 8)
    assert not pull().any


def test_a_pull_that_removed_reviews_is_not_offered_for_an_undo(cast, site, pull):
    added = site.assessments.pop()
    pull()
    site.assessments[0] = added
    assert tally(pull())[:3] == (1, 0, 1)
    assignment, client, before = Assignment.objects.get(), signed_in(cast.instructor), counted()
    first, second = (cast.url("undo_import", assignment, each) for each in assignment.imports.order_by("pk"))
    assert second not in client.get(cast.url("import_history", assignment)).text
    assert "So this cannot be either" in client.get(first).text
    client.post(second)
    assert counted() == before


def test_a_preview_that_no_longer_holds_is_not_carried_out(site, pull, preview):
    pull()
    site.assessments[0]["data"][0]["points"] = 1
    older = preview()
    site.assessments[1]["data"][0]["points"] = 2
    pull()
    before = counted()
    assert "has changed since this preview" in pulling.confirm(older).text
    assert counted() == before


@pytest.mark.parametrize("ids_known", [True, False])
def test_a_criterion_can_be_renamed_after_a_release_but_keeps_its_points(cast, site, pull, preview, ids_known):
    pull()
    assignment, before = Assignment.objects.get(), counted()
    close_assignment(assignment, by=cast.by)
    run_jobs()
    release_grades(assignment, by=cast.by)
    if not ids_known:
        PullSource.objects.all().delete()
    site.criteria[0]["description"] = "Reasoning"
    assert pull().renamed == [("Argument", "Reasoning")]
    site.criteria.reverse()
    assert (pull().any, counted()) == (False, before)
    site.criteria[1]["points"] = 6
    refusal = preview().text
    assert "Reasoning (10), Style (5)" in refusal
    assert "delete the assignment" not in refusal


@moodle
def test_a_workshop_that_was_pulled_as_one_score_stays_so(cast, site, pull):
    assignment = cast.empty(criteria=single_score(0, 80), external_id="127.0.0.1/workshop/77")
    resolve_submissions(assignment, ["1102"])
    pull()
    given = Rating.objects.get(review__rater__external_id="S101", review__submission__external_id="1102")
    assert (given.score, assignment.criteria.count()) == (pytest.approx(0.8 * site.percentage(101, 102), abs=1e-4), 1)
    assert given.review.comments.get().text == "Why < 3?\n\nGood & clear.\nMore sources."
    assert not pull().any


def test_copies_that_were_pulled_as_separate_work_give_way_to_the_groups(cast):
    with Canvas(12) as site:
        site.form_groups(3)
        client, start = signed_in(cast.instructor), cast.url("import_start_pull")
        site.assignment["group_category_id"] = None
        assert pulling.pull(client, start, site).new == 72
        site.assignment["group_category_id"] = 4
        assert tally(pulling.pull(client, start, site)) == (24, 0, 72, 0)
    assert [person.submissions.count() for person in Rater.objects.filter(role="student")] == [1] * 12


def test_a_blank_assignment_takes_a_pull_and_no_other_does(cast, site, pull):
    client, blank, second = signed_in(cast.instructor), cast.empty("Made in the LMS"), cast.empty("Second")
    start = cast.url("import_start_pull_to", blank)
    assert start in client.get(blank.get_absolute_url()).text
    pulling.pull(client, start, site)
    assert (blank.reviews.count(), blank.criteria.count(), pull().any) == (10, 2, False)
    assert site.address in client.get(start).text
    assert "are here already" in pulling.preview(client, cast.url("import_start_pull_to", second), site).text
    with Moodle() as other:
        assert "holds other work" in pulling.preview(client, start, other).text


def test_the_form_does_not_call_the_token_optional(cast):
    client = signed_in(cast.instructor)
    form = client.get(cast.url("import_start_pull")).text
    assert "Canvas needs one" in form and "(optional)" not in form
    assert "(optional)" in client.get(cast.url("create_talks")).text
