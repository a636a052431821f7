from peer_review.domain.appeals import make_appeal
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.flags.reports import report_review
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.people.places import set_join_link
from peer_review.domain.reviewing_grades.releasing import update_released
from peer_review.domain.reviewing_grades.scoring import score_reviewers


def make_rows(cast, assignment, values):
    update_policy(assignment, by=cast.by, reviewing_weight=20)
    score_reviewers(assignment.pk)
    update_released(assignment, "Reviewing now counts.", by=cast.by, lower=True)
    set_join_link(cast.course, active=True, by=cast.by)
    me, other = cast.students[:2]
    theirs = explain_to_student(assignment, other)
    report_review(theirs.reviews[0], other, "It is about another essay.")
    return {
        "appeal": make_appeal(theirs.grade, other, "The sources were missed.", warned_of_lowering=False).pk,
        "handle": explain_to_student(assignment, me).reviews[0].handle,
        "join": {"code": cast.course.join_link.code},
    }
