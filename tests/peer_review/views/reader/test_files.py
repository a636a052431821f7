import re

import pytest

from peer_review.documents.archives import members
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.reviewing import writing
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.models import Job
from peer_review.models.reader import Rendition
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.documents.samples import made, photo, recording, silence
from tests.peer_review.reviewing_cast import new_plan, pass_days, upload


@pytest.fixture
def cast(db):
    return make_cast(students=3)


def under_review(cast, files):
    """The first student's client, and a review of theirs. Everyone handed in `files`."""
    plan = new_plan(cast, reviews_each=2)
    for student in cast.students:
        hand_in(plan, student, Content(uploads=[upload(name, content) for name, content in files.items()]))
    pass_days(plan, 8)
    return signed_in(cast.students[0]), writing.open_peer_review(plan, cast.students[0])


def address(cast, page, work, index=0, *more):
    return cast.url(page, work.assignment, work.attachments.all()[index], *more)


def test_a_reviewer_reads_the_pages_and_downloads_a_copy_without_its_author(cast, stored_files):
    me, review = under_review(cast, {"Quillfeather.pdf": made("report.pdf")})
    work = review.submission
    shown = me.get(cast.url("my_review", work.assignment, review)).text
    assert ">bicycles <" in shown and address(cast, "my_picture", work, 0, 0) in shown
    assert "Quillfeather" not in shown
    assert me.get(address(cast, "my_picture", work, 0, 0)).content[8:12] == b"WEBP"
    assert me.get(address(cast, "my_picture", work, 0, 1)).status_code == 404
    assert b"Quillfeather" not in me.get(address(cast, "my_file", work)).getvalue()
    assert signed_in(cast.assistant).get(address(cast, "work_file", work)).getvalue() == made("report.pdf")
    unopened = work.assignment.submissions.exclude(pk=work.pk).exclude(authors=cast.students[0]).get()
    for page in (("my_file",), ("my_folder",), ("my_picture", 0, 0)):
        assert me.get(address(cast, page[0], unopened, *page[1:])).status_code == 404


def test_a_file_from_before_the_reader_is_withheld_until_it_is_prepared(cast, stored_files):
    me, review = under_review(cast, {"a.docx": made("report.docx")})
    Rendition.objects.all().delete()
    page = cast.url("my_review", review.assignment, review)
    assert all("being prepared" in me.get(page).text for _ in range(2))
    assert Job.objects.filter(name="reader.prepare").count() == 1
    assert {me.get(address(cast, name, review.submission)).status_code for name in ("my_file", "my_folder")} == {409}
    run_jobs()
    assert "Counting bicycles" in me.get(page).text


def test_source_files_keep_their_names_and_classmates_downloads_differ(cast, stored_files):
    files = {"main.py": b"import util", "util.py": b"x = 1", "data.csv": b"1,2", "student_hw.py": b"#", "a.bin": b"x"}
    me, review = under_review(cast, files)
    other = review.assignment.reviews.filter(rater=cast.students[0]).exclude(pk=review.pk).get()
    other.state = "draft"
    other.save()
    answers = [me.get(address(cast, "my_folder", each.submission)) for each in (review, other)]
    assert answers[0]["Content-Disposition"] != answers[1]["Content-Disposition"]
    folders, names = zip(*(path.split("/") for path, _ in members(answers[0].getvalue())), strict=True)
    assert names == ("main.py", "util.py", "data.csv", f"{folders[0]}-4.py", f"{folders[0]}-5.bin")


@pytest.mark.parametrize(
    ("asked", "status", "answered"),
    [("0-", 206, "0-8043"), ("100-199", 206, "100-199"), ("-44", 206, "8000-8043"), ("9000-", 416, "*")],
)
def test_a_recording_is_served_in_ranges(cast, stored_files, asked, status, answered):
    work = hand_in(new_plan(cast), cast.students[0], Content(uploads=[upload("talk.wav", silence(1))]))
    answer = signed_in(cast.students[0]).get(address(cast, "my_file", work), headers={"Range": f"bytes={asked}"})
    assert (answer.status_code, answer["Content-Range"]) == (status, f"bytes {answered}/8044")
    if status == 206:
        first, last = map(int, answered.split("-"))
        assert (answer.content, answer["Content-Type"]) == (silence(1)[first : last + 1], "audio/wav")


def test_a_reviewer_plays_a_recording_only_without_its_tags(cast, stored_files):
    me, review = under_review(cast, {"talk.mp3": recording("mp3", "mp3")})
    Rendition.objects.all().delete()
    page, file = cast.url("my_review", review.assignment, review), address(cast, "my_file", review.submission)
    assert ("<audio" in me.get(page).text, me.get(file, headers={"Range": "bytes=0-"}).status_code) == (False, 409)
    run_jobs()
    whole, streamed = me.get(file).getvalue(), me.get(file, headers={"Range": "bytes=0-"})
    assert "<audio" in me.get(page).text and b"Quillfeather" not in whole
    assert (streamed.content, streamed["Content-Range"]) == (whole, f"bytes 0-{len(whole) - 1}/{len(whole)}")


def test_an_author_is_told_which_files_keep_their_properties(cast, stored_files):
    plan, student = new_plan(cast), cast.students[0]
    files = {"old.doc": b"\xd0\xcf", "main.py": b"x = 1", "report.odt": made("report.odt"), "talk.wav": silence(1)}
    hand_in(plan, student, Content(uploads=[upload(*each) for each in files.items()]))
    run_jobs()
    shown = signed_in(student).get(cast.url("my_work", plan.assignment)).text
    assert [name for name in files if f"“{name}” as it is" in shown] == ["old.doc"]


def test_a_second_file_of_the_same_name_is_kept_beside_the_first(cast, stored_files):
    plan, student = new_plan(cast), cast.students[0]
    for colours in (["red"], ["blue", "green"], ["blue"]):
        work = hand_in(plan, student, Content(uploads=[upload("image.jpg", photo(each)) for each in colours]))
    assert [each.name for each in work.attachments.all()] == ["image.jpg", "image (2).jpg", "image (3).jpg"]
    assert len(stored_files()) == 3


def test_an_author_is_warned_while_they_can_still_replace_a_file(cast, stored_files, inbox):
    plan, student = new_plan(cast), cast.students[0]
    files = [("a.py", f"# {student.email}".encode()), ("a.py", b"pass"), ("b.pages", b"?"), ("c.py", b"\0\1")]
    hand_in(plan, student, Content(f"By {student.name}", uploads=[upload(*each) for each in files]))
    me = signed_in(student)
    assert "We are checking" in me.get(cast.url("my_assignment", plan.assignment)).text
    run_jobs()
    for page in ("my_assignment", "my_work"):
        shown = me.get(cast.url(page, plan.assignment)).text
        assert f"Your text or link holds “{student.name}”" in shown
        assert f"“a.py” holds “{student.email}”" in shown
        assert "both “a.py” and “a (2).py”" in shown
        assert "“b.pages” cannot be shown" in shown
        assert "“c.py” could not be opened" in shown
    assert inbox.recipients == [student.email]


def test_erasure_removes_all_that_was_made_from_a_file(cast, stored_files, django_capture_on_commit_callbacks):
    hand_in(new_plan(cast), cast.students[0], Content(uploads=[upload("image.jpg", photo())]))
    run_jobs()
    assert len(stored_files()) == 3
    with django_capture_on_commit_callbacks(execute=True):
        erase_person(cast.students[0], by=cast.by)
    assert not stored_files()


def test_staff_meet_no_authors_name_from_the_queue_to_the_download(cast, stored_files):
    _me, review = under_review(cast, {"Quillfeather.bin": b"x"})
    work, staff = review.submission, signed_in(cast.assistant)
    close_assignment(work.assignment, by=cast.by)
    run_jobs()
    listed = staff.get(cast.url("spot_checks", work.assignment)).text
    grading = staff.get(cast.url("spot_check", work.assignment, work)).text
    download = staff.get(re.search(r'href="([^"]*)" download', grading)[1])["Content-Disposition"]
    for seen in (listed, grading, download):
        assert work.external_id in seen and work.name not in seen and "Quillfeather" not in seen


def test_staff_see_one_code_for_a_piece_of_work_and_students_never_see_that_one(cast, stored_files):
    me, review = under_review(cast, {"a.bin": b"x", "b.bin": b"y"})
    work, staff = review.submission, signed_in(cast.assistant)
    assert f"{work.external_id}-1.bin" in staff.get(cast.url("spot_check", work.assignment, work)).text
    assert f"{work.external_id}.zip" in staff.get(address(cast, "work_folder", work))["Content-Disposition"]
    folder = me.get(address(cast, "my_folder", work))
    seen = me.get(cast.url("my_review", work.assignment, review)).text + folder["Content-Disposition"]
    seen += " ".join(path for path, _ in members(folder.getvalue()))
    assert work.external_id not in seen and work.name not in seen
