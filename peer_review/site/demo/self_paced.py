"""A self-paced peer review that a few learners have begun. The worker grades those who are done."""

import random

from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.essays.simulate import simulate_essay
from peer_review.domain.assignments.editing import single_score
from peer_review.domain.reviewing import plans, writing
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.models.reviewing import NO_DEADLINES
from peer_review.models.self_paced import SELF_PACED
from peer_review.site.demo.course import Demo

# How many reviews each simulated learner has written.
WRITTEN = (2, 2, 2, 0, 2, 1)


def add(demo: Demo) -> None:
    chance = random.Random(0)
    plan = plans.create_peer_review(
        demo.course,
        "In your own time: A book review",
        single_score(0, 10),
        by=demo.by,
        like=None,
        into=None,
        feedback_only=False,
        kind=SELF_PACED,
        instructions="In about 300 words, say who should read a book that you know, and why.",
        reviews_each=2,
        attempts=2,
        **NO_DEADLINES,
    )
    learners, criterion, quality = demo.students[1 : len(WRITTEN) + 1], plan.assignment.criteria.get(), {}
    for learner in learners:
        share = chance.betavariate(5, 2.5)
        quality[hand_in(plan, learner, Content(simulate_essay(share, chance))).pk] = share
    for learner, count in zip(learners, WRITTEN, strict=True):
        for _ in range(count):
            review = writing.open_peer_review(plan, learner)
            share = min(max(chance.gauss(quality[review.submission_id], 0.08), 0), 1)
            verdict = Verdict({criterion: round(10 * share)}, {None: simulate_comment(share, chance)})
            writing.submit_review(plan, review, verdict)
