"""A large course's exports are made by a worker. Here every course counts as large."""

import io
import json

import polars as pl
import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone
from python_calamine import CalamineWorkbook

from peer_review.clients.lti.claims import Member
from peer_review.domain import jobs
from peer_review.domain.courses.deletion import delete_course
from peer_review.domain.exports import prepared
from peer_review.domain.grades.gradebook import set_weights
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.imports.uploads import forget_upload
from peer_review.domain.lti.identity import admit
from peer_review.domain.people.members import update_person
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.intake import add_ratings
from peer_review.models import Job, Role
from peer_review.models.exports import Export
from peer_review.models.imports import Upload
from peer_review.models.lti import LtiContext
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.page_data import essays, lti
from tests.peer_review.page_data.imports import GRADEBOOK
from tests.peer_review.processes import running, wait_until

AS_A_BROWSER = {"headers": {"Accept": "text/html,*/*"}}


@pytest.fixture(autouse=True)
def stored(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(prepared, "MAX_PEOPLE_AT_ONCE", 1)
    settings.MEDIA_ROOT = tmp_path / "uploads"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.fixture
def teacher(cast):
    return signed_in(cast.instructor)


def ask(client, address):
    return client.get(address, **AS_A_BROWSER).url


def override(cast, assignment):
    override_grade(assignment.submissions.get(external_id="work-1"), 10, "Better", by=cast.by)


def test_every_file_is_the_one_that_a_program_gets_at_once(cast, teacher):
    assignment = cast.released()
    own, term = (
        Upload.objects.create(course=cast.course, assignment=each, kind="gradebook", content=GRADEBOOK)
        for each in (assignment, None)
    )
    links = [
        cast.url(name, assignment)
        for name in ("export_csv", "export_criteria", "export_reviews", "rater_reports_download")
    ]
    links += [
        cast.url("gradebook_csv"),
        cast.url("export_gradebook", assignment, own) + "?platform=canvas&download=1",
        cast.url("gradebook_fill", term) + "?platform=canvas&contents=assignments&download=1",
    ]
    forms = [cast.url("export", assignment), cast.url("gradebook_export")]
    choices = {"platform": "moodle", "contents": "total"}
    for send, address, values in [(teacher.get, link, None) for link in links] + [
        (teacher.post, form, choices) for form in forms
    ]:
        direct, page = send(address, values), send(address, values, **AS_A_BROWSER).url
        assert teacher.get(page + "file/").url == page
        run_jobs()
        stored = teacher.get(page + "file/")
        assert stored["Content-Disposition"] == direct["Content-Disposition"]
        assert stored.getvalue() == direct.getvalue(), address


def test_a_small_course_downloads_at_once(cast, teacher, monkeypatch):
    monkeypatch.setattr(prepared, "MAX_PEOPLE_AT_ONCE", 10)
    assert teacher.get(cast.url("export_csv", cast.graded()), **AS_A_BROWSER).getvalue().count(b"work-") == 8
    assert not Export.objects.exists()


def test_the_workbook_shows_progress_and_is_in_the_language_of_who_asked(cast, teacher, monkeypatch):
    teacher.cookies["django_language"] = "pt"
    page, seen, write = ask(teacher, cast.url("export_workbook", cast.graded())), [], prepared.write_export

    def watched(export, file, report):
        write(export, file, lambda share: (report(share), seen.append(Export.objects.get().percent_done)))

    monkeypatch.setattr(prepared, "write_export", watched)
    assert teacher.get(page + "progress/").json()["done"] is False
    run_jobs()
    assert seen == [20, 35, 50]
    assert teacher.get(page + "progress/").json() == {"done": True}
    book = CalamineWorkbook.from_filelike(io.BytesIO(teacher.get(page + "file/").getvalue()))
    assert book.sheet_names[0] == "Notas"


def test_a_second_click_makes_no_second_file_unless_it_asks_for_a_fresh_one(
    cast, teacher, stored, django_capture_on_commit_callbacks
):
    address = cast.url("export_reviews", cast.graded())
    assert ask(teacher, address) == ask(teacher, address)
    assert Job.objects.filter(name="exports.make").count() == 1
    run_jobs()
    assert "Your file is ready" in teacher.get(ask(teacher, address)).text
    with django_capture_on_commit_callbacks(execute=True):
        assert "Waiting for its turn" in teacher.post(ask(teacher, address), follow=True).text
    assert not stored()


def test_asking_again_after_a_download_brings_what_has_come_since(cast, teacher):
    assignment, late = cast.rated(), pl.DataFrame({"submission": ["work-1"], "rater": ["late"], "score": [3.0]})
    address = cast.url("export_reviews", assignment)
    page = ask(teacher, address)
    run_jobs()
    add_ratings(assignment, late, by=cast.by)
    assert len(pl.read_csv(teacher.get(page + "file/").getvalue())) == 24
    ask(teacher, address)
    run_jobs()
    assert len(pl.read_csv(teacher.get(page + "file/").getvalue())) == 25


def test_a_new_student_from_an_lms_leaves_a_file_ready_and_a_new_name_does_not(cast, teacher):
    assignment = cast.released()
    lti.make_rows(cast, assignment, {})
    context, page = LtiContext.objects.get(), ask(teacher, cast.url("export_csv", assignment))
    run_jobs()
    for subject, status in (("newcomer", 200), (f"lms-{cast.students[2].pk}", 302)):
        admit(context, [Member(subject, Role.STUDENT, "New Name", "", {})])
        answer = teacher.get(page + "file/")
        assert (answer.status_code, bool(answer.getvalue())) == (status, status == 200)


def test_the_training_set_is_made_while_the_operator_allows_it(cast, teacher, settings):
    assignment = cast.released()
    assignment.submissions.update(text="An essay by Student 003.")
    essays.make_rows(cast, assignment, {})
    address = cast.url("essays_training_set", assignment)
    page = teacher.post(address, {"percent": 0}, **AS_A_BROWSER).url
    run_jobs()
    assert "has not allowed" in teacher.get(page + "file/", follow=True).text

    settings.PEER_REVIEW = {**settings.PEER_REVIEW, "ALLOW_ESSAY_EXPORT": True}
    assert teacher.post(address, {"percent": 0}, **AS_A_BROWSER).url == page
    run_jobs()
    file = pl.read_csv(teacher.get(page + "file/").getvalue())
    assert file["text"].to_list() == ["An essay by [removed]."] * 8
    assert sorted(file["score"]) == sorted(assignment.grades.values_list("value", flat=True))
    assert cast.course.audit_entries.get(action="export_essays").actor_key == cast.instructor.pk


def test_a_file_is_for_the_one_who_asked_while_they_have_the_role(cast, teacher):
    update_person(cast.assistant, by=cast.by, role="instructor")
    colleague = signed_in(cast.assistant)
    page = colleague.post(cast.url("sign_in_links"), **AS_A_BROWSER).url
    run_jobs()
    assert colleague.get(page + "file/").getvalue().count(b"/enter/") == 8
    assert cast.course.audit_entries.get(action="give_sign_in_links").actor_key == cast.assistant.pk
    update_person(cast.assistant, by=cast.by, role="assistant")
    cast.assistant.refresh_from_db()
    for client in (teacher, signed_in(cast.assistant)):
        assert {client.get(page + "file/").status_code, client.post(page, {"at_once": 1}).status_code} == {404}


@pytest.mark.parametrize(
    "change",
    [
        override,
        lambda cast, assignment: release_grades(assignment, by=cast.by),
        lambda cast, assignment: set_weights(cast.course, {}, by=cast.by, drop_lowest=1),
    ],
)
def test_a_file_is_not_served_after_a_change(cast, teacher, change):
    assignment = cast.graded()
    addresses = [cast.url("export_csv", assignment), cast.url("gradebook_csv")]
    pages = [ask(teacher, address) for address in addresses]
    run_jobs()
    change(cast, assignment)
    for page, address in zip(pages, addresses, strict=True):
        assert "can no longer be downloaded" in teacher.get(page + "file/", follow=True).text
        assert teacher.post(page).url == page
        run_jobs()
        assert teacher.get(page + "file/").getvalue() == teacher.get(address).getvalue()


@pytest.mark.parametrize("changes", [1, 3])
def test_grades_that_move_while_the_file_is_written_are_never_half_in_it(cast, teacher, monkeypatch, changes):
    assignment, write, values = cast.graded(), prepared.write_export, [10, 9.9, 9.8][:changes]
    address = cast.url("export_csv", assignment)

    def overtaken(*arguments):
        write(*arguments)
        if values:
            override_grade(assignment.submissions.first(), values.pop(), "Better", by=cast.by)

    monkeypatch.setattr(prepared, "write_export", overtaken)
    page = ask(teacher, address)
    run_jobs()
    answer = teacher.get(page + "file/")
    if changes == prepared.MAX_READINGS:
        assert answer.url == page
        answer = teacher.post(page, {"at_once": 1})
    assert answer.getvalue() == teacher.get(address).getvalue()


@pytest.mark.parametrize("end", ["erasure", "deletion", "time"])
def test_the_file_is_deleted(cast, teacher, stored, django_capture_on_commit_callbacks, end):
    page = ask(teacher, cast.url("export_csv", cast.graded()))
    run_jobs()
    assert len(stored()) == 1
    with django_capture_on_commit_callbacks(execute=True):
        if end == "erasure":
            erase_person(cast.students[0], by=cast.by)
        elif end == "deletion":
            delete_course(cast.course)
        else:
            Export.objects.update(asked_at=F("asked_at") - prepared.KEPT)
            assert teacher.get(page + "file/").status_code == 404
            Job.objects.update(run_after=F("run_after") - prepared.KEPT)
        run_jobs()
    assert (stored(), teacher.get(page + "file/").status_code) == ([], 404)


def test_an_erasure_during_the_writing_leaves_no_file(cast, teacher, stored, monkeypatch):
    ask(teacher, cast.url("export_csv", cast.graded()))
    save = default_storage.save
    monkeypatch.setattr(
        default_storage, "save", lambda *file: erase_person(cast.students[0], by=cast.by) or save(*file)
    )
    run_jobs()
    assert not stored()


def test_the_page_tells_why_there_is_no_file(cast, teacher, stored, settings):
    assignment = cast.released()
    upload = Upload.objects.create(course=cast.course, assignment=assignment, kind="gradebook", content=GRADEBOOK)
    page = ask(teacher, cast.url("export_gradebook", assignment, upload) + "?platform=canvas&download=1")
    forget_upload(upload.pk)
    run_jobs()
    assert "Upload it again" in teacher.get(page).text

    page, working = ask(teacher, cast.url("export_csv", assignment)), settings.MEDIA_ROOT
    settings.MEDIA_ROOT = __file__
    while Job.objects.filter(name="exports.make").update(run_after=timezone.now()):
        jobs.run_next()
    assert "The file was not made" in teacher.get(page).text

    settings.MEDIA_ROOT = working
    teacher.post(page)
    run_jobs()
    stored()[0].unlink()
    assert "no longer kept" in teacher.get(page + "file/", follow=True).text


@pytest.mark.processes
def test_another_worker_finishes_what_a_killed_one_began(transactional_db, cast, teacher, tmp_path):
    address, mark = cast.url("export_csv", cast.graded()), tmp_path / "frozen"

    def storing(backend):
        return {"PEER_REVIEW_STORAGE": json.dumps({"BACKEND": backend, "OPTIONS": {"location": f"{tmp_path}/uploads"}})}

    with running("worker", **storing("tests.peer_review.faults.storage.Freezing"), FROZEN_MARK=str(mark)):
        page = ask(teacher, address)
        wait_until(mark.exists)
    assert "Making the file" in teacher.get(page + "file/", follow=True).text
    Job.objects.filter(name="exports.make").update(leased_until=timezone.now())
    with running("worker", **storing("django.core.files.storage.FileSystemStorage")):
        jobs.resend_due()
        wait_until(lambda: teacher.get(page + "progress/").json()["done"])
    assert teacher.get(page + "file/").getvalue() == teacher.get(address).getvalue()
    Export.objects.all().delete()
    assert not list((tmp_path / "uploads/peer_review/exports").iterdir())
