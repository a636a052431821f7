"""Rounds for feedback only, comments that are shared early, and revisions."""

import pytest

from consensus_grading.errors import InputError
from peer_review.domain.assignments.editing import delete_assignment, set_rubric, update_assignment
from peer_review.domain.grades import decisions
from peer_review.domain.grades.gradebook import assignments_in
from peer_review.domain.grades.overrides import override_grade
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grading.explanation import explain_to_student, handle_of
from peer_review.domain.grading.runs import close_assignment, regrade, reopen_assignment
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.privacy.export import export_person
from peer_review.domain.reviewing import arrangements, plans, writing
from peer_review.domain.reviewing.feedback import feedback_for
from peer_review.domain.reviewing.work import Content, hand_in, work_of
from peer_review.domain.schedule import sweep
from peer_review.errors import Refused
from peer_review.models import Comment, Criterion
from peer_review.models.reviewing import HandIn, Plan
from tests.peer_review.cast import run_jobs, signed_in
from tests.peer_review.reviewing_cast import (
    do_reviews,
    in_days,
    live,
    new_plan,
    pass_days,
    post_changed,
    reviewing,
    upload,
    verdict,
)

SAID = "the last part needs a source"


def page_of(cast, person, name, *objects):
    return signed_in(person).get(cast.url(name, *objects), follow=True).content.decode()


def finished_draft(cast, **rules):
    plan = new_plan(cast, title="Draft", feedback_only=True, **rules)
    for n, student in enumerate(cast.students):
        hand_in(plan, student, Content(f"First try number {n}.", uploads=[upload(f"{student.name}.bin", b"1")]))
    pass_days(plan, 8)
    do_reviews(plan, cast.students)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    return plan


def meetings(plan):
    return set(live(plan).values_list("rater", "submission__authors"))


def test_a_round_for_feedback_only_has_no_grade_anywhere(cast):
    plan, me = reviewing(cast, feedback_only=True), cast.students[0]
    assignment = plan.assignment
    update_assignment(assignment, by=cast.by, auto_release=True, rolling_minutes=1)
    do_reviews(plan, cast.students)
    sweep()
    run_jobs()
    assert SAID not in page_of(cast, me, "my_feedback", assignment)
    close_assignment(assignment, by=cast.by)
    run_jobs()
    for action in (
        lambda: regrade(assignment, by=cast.by),
        lambda: release_grades(assignment, by=cast.by),
        lambda: override_grade(work_of(assignment, me), 5, "Set.", by=cast.by),
        lambda: decisions.decide_missing(assignment, None, "missing", by=cast.by),
        lambda: decisions.waive_penalty(assignment, me, by=cast.by),
    ):
        with pytest.raises(Refused, match="feedback only"):
            action()
    graded = cast.graded()
    assert graded.runs.get().inputs["assignments"] == [graded.pk]
    assert assignments_in(cast.course) == [graded]
    assert not (assignment.runs.exists() or assignment.grades.exists() or assignment.student_grades.exists())
    assert page_of(cast, me, "my_grade", assignment).count(SAID) == 3
    assert "Read your feedback" in page_of(cast, me, "course")
    assert "Grades" not in page_of(cast, cast.instructor, "assignment", assignment)
    assert [len(each["reviews"]) for each in export_person(me)["feedback"]] == [3]
    reopen_assignment(assignment, by=cast.by)
    assert assignment.is_open


def test_such_a_round_needs_no_score_and_cannot_gain_a_grade_once_reviewed(cast):
    def rubric():
        return [Criterion(key=name, title=name, low=0, high=0) for name in ("Thesis", "Evidence")]

    with pytest.raises(InputError, match="to score"):
        new_plan(cast, rubric())
    plan = reviewing(cast, criteria=rubric(), feedback_only=True, early_feedback=True, reviews_each=1)
    thesis = plan.assignment.criteria.first()
    for student in cast.students:
        review = writing.open_peer_review(plan, student)
        sent = {f"comment_{thesis.pk}": "State it sooner.", "comment": "A good start."}
        assert signed_in(student).post(cast.url("my_review", plan.assignment, review), sent).status_code == 302
    run_jobs()
    assert "State it sooner." in page_of(cast, cast.students[0], "my_feedback", plan.assignment)
    assert "State it sooner." in page_of(cast, cast.instructor, "submission", plan.assignment, review.submission)
    with pytest.raises(Refused, match="switch grades on or off"):
        set_rubric(plan.assignment, rubric(), by=cast.by, feedback_only=False)
    with pytest.raises(Refused, match="has been used"):
        set_rubric(plan.assignment, rubric()[1:], by=cast.by)


def test_early_comments_wait_for_screening_and_for_the_authors_own_reviews(cast):
    plan, me = reviewing(cast, early_feedback=True), cast.students[0]
    rude = live(plan).filter(submission__authors=me).first().rater
    do_reviews(plan, [each for each in cast.students[1:] if each != rude])
    for _ in range(3):
        insult = verdict(plan, comment="You are a stupid idiot.")
        writing.submit_review(plan, writing.open_peer_review(plan, rude), insult)
    assert feedback_for(plan, me) is None
    do_reviews(plan, [me])
    assert SAID not in page_of(cast, me, "my_feedback", plan.assignment)
    run_jobs()
    shown = page_of(cast, me, "my_feedback", plan.assignment)
    assert (shown.count(SAID), "idiot" in shown, "has been checked" in shown) == (2, False, True)
    reviews = feedback_for(plan, me).reviews
    assert [review.scores for review in reviews] == [[], [], []]
    assert "idiot" in page_of(cast, cast.instructor, "flags", plan.assignment)

    address = cast.url("report_review", plan.assignment, reviews[0].handle)
    assert "/ 10" not in signed_in(me).get(address).content.decode()
    assert "Waiting for staff" in signed_in(me).post(address, {"text": "Unkind."}, follow=True).content.decode()
    assert signed_in(cast.students[1]).get(address).status_code == 404


def test_reviewers_keep_their_numbers_as_reviews_arrive_and_at_the_release(cast):
    plan, me = reviewing(cast, early_feedback=True), cast.students[0]
    do_reviews(plan, [me])
    arrived = sorted(live(plan).filter(submission__authors=me), key=lambda each: handle_of(each.pk), reverse=True)
    for count, review in enumerate(arrived, 1):
        do_reviews(plan, [review.rater])
        assert [each.review_id for each in feedback_for(plan, me).reviews] == [each.pk for each in arrived[:count]]
    do_reviews(plan, cast.students)
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    plan.assignment.refresh_from_db()
    release_grades(plan.assignment, by=cast.by)
    assert [each.review_id for each in explain_to_student(plan.assignment, me).reviews] == [each.pk for each in arrived]


@pytest.mark.parametrize("ungraded", [True, False])
def test_the_table_of_scores_is_shown_at_once_only_where_no_grade_is_to_come(cast, ungraded):
    plan = reviewing(cast, feedback_only=ungraded, early_feedback=True)
    do_reviews(plan, cast.students)
    shown = page_of(cast, cast.students[0], "my_feedback", plan.assignment)
    assert (shown.count('<td class="num">7</td>'), "<span>Reviewer 3<" in shown) == (3 * ungraded, ungraded)


def test_an_author_is_warned_of_their_name_in_the_note_on_what_changed(cast):
    me = cast.students[0]
    plan = new_plan(cast, revises=new_plan(cast, title="Draft", submit_by=in_days(1)).assignment)
    hand_in(plan, me, Content("Second try.", changes=f"{me.name} rewrote the ending."))
    assert "Your note on what changed holds" in page_of(cast, me, "my_work", plan.assignment)


def test_sharing_can_be_switched_on_later_and_is_off_by_default(cast):
    plan, me = reviewing(cast), cast.students[0]
    do_reviews(plan, cast.students)
    run_jobs()
    assert feedback_for(plan, me) is None
    plans.update_plan(plan, by=cast.by, early_feedback=True)
    run_jobs()
    assert page_of(cast, me, "my_feedback", plan.assignment).count(SAID) == 3


def test_a_revision_goes_to_the_same_reviewers_with_the_earlier_version(cast):
    draft, me = finished_draft(cast), cast.students[0]
    teacher, address = signed_in(cast.instructor), f"{cast.url('create_peer_review')}?revises={draft.assignment_id}"
    assert post_changed(teacher, address).status_code == 302
    plan = Plan.objects.get(revises=draft.assignment)
    assert (plan.assignment.title, plan.assignment.feedback_only) == ("Revision of Draft", False)

    assert page_of(cast, me, "my_work", plan.assignment).count(SAID) == 3
    with pytest.raises(InputError, match="what you changed"):
        hand_in(plan, me, Content("Second try."))
    for student in cast.students:
        sent = {"text": "Second try.", "changes": "I added a source."}
        assert signed_in(student).post(cast.url("my_work", plan.assignment), sent).status_code == 302
    pass_days(plan, 9)
    assert meetings(plan) == meetings(draft)

    earlier_files = {
        each: each.submissions.get(assignment=draft.assignment).attachments.get() for each in cast.students
    }
    review = writing.open_peer_review(plan, me)
    author = review.submission.authors.get()
    hidden = Comment.objects.filter(review__submission__authors=author).exclude(review__rater=me).first()
    Comment.objects.filter(pk=hidden.pk).update(visibility="hidden")
    shown = page_of(cast, me, "my_review", plan.assignment, review)
    for part in ("I added a source.", f"First try number {cast.students.index(author)}.", "What you said"):
        assert part in shown
    assert (shown.count(SAID), author.name in shown, "7 / 10" in shown) == (2, False, False)

    # As if they had not met before: the earlier file opens because of the revision, and no other does.
    draft.assignment.reviews.filter(rater=me).delete()
    client = signed_in(me)
    answers = {a: client.get(cast.url("my_file", draft.assignment, file)) for a, file in earlier_files.items()}
    assert {a for a, answer in answers.items() if answer.streaming and answer.getvalue()} == {me, author}

    erase_person(author, by=cast.by)
    assert not HandIn.objects.filter(submission=review.submission).exists()
    delete_assignment(draft.assignment, by=cast.by)
    assert Plan.objects.get(pk=plan.pk).revises is None


def test_reviewers_read_no_earlier_comment_before_its_author_can(cast):
    first = reviewing(cast)
    do_reviews(first, cast.students)
    close_assignment(first.assignment, by=cast.by)
    run_jobs()
    plan, me = new_plan(cast, revises=first.assignment), cast.students[0]
    for student in cast.students:
        hand_in(plan, student, Content("Again.", changes="Much."))
    pass_days(plan, 8)
    review = writing.open_peer_review(plan, me)
    assert SAID not in page_of(cast, me, "my_review", plan.assignment, review)
    release_grades(first.assignment, by=cast.by)
    assert SAID in page_of(cast, me, "my_review", plan.assignment, review)


def test_former_teammates_do_not_review_each_others_revision_and_a_newcomer_has_nothing_to_compare(cast):
    first, (one, two, three, new) = new_plan(cast), cast.students[:4]
    arrangements.set_teams(first, [["s0", "s1"]], by=cast.by)
    for student in (one, three):
        hand_in(first, student, Content("First."))
    plan = new_plan(cast, revises=first.assignment)
    for student in (one, two, three):
        hand_in(plan, student, Content("Again.", changes="Much."))
    hand_in(plan, new, Content("My first."))
    pass_days(plan, 8)
    assert len(meetings(plan)) == 10
    assert not {(one.pk, two.pk), (two.pk, one.pk)} & meetings(plan)


def test_a_revision_follows_an_earlier_peer_review(cast):
    first, second = new_plan(cast), new_plan(cast)
    for earlier in (first.assignment, second.assignment, cast.empty()):
        with pytest.raises(InputError, match="due before this one"):
            plans.update_plan(first, by=cast.by, revises=earlier)
