"""Learners who come from the LMS in their own time."""

from peer_review.domain.assignments.editing import update_assignment
from tests.peer_review.lti.launching import connect, landed, launch, url
from tests.peer_review.reviewing_cast import self_paced, sweep_up


def test_each_grade_reaches_the_lms_while_the_assignment_stays_open(lms, cast):
    plan = self_paced(cast, reviews_each=1, comment_required=False)
    assignment, place = plan.assignment, (cast.course.slug, plan.assignment_id)
    update_assignment(assignment, by=cast.by, method="mean")
    connect(lms, cast, assignment)
    clients = []
    for number in range(3):
        arrival = launch(lms, lms.claims(f"u{number}", link="essay", column=1, assignment=assignment.pk))
        assert landed(arrival) == url("my_assignment", *place)
        arrival.client.post(url("my_work", *place), {"text": "A simulated essay."})
        clients.append(arrival.client)
    for client in clients[:2]:
        review = client.post(url("start_review", *place), {"kind": "peer"}).url
        client.post(review, {f"score_{assignment.criteria.get().pk}": 6})
    sweep_up(plan)
    assert lms.grades[1] == {"u0": 0.6, "u1": 0.6}
