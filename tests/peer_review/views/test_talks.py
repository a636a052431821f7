"""Live talks, from the list of speakers to the grades."""

import pytest
from django.test import Client

from peer_review import host
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.courses.copying import copy_course
from peer_review.domain.grades.decisions import decide_missing
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.reviews import exclude_review
from peer_review.domain.reviewing.arrangements import keep_apart, set_teams
from peer_review.domain.talks.programme import MAX_TALKS, open_talks, talks_of
from peer_review.domain.teams.forming import join_team, start_team
from peer_review.errors import Refused
from peer_review.models import Assignment, Rater, Rating, Review
from peer_review.models.teams import TeamRule
from tests.peer_review.cast import make_cast, run_jobs, signed_in
from tests.peer_review.reviewing_cast import post_changed
from tests.peer_review.talks_cast import new_talks, rate


@pytest.fixture
def listed(cast):
    return new_talks(cast, ("Bees", cast.students[:2]), ("", cast.students[2:3]))


def programme(assignment):
    return [(talk.title, talk.speakers) for talk in talks_of(assignment)]


def scores():
    return sorted(Rating.objects.filter(review__kind="peer").values_list("review__rater__external_id", "score"))


def test_talks_are_set_up_rated_in_turn_checked_and_graded(cast):
    teacher, phones = signed_in(cast.instructor), [signed_in(student) for student in cast.students]
    assert post_changed(teacher, cast.url("create_talks"), title="Talks").status_code == 302
    assignment = Assignment.objects.get()
    typed = "Bees: a study: s0, S1@example.org\n\nstudent 002\n"
    assert (
        "2 talks were added" in teacher.post(cast.url("talks_speakers", assignment), {"talks": typed}, follow=True).text
    )
    assert programme(assignment) == [("Bees: a study", "Student 000, Student 001"), ("", "Student 002")]
    first, second = (talk.submission for talk in talks_of(assignment))

    assert "not open for rating" in rate(phones[5], cast, first, 9).text
    for talk, score in ((first, 8), (second, 5)):
        teacher.post(cast.url("talks_switch", assignment, talk), {"action": "turn"})
        assert "Rate 1 talk" in phones[7].get(cast.url("talks_door", assignment), follow=True).text
        for phone in phones:
            rate(phone, cast, talk, score)
    assert teacher.get(cast.url("talks_counts", assignment)).json() == {str(first.pk): 6, str(second.pk): 7}
    teacher.post(cast.url("spot_check", assignment, second), {f"score_{assignment.criteria.get().pk}": 5}, follow=True)
    assert second.reviews.get(kind="spot_check").rater == cast.instructor

    teacher.post(cast.url("close", assignment))
    run_jobs()
    release_grades(assignment, by=cast.by)
    grades = host.released_grades(assignment)
    assert grades == {"s0": pytest.approx(8, abs=0.5), "s1": grades["s0"], "s2": 5}
    assert "Student 005" not in phones[0].get(cast.url("my_grade", assignment)).text
    assert "handed" not in phones[5].get(cast.url("my_assignment", assignment)).text


def test_the_review_names_the_talk_and_nobody_rates_their_own_or_twice(cast, listed):
    plan, (bees, _other) = listed
    open_talks(plan)
    speaker, listener = signed_in(cast.students[1]), signed_in(cast.students[5])
    assert "not one for you to rate" in rate(speaker, cast, bees, 5).text
    form = listener.post(cast.url("talks_rate", plan.assignment, bees), follow=True).text
    assert "<h1>Bees</h1>" in form and "Student 000, Student 001" in form and "cannot read" not in form
    rate(listener, cast, bees, 2)
    assert "This was not handed in" in rate(signed_in(cast.students[5]), cast, bees, 5).text
    exclude_review(bees.reviews.get(), by=cast.by)
    rate(listener, cast, bees, 5)
    assert scores() == [("s5", 2)]
    assert speaker.get(cast.url("my_review", plan.assignment, bees.reviews.get())).status_code == 404


def test_a_speaker_who_is_named_late_does_not_count_for_their_own_talk(cast, listed):
    plan, (bees, _other) = listed
    open_talks(plan)
    rate(signed_in(cast.students[5]), cast, bees, 5)
    set_authors(bees, [cast.students[0].pk, cast.students[5].pk], by=cast.by)
    assert scores() == []


def test_the_code_signs_nobody_in_and_tells_a_stranger_nothing(cast, listed, settings):
    plan, (bees, _other) = listed
    open_talks(plan)
    door, stranger, teacher = cast.url("talks_door", plan.assignment), Client(), signed_in(cast.instructor)
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"SITE_URL": "https://peers.example.org"}
    assert teacher.get(cast.url("talks_code", plan.assignment)).context["address"] == f"https://peers.example.org{door}"
    for client in (stranger, signed_in(make_cast("other", students=1).students[0])):
        text = client.get(door).text
        assert "Sign in to rate" in text and "Bees" not in text and cast.course.title not in text
        assert client.post(cast.url("talks_rate", plan.assignment, bees)).url.startswith("/accounts/login/")
    assert stranger.get("/rate/no-such-course/1/").status_code == 200
    assert teacher.get(door).url == plan.assignment.get_absolute_url()
    assert not Review.objects.exists()


def test_moving_on_lets_those_finish_who_had_begun_until_grading_closes(cast, listed):
    plan, (bees, other) = listed
    open_talks(plan, bees)
    slow, slower, absent = (signed_in(student) for student in cast.students[4:7])
    for phone in (slow, slower):
        phone.post(cast.url("talks_rate", plan.assignment, bees))
    open_talks(plan, other, alone=True)
    assert "Finish rating" in slow.get(cast.url("course")).text
    rate(slow, cast, bees, 4), rate(absent, cast, bees, 1)
    close_assignment(plan.assignment, by=cast.by)
    rate(slower, cast, bees, 1), rate(absent, cast, other, 1)
    assert scores() == [("s4", 4)]


def test_sections_and_pairs_kept_apart_hold_for_talks(cast):
    Rater.objects.filter(pk=cast.students[7].pk).update(section="Evening")
    plan, (talk,) = new_talks(cast, ("Bees", cast.students[:1]), within_sections=True)
    keep_apart(cast.students[0], cast.students[6], by=cast.by)
    open_talks(plan)
    for student in cast.students[5:]:
        phone = signed_in(student)
        phone.post(cast.url("start_review", plan.assignment))
        rate(phone, cast, talk, 3)
    assert (scores(), Review.objects.count()) == ([("s5", 3)], 1)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("s5\nnobody", "“nobody” is not the id"),
        ("s5\nAnts: s5, s6", "Student 005 is listed for another talk"),
        ("s5\ns0", "Student 000 is listed for another talk"),
        ("s5\nAnts:", "needs a speaker"),
        ("s5\n" * MAX_TALKS, f"at most {MAX_TALKS} talks"),
    ],
    ids=["unknown", "twice", "listed", "no speaker", "too many"],
)
def test_a_list_with_a_fault_adds_nothing(cast, listed, typed, said):
    assignment = listed[0].assignment
    assert said in signed_in(cast.instructor).post(cast.url("talks_speakers", assignment), {"talks": typed}).text
    assert len(programme(assignment)) == 2


def test_teams_and_students_are_listed_in_one_click_and_titles_stay_apart(cast):
    plan, _none = new_talks(cast)
    teacher, url = signed_in(cast.instructor), cast.url("talks_speakers", plan.assignment)
    set_teams(plan, [["s0", "s1"], ["s2", "s3"]], by=cast.by)
    Rater.objects.filter(external_id__in=["s4", "s5"]).update(team="Owls")
    teacher.post(url, {"talks": "Owls: s1"})
    for each in ("team", "student"):
        teacher.post(url, {"each": each})
    assert "nobody to add" in teacher.post(url, {"each": "student"}).text
    assert programme(plan.assignment) == [
        ("Owls", "Student 000, Student 001"),
        ("", "Student 002, Student 003"),
        ("Owls (2)", "Student 004, Student 005"),
        ("", "Student 006"),
        ("", "Student 007"),
    ]


def test_erasing_a_speaker_takes_their_name_off_the_programme(cast):
    plan, _talks = new_talks(
        cast, ("", cast.students[:2]), ("By Student 002", cast.students[2:4]), ("", cast.students[4:5])
    )
    for student in cast.students[0:5:2]:
        erase_person(student, by=cast.by)
    assert [str(talk) for talk in talks_of(plan.assignment)] == ["Student 001", "Student 003"]
    assert not plan.assignment.submissions.filter(external_id__contains="Student").exists()


def test_the_reviewing_grade_asks_for_the_number_of_talks_that_the_instructor_set(cast, listed):
    plan, talks = listed
    assert "expected_reviews" in signed_in(cast.instructor).get(cast.url("assignment_settings", plan.assignment)).text
    update_policy(plan.assignment, by=cast.by, reviewing_weight=20, expected_reviews=1)
    open_talks(plan)
    for n, student in enumerate(cast.students[1:]):
        rate(signed_in(student), cast, talks[n == 0], 4)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    done = {row.rater.external_id: (row.done, row.asked) for row in plan.assignment.reviewing_grades.all()}
    assert (done["s0"], done["s1"]) == ((0, 1), (1, 1))


def test_a_copy_for_next_term_is_talks_with_no_speakers(cast, listed):
    other = make_cast("other", students=1)
    (copy,) = copy_course(cast.course, other.course, None, by=other.by).made
    assert (copy.plan.kind, programme(copy)) == ("talks", [])


def test_staff_see_who_has_yet_to_rate(cast, listed):
    plan, (bees, _other) = listed
    open_talks(plan)
    rate(signed_in(cast.students[7]), cast, bees, 3)
    shown = signed_in(cast.assistant).get(cast.url("review_progress", plan.assignment), {"show": "owing"})
    assert list(shown.context["rows"]) == cast.students[:7]
    assert "Bees" in shown.text and "Handed in" not in shown.text


def test_students_form_their_own_team_until_its_talk_is_listed(cast):
    plan, _none = new_talks(cast)
    TeamRule.objects.create(assignment=plan.assignment, self_formed_size=3)
    start_team(plan, cast.students[0], "Owls")
    join_team(plan, cast.students[1], 1, "Owls")
    signed_in(cast.instructor).post(cast.url("talks_speakers", plan.assignment), {"each": "team"})
    assert programme(plan.assignment) == [("Owls", "Student 000, Student 001")]
    with pytest.raises(Refused):
        join_team(plan, cast.students[2], 1, "Owls")


def test_a_student_who_only_listens_owes_no_work(cast, listed):
    plan, (bees, _other) = listed
    assignment, teacher, listener = plan.assignment, signed_in(cast.instructor), signed_in(cast.students[5])
    open_talks(plan)
    for phone in (listener, signed_in(cast.students[6])):
        rate(phone, cast, bees, 4)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    preview = teacher.get(cast.url("release", assignment)).text
    assert "New grades" in preview and "handed nothing in" not in preview
    without = teacher.get(cast.url("student_grades", assignment) + "?show=missing").text
    assert "Without a talk" in without and "Give them all zero" not in without
    assert decide_missing(assignment, None, "missing", by=cast.by) == 0
    assert decide_missing(assignment, [cast.students[7].pk], "missing", by=cast.by) == 1
    release_grades(assignment, by=cast.by)
    assert host.released_grades(assignment).keys() == {"s0", "s1", "s7"}
    assert "not listed for a talk" in listener.get(cast.url("my_grade", assignment)).text


def test_the_pages_speak_of_talks_and_ratings(cast, listed):
    plan, (bees, _other) = listed
    open_talks(plan)
    listener = signed_in(cast.students[5])
    form = listener.post(cast.url("talks_rate", plan.assignment, bees), follow=True).text
    assert "Send my rating" in form and "Hand in the review" not in form and "The author" not in form
    assert "Your rating is in" in rate(listener, cast, bees, 4).text
    assert "Create the assignment" in signed_in(cast.instructor).get(cast.url("create_talks")).text


def test_a_speakers_id_is_found_in_any_case_unless_that_tells_two_apart(cast):
    plan, _talks = new_talks(cast)
    for student, id_ in zip(cast.students[1:3], ("ab", "AB"), strict=True):
        Rater.objects.filter(pk=student.pk).update(external_id=id_)
    teacher, address = signed_in(cast.instructor), cast.url("talks_speakers", plan.assignment)
    assert "exactly one student" in teacher.post(address, {"talks": "Ants: Ab"}).text
    teacher.post(address, {"talks": "Bees: S0, AB"})
    assert programme(plan.assignment) == [("Bees", "Student 000, Student 002")]


def test_an_audiences_scores_without_a_word_are_folded_below_its_comments(cast):
    plan, [talk] = new_talks(cast, ("Bees", cast.students[:1]))
    open_talks(plan, talk)
    rate(signed_in(cast.students[1]), cast, talk, 4, comment="The slides were easy to read.")
    for student in cast.students[2:]:
        rate(signed_in(student), cast, talk, 4)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release_grades(plan.assignment, by=cast.by)
    page = signed_in(cast.students[0]).get(cast.url("my_grade", plan.assignment)).text
    assert page.index("easy to read") < page.index("6 reviewers gave scores without a comment")
    assert page.count("Report this review") == 7
