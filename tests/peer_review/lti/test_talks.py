from peer_review.domain.grading.runs import close_assignment
from peer_review.domain.talks.programme import open_talks
from tests.peer_review.cast import run_jobs
from tests.peer_review.lti.gradebook import release
from tests.peer_review.lti.launching import connect, later, launch
from tests.peer_review.talks_cast import new_talks, rate


def test_a_launch_on_a_phone_leads_to_the_open_talk_and_its_grade_goes_back(lms, cast):
    plan, (talk,) = new_talks(cast, ("Bees", cast.students[:1]))
    connect(lms, cast, plan.assignment)
    open_talks(plan)
    for n in range(1, 4):
        home = launch(lms, lms.claims(f"u{n}", ["Learner"], link="essay", column=1, assignment=plan.assignment_id))
        assert cast.url("talks_rate", plan.assignment, talk) in home.text
        assert home.client.get(cast.url("talks_door", plan.assignment)).url == cast.url(
            "my_assignment", plan.assignment
        )
        rate(home.client, cast, talk, 4)
    assert {review.rater for review in talk.reviews.all()} == set(cast.students[1:4])
    close_assignment(plan.assignment, by=cast.by)
    run_jobs()
    release(cast, plan.assignment)
    later(lms)
    assert [list(column) for column in lms.grades.values()] == [["u0"]]
