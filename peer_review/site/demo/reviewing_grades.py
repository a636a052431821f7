"""A reviewing grade on the assignment that is ready to close, and simulated responses to the released one."""

from peer_review.domain.appeals import answer_appeal, make_appeal
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.flags.reports import report_review
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.people.places import set_join_link
from peer_review.site.demo.course import Demo

APPEALS = (
    "(Simulated) Two reviewers say that there is no ending, but it is on the second page.",
    "(Simulated) The task allowed a letter, and I lost marks for writing one.",
)


def add(demo: Demo) -> None:
    update_policy(demo.ready_to_close, by=demo.by, reviewing_weight=15, expected_reviews=4)
    set_join_link(demo.course, active=True, by=demo.by)
    for student, text in zip(demo.students[1:], APPEALS, strict=False):
        seen = explain_to_student(demo.released, student)
        assert seen is not None and seen.grade is not None
        appeal = make_appeal(seen.grade, student, text, warned_of_lowering=False)
    regrade = min(round(appeal.grade_before) + 2, demo.released.high)
    answer_appeal(appeal, regrade, "(Simulated) You are right: a letter was allowed.", by=demo.by)
    assert seen is not None
    report_review(seen.reviews[-1], student, "(Simulated) This review seems to be about someone else's essay.")
