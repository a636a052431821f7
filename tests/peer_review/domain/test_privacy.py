import io
import json
import zipfile

import pytest
from django.apps import apps
from django.contrib.auth import get_user_model

from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grading.runs import regrade
from peer_review.domain.people.members import update_person
from peer_review.domain.privacy import erase_person
from peer_review.domain.ratings.batches import store_submissions
from peer_review.domain.reviewing_grades.scoring import set_by_hand
from peer_review.errors import Refused
from peer_review.models import Assignment, AuditEntry, Comment, Course, Grade, OutsideId, Result, Submission
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.page_data import make_page_data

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
    assert student.get(cast.url("course")).status_code != 200
    run_jobs()
    assert Course.objects.get().slug == "kept"
    of_the_site = {"ApiPlatform", "LtiPlatform", "LtiInvitation"}
    assert {name for name, count in counts().items() if count != before[name]} <= of_the_site
