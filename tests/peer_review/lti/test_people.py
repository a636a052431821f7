import polars as pl
import pytest

from peer_review.domain.exports.results import gradebook_file
from peer_review.domain.imports.rosters import remember_ids
from peer_review.domain.lti import passback
from peer_review.domain.people.members import end_sign_ins, enrol_students, find_people
from peer_review.models import Rater
from peer_review.models.lti import LtiContext, LtiPlatform
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.lti.launching import connect, landed, later, launch
from tests.peer_review.lti.stand_in import INSTRUCTOR, LEARNER, LTI, TEST_USER

moodle = pytest.mark.parametrize("unregistered", ["moodle"], indirect=True)


@pytest.fixture
def course(lms, cast):
    LtiPlatform.objects.get().contexts.create(course=cast.course, external_id="c1")
    return cast.course


def who(subject):
    return Rater.objects.get(outside_ids__source__startswith="lti:", outside_ids__value=subject)


def test_an_asserted_id_joins_and_an_email_address_never_does(lms, cast, course):
    launch(lms, lms.claims("a", number="s0"))
    launch(lms, lms.claims("b", student_id="s1"))
    launch(lms, lms.claims("c") | {"email": "s2@example.org"})
    launch(lms, lms.claims("d", number="s3@example.org"))
    assert [who("a"), who("b")] == cast.students[:2]
    assert not {who("c"), who("d")} & set(cast.students)


def test_nobody_takes_over_a_claimed_student_or_a_member_of_staff(lms, cast, course):
    launch(lms, lms.claims("a", number="s0"))
    launch(lms, lms.claims("b", number="s0")), launch(lms, lms.claims("b", number="s0"))
    launch(lms, lms.claims("c", number="assistant"))
    assert who("a") == cast.students[0] != who("b")
    assert who("c") != cast.assistant


def test_a_student_number_is_not_taken_for_a_canvas_user_id(lms, cast, course):
    roster = pl.DataFrame({"id": ["1234"], "user": ["1234"]})
    enrol_students(course, roster, by=cast.by)
    remember_ids(course, roster, "user", "canvas")
    launch(lms, lms.claims("a", number="1234"))
    launch(lms, lms.claims("b", canvas_user_id=1234))
    assert who("b").external_id == "1234" != who("a").external_id


@moodle
def test_moodle_joins_by_its_user_id_and_not_by_an_id_number_that_students_can_edit(lms, cast, course):
    LtiPlatform.objects.update(locked_id_numbers=False)
    remember_ids(course, pl.DataFrame({"id": ["s1"], "user": ["41"]}), "user", "moodle")
    launch(lms, lms.claims("40", number="s0"))
    launch(lms, lms.claims("41", number="s0"))
    assert who("40") not in cast.students
    assert who("41") == cast.students[1]


def test_a_student_who_launched_before_the_import_is_merged_into_it(lms, cast, course):
    browser = launch(lms, lms.claims("a", canvas_user_id="70")).client
    people = course.raters.count()
    remember_ids(course, pl.DataFrame({"id": ["s0"], "user": ["70"]}), "user", "canvas")
    assignment = cast.graded()
    assert (who("a"), course.raters.count()) == (cast.students[0], people - 1)
    assert set(passback.unmatched(assignment)) == set(cast.students[1:])
    assert browser.get(cast.url("course")).context["access"].rater == cast.students[0]
    end_sign_ins(cast.students[0], by=cast.by)
    assert browser.get(cast.url("course")).status_code == 302


def test_the_unmatched_are_listed_before_release_and_can_be_matched_by_hand(lms, cast, course):
    assignment = cast.graded()
    teacher = launch(lms, lms.claims("t", [INSTRUCTOR], link="essay", column=1, assignment=assignment.pk)).client
    launch(lms, lms.claims("a", number="s0")), launch(lms, lms.claims("b"))
    assert "7 students are not matched" in teacher.get(cast.url("release", assignment)).text
    assert list(teacher.get(cast.url("lti_unmatched", assignment)).context["rows"]) == cast.students[1:]
    match = cast.url("lti_match", assignment, cast.students[1])
    assert signed_in(cast.assistant).post(match, {"other": who("b").pk}).status_code == 403
    assert teacher.post(match, {"other": who("a").pk}).status_code == 404
    teacher.post(match, {"other": who("b").pk})
    assert who("b") == cast.students[1]


@pytest.mark.parametrize("unregistered", ["canvas", "moodle"], indirect=True)
def test_a_roster_is_read_to_its_end_and_departures_are_noticed(lms, cast):
    teacher = connect(lms, cast)
    assert [who(f"u{n}") for n in range(8)] == cast.students
    assert who("u0").name == "Student 000"
    lms.members[1]["status"] = "Inactive"
    gone = lms.members.pop(0)
    lms.members += [{"user_id": "new", "roles": [LEARNER], "given_name": "Simulated", "family_name": "Newcomer"}]
    lms.faults["/members"] = [None, (429, {}, {"Retry-After": 0})]
    teacher.post(cast.url("lti_sync"))
    run_jobs()
    assert set(cast.course.raters.filter(active=False)) == set(cast.students[:2])
    assert who("new").name == "Simulated Newcomer"
    lms.members.append(gone)
    teacher.post(cast.url("lti_sync"))
    run_jobs()
    assert who("u0").active


def test_canvas_gives_its_user_ids_only_in_a_links_roster(lms, cast, course):
    remember_ids(course, pl.DataFrame({"id": ["s0"], "user": ["70"]}), "user", "canvas")
    lms.members = [{"user_id": "a", "roles": [LEARNER], "message": [{LTI + "custom": {"canvas_user_id": 70}}]}]
    launch(lms, lms.claims("t", [INSTRUCTOR]))
    run_jobs()
    assert who("a") == cast.students[0]


def test_a_roster_that_fails_part_way_or_is_empty_removes_nobody(lms, cast):
    teacher = connect(lms, cast)
    elsewhere = {"Link": f'<{lms.url.replace("127.0.0.1", "localhost")}/members>; rel="next"'}
    for faults in (
        [None, (403, {"error": "above_response_limit"})],
        [(200, {"members": []})],
        [(200, {"members": lms.members[:1]}, elsewhere)],
        [(200, "<p>Sign in</p>")],
    ):
        lms.faults["/members"] = faults
        teacher.post(cast.url("lti_sync"))
        later(lms)
        assert LtiContext.objects.get().roster_problem
        assert not cast.course.raters.filter(active=False).exists()
    assert "Each person is added when they open the tool" in teacher.get(cast.url("people")).text


def test_the_lms_can_be_pointed_at_a_course_that_was_here_first(lms, cast):
    code = signed_in(cast.instructor).get(cast.url("api_tokens")).text.split('data-select value="')[1].split('"')[0]
    response = launch(lms, lms.claims("t", [INSTRUCTOR]))
    move = landed(response) + "lms/move/"
    assert "That code is wrong" in response.client.post(move, {"code": code + "x"}).text
    assert "now opens the other course" in response.client.post(move, {"code": code}).text
    assert landed(launch(lms, lms.claims("a", number="s0"))) == cast.url("course")
    assert who("a") == cast.students[0]


def test_a_match_by_hand_keeps_the_students_number_and_the_id_of_the_ratings(lms, cast, course):
    assignment = cast.released(method="mean")
    launch(lms, lms.claims("a", number="SIS-77")), launch(lms, lms.claims("b"))
    for student, subject in zip(cast.students, "ab", strict=False):
        signed_in(cast.instructor).post(cast.url("lti_match", assignment, student), {"other": who(subject).pk})
    numbers = set(gradebook_file(assignment, "canvas").table["SIS User ID"])
    assert ({"SIS-77", "s1"} <= numbers, "s0" in numbers) == (True, False)
    assert set(find_people(course, ["s0", "SIS-77"]).values()) == {cast.students[0].pk}


@moodle
def test_moodles_non_editing_teacher_is_an_assistant_whichever_comes_first(lms, cast):
    teacher = connect(lms, cast)
    lms.members += [{"user_id": "teacher", "roles": ["Instructor"]}, {"user_id": "listed", "roles": ["Learner"]}]
    teacher.post(cast.url("lti_sync"))
    run_jobs()
    launch(lms, lms.claims("listed", [INSTRUCTOR]))
    assert who("listed").role == "assistant"
    lms.members.append({"user_id": "new", "roles": ["Learner"]})
    launch(lms, lms.claims("new", [INSTRUCTOR]))
    run_jobs()
    assert [who(subject).role for subject in ("teacher", "listed", "new")] == ["instructor", "assistant", "assistant"]


@moodle
@pytest.mark.parametrize(("listed", "role"), [("Learner", "assistant"), ("Instructor", "instructor")])
def test_the_first_to_open_a_moodle_course_has_their_true_role_at_once(lms, listed, role):
    lms.members = [{"user_id": "first", "roles": [listed]}]
    launch(lms, lms.claims("first", [INSTRUCTOR]))
    assert who("first").role == role


@moodle
def test_in_moodle_a_second_teacher_assists_until_the_roster_or_the_picker_shows_that_they_edit(lms, cast):
    connect(lms, cast)
    for subject in ("editing", "picking", "helping") * 2:
        launch(lms, lms.claims(subject, [INSTRUCTOR]))
        assert who(subject).role == "assistant"
    launch(lms, lms.deep_linking("picking"))
    launch(lms, lms.claims("picking", [INSTRUCTOR]))
    lms.members += [{"user_id": "editing", "roles": ["Instructor"]}, {"user_id": "helping", "roles": ["Learner"]}]
    run_jobs()
    assert [who(each).role for each in ("editing", "picking", "helping")] == ["instructor", "instructor", "assistant"]


@moodle
def test_a_teacher_who_switches_role_in_moodle_does_not_become_a_student_until_the_roster_says_so(lms, cast):
    teacher = connect(lms, cast)
    assert "return to your normal one" in launch(lms, lms.claims("teacher")).text
    assert (who("teacher").role, who("teacher").active) == ("instructor", False)
    lms.members.append({"user_id": "teacher", "roles": ["Instructor"]})
    run_jobs()
    assert "return to your normal one" in launch(lms, lms.claims("teacher")).text
    assert teacher.get(cast.url("people")).status_code == 200
    lms.members[-1]["roles"] = ["Learner"]
    run_jobs()
    assert teacher.get(cast.url("people")).status_code == 403
    assert landed(launch(lms, lms.claims("teacher"))) == cast.url("course")


def test_a_preview_user_is_no_student_and_a_students_click_imports_nobody(lms):
    lms.members = [{"user_id": "u", "roles": [LEARNER]}, {"user_id": "preview", "roles": [LEARNER, TEST_USER]}]
    assert "preview student cannot" in launch(lms, lms.claims("preview", [LEARNER, TEST_USER])).text
    launch(lms, lms.claims("curious"))
    run_jobs()
    assert Rater.objects.count() == 1
    launch(lms, lms.claims("t", [INSTRUCTOR]))
    run_jobs()
    assert set(Rater.objects.all()) == {who("curious"), who("t"), who("u")}
