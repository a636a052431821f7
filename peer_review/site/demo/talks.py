"""A session of talks that is under way: two are over, and the third is being rated."""

import random

import polars as pl

from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.reviewing.plans import create_peer_review
from peer_review.domain.talks.programme import Entry, add_talks, open_talks
from peer_review.models import Criterion
from peer_review.models.reviewing import NO_DEADLINES
from peer_review.models.talks import TALKS
from peer_review.site.demo.course import Demo

TITLES = ("Fare-free buses", "A river to swim in", "The night market", "Trees on every street", "A library of tools")
AUDIENCE = 40


def add(demo: Demo) -> None:
    chance = random.Random(0)
    rubric = [Criterion(key=name, title=name, low=1, high=5) for name in ("Content", "Delivery")]
    plan = create_peer_review(
        demo.course,
        "Talks: A plan for your town",
        rubric,
        by=demo.by,
        like=None,
        into=None,
        feedback_only=False,
        kind=TALKS,
        comment_required=False,
        **NO_DEADLINES,
    )
    ids = [student.external_id for student in demo.students]
    pairs = [Entry(ids[2 * n : 2 * n + 2], title) for n, title in enumerate(TITLES[::-1])][::-1]
    rows = []
    for talk, entry in zip(add_talks(plan, pairs, by=demo.by)[:3], pairs, strict=False):
        open_talks(plan, talk.submission, alone=True)
        quality = chance.uniform(3, 4.5)
        rows += [
            (entry.title, rater, line.key, min(max(round(chance.gauss(quality, 0.7)), 1), 5))
            for rater in ids[1:AUDIENCE]
            for line in rubric
            if rater not in entry.speakers
        ]
    table = pl.DataFrame(rows, ["submission", "rater", "criterion", "score"], orient="row")
    add_ratings(plan.assignment, table, by=demo.by)
