import io
import json
import zipfile

import polars as pl
import pytest
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied

from peer_review.domain.appeals import answer_appeal
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment, regrade
from peer_review.domain.people.members import add_person, resolve_people, update_person
from peer_review.domain.privacy import erase_person, export_person
from peer_review.domain.privacy.tables import EXPORTED, EXPORTED_APART, NOT_EXPORTED
from peer_review.domain.ratings.authors import without_author
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.reviewing.drafts import Drafts
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.domain.reviewing.writing import open_peer_review, submit_review
from peer_review.domain.reviewing_grades.releasing import set_by_hand
from peer_review.errors import Refused
from peer_review.models import Assignment, AuditEntry, Comment, Course, Grade, OutsideId, Rater, Result, Submission
from peer_review.models.appeals import Appeal
from tests.peer_review.cast import make_cast, ratings_table, run_jobs, signed_in
from tests.peer_review.page_data import make_page_data
from tests.peer_review.reviewing_cast import new_plan, reviewing, upload, verdict

MARK = "zqmark"


def everything():
    """Every row of every table, by model."""
    return {model.__name__: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}


@pytest.fixture
def marked(cast):
    """A course that uses every feature, where all that is personal to its first student carries MARK."""
    assignment, student = Assignment.objects.get(pk=make_page_data(cast)["assignment"]), cast.students[0]
    account = get_user_model().objects.create_user(MARK, f"{MARK}@example.org")
    update_person(student, by=cast.by, name=f"Name {MARK}", email=account.email, section=MARK, user=account)
    cast.course.raters.filter(pk=student.pk).update(external_id=MARK)
    student.refresh_from_db()
    OutsideId.objects.create(course=cast.course, rater=student, source="elsewhere", value=MARK)
    own = assignment.submissions.get(authors=student)
    Submission.objects.filter(pk=own.pk).update(external_id=f"essay-{MARK}", text=f"By {MARK}")
    Comment.objects.filter(review__rater=student).update(text=f"Written by {MARK}")
    Comment.objects.filter(review__submission=own).update(text=f"Dear {MARK}")
    override_grade(own, 10, f"{MARK} was ill", by=cast.by)
    regrade(assignment, by=cast.by)
    run_jobs()
    return assignment, student


def test_an_export_holds_their_data_and_names_no_classmate(cast, marked):
    response = signed_in(cast.instructor).post(cast.url("export_person", marked[1]))
    text = zipfile.ZipFile(io.BytesIO(response.getvalue())).read("data.json").decode()
    assert {"Review", "Rating", "Comment", "OutsideId", "RaterResult"} <= json.loads(text)["records"].keys()
    assert all(f"{words} {MARK}" in text for words in ("Name", "By", "Written by"))
    assert not [other for other in cast.students[1:] if other.name in text or other.email in text]


def test_every_table_is_classified_for_the_export():
    """Add a new model to one of the three lists in `domain/privacy/tables.py`."""
    ours = [model.__name__ for model in apps.get_app_config("peer_review").get_models()]
    assert sorted([*EXPORTED, *EXPORTED_APART, *NOT_EXPORTED]) == sorted(ours)


def test_two_exports_together_do_not_tell_who_reviewed_whom(cast, marked):
    exported = export_person(marked[1])
    rows = [row for name, table in exported["records"].items() if name not in ("Appeal", "HandIn") for row in table]
    assert not [row for row in rows + exported["actions"] if row.keys() & {"submission_id", "rater_id", "student_id"}]
    given = {row["id"] for row in exported["records"]["Review"]}
    assert {row["review_id"] for row in rows if row.get("review_id")} <= given


def test_uploads_keep_their_names_in_an_export(cast):
    student = cast.students[0]
    hand_in(new_plan(cast), student, Content("", uploads=[upload("Minha redação.pdf", each) for each in (b"1", b"2")]))
    response = signed_in(cast.instructor).post(cast.url("export_person", student))
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    listed = json.loads(archive.read("data.json"))["files"]
    assert [path.rpartition("/")[2] for path in listed] == ["Minha redação.pdf", "Minha redação (2).pdf"]
    assert all(archive.read(path) for path in listed)


@pytest.mark.parametrize("since", ["nothing", "a roster", "a new secret key", "a second erasure"])
@pytest.mark.parametrize("source", ["", "lms"])
def test_ratings_sent_again_after_an_erasure_count_once(cast, settings, source, since):
    def counted():
        return sorted(assignment.reviews.values_list("submission", "rater", "kind", "ratings__score"))

    table, assignment = ratings_table().with_columns(pl.col(pl.String).replace({"s0": MARK})), cast.empty()
    table = table.with_columns(pl.col("submission").replace({"work-0": f"by-{MARK}"}))
    add_ratings(assignment, table, by=cast.by, source=source)
    before, comments = counted(), Comment.objects.count()
    for _erasure in range(2 if since == "a second erasure" else 1):
        erase_person(Rater.objects.get(pk=resolve_people(cast.course, [MARK], source)[MARK]), by=cast.by)
    if since == "a roster":
        resolve_people(cast.course, [MARK], source)
    elif since == "a new secret key":
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [settings.SECRET_KEY]
    assert add_ratings(assignment, table, by=cast.by, source=source).added == 0
    assert counted() == before
    assert Comment.objects.count() == comments - 6
    if since != "a roster":
        assert [name for name, rows in everything().items() if MARK in repr(rows)] == []


def test_submissions_sent_again_after_an_erasure_bring_nothing_back(cast):
    assignment = cast.empty()
    works = [
        {"submission": f"by-{MARK}", "authors": [MARK], "text": MARK},
        {"submission": f"{MARK}-and-s1", "authors": [MARK, "s1"], "text": "Ours"},
    ]
    store_submissions(assignment, works, by=cast.by)
    erase_person(cast.course.raters.get(external_id=MARK), by=cast.by)
    store_submissions(assignment, works, by=cast.by)
    assert assignment.submissions.count() == 2 and cast.students[1].submissions.get().text == "Ours"
    assert [name for name, rows in everything().items() if MARK in repr(rows)] == []


def test_a_teams_appeal_outlives_the_member_who_made_it_and_no_work_is_called_unmatched(cast):
    solo, team, student = cast.released("Alone"), cast.rated("Together"), cast.students[0]
    store_submissions(team, [{"submission": "work-0", "authors": ["s0", "team-mate"]}], by=cast.by)
    add_person(cast.course, by=cast.by, external_id="team-mate")
    close_assignment(team, by=cast.by)
    run_jobs()
    team.refresh_from_db()
    release_grades(team, by=cast.by)
    for assignment in (solo, team):
        signed_in(student).post(cast.url("appeal", assignment), {"text": f"I am {MARK}"})
    assert Appeal.objects.count() == 2
    erase_person(student, by=cast.by)
    appeal = Appeal.objects.get()
    assert (appeal.submission.assignment, appeal.answered_at) == (team, None) and MARK not in appeal.text
    answer_appeal(appeal, 10, "You were right.", by=cast.by)
    assert not without_author(solo).exists() and not without_author(team).exists()


def test_erasing_leaves_no_trace_and_moves_no_grade(cast, marked):
    (assignment, student), client = marked, signed_in(cast.instructor)
    grades, results = Grade.objects.order_by("pk").values_list("value", "released_value", "version"), Result.objects
    before, results_before, url = list(grades), list(results.order_by("pk").values()), cast.url("erase_person", student)
    assert client.post(url, {"typed": "someone else"}).status_code == 200
    assert client.post(url, {"typed": MARK}).status_code == 302
    assert [name for name, rows in everything().items() if MARK in repr(rows)] == []
    assert list(results.order_by("pk").values()) == results_before
    regrade(assignment, by=cast.by)
    run_jobs()
    assert list(grades.all()) == before
    assert client.get(cast.url("grades", assignment)).status_code == 200


def test_a_teams_work_keeps_its_id_unless_that_names_the_erased_member(cast):
    assignment, ids = cast.empty(), ["team-17", "7a3f", "essay_7_9"]
    store_submissions(assignment, [{"submission": id_, "authors": ["7", "9"]} for id_ in ids], by=cast.by)
    erase_person(cast.course.raters.get(external_id="7"), by=cast.by)
    assert set(ids) & {work.external_id for work in assignment.submissions.all()} == {"team-17", "7a3f"}


def test_erasure_takes_the_reason_for_a_team_members_reviewing_grade(cast):
    assignment, student = cast.empty(), cast.students[0]
    store_submissions(assignment, [{"submission": "team", "authors": ["s0", "s1"]}], by=cast.by)
    row = assignment.reviewing_grades.create(rater=student, asked=1, done=0, share=0)
    set_by_hand(row, 1, f"{MARK} was ill", by=cast.by)
    erase_person(student, by=cast.by)
    assert not AuditEntry.objects.filter(reason__contains=MARK).exists()


def test_an_account_that_is_used_elsewhere_outlives_an_erasure(cast):
    other = make_cast("other", students=4)
    update_person(cast.students[0], by=cast.by, user=other.instructor.user)
    erase_person(cast.students[0], by=cast.by)
    assert signed_in(other.instructor).get(other.url("course")).status_code == 200
    with pytest.raises(Refused):
        erase_person(cast.instructor, by=cast.by)


def test_deleting_a_course_leaves_exactly_the_other_courses_rows(db):
    def counts():
        ours = {model.__name__ for model in apps.get_app_config("peer_review").get_models()}
        return {name: len(rows) for name, rows in everything().items() if name in ours}

    make_page_data(make_cast("kept"))
    run_jobs()
    before, cast = counts(), make_cast("doomed")
    make_page_data(cast)
    client, student = signed_in(cast.instructor), signed_in(cast.students[0])
    client.post(cast.url("delete_course"), {"typed": "doomed"})
    assert student.get(cast.url("course")).status_code == 302
    run_jobs()
    assert Course.objects.get().slug == "kept"
    of_the_site = {"ApiPlatform", "LtiPlatform", "LtiInvitation"}
    assert {name for name, count in counts().items() if count != before[name]} <= of_the_site


def test_a_request_that_waited_for_its_senders_erasure_stores_nothing(cast):
    plan, later, student = reviewing(cast), new_plan(cast, title="Later"), cast.students[0]
    review = open_peer_review(plan, student)
    erase_person(Rater.objects.get(pk=student.pk), by=cast.by)
    with pytest.raises(PermissionDenied):
        Drafts(plan.assignment, student, review).save({"comment": MARK}, "tab")
    with pytest.raises(PermissionDenied):
        submit_review(plan, review, verdict(plan, comment=MARK))
    with pytest.raises(PermissionDenied):
        hand_in(later, student, Content(MARK))
