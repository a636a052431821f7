"""Peer reviews that run in the product: one to come, one collecting work, and one being reviewed."""

import random
from datetime import timedelta

import polars as pl
from django.utils import timezone

from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.essays.simulate import simulate_essay
from peer_review.domain.ratings.authors import add_authors
from peer_review.domain.ratings.intake import add_ratings, resolve_submissions
from peer_review.domain.reviewing import plans
from peer_review.domain.reviewing.allocation import allocate_reviews
from peer_review.domain.reviewing.progress import peer_reviews
from peer_review.domain.reviewing.samples import save_sample
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.work import Content
from peer_review.models import Criterion, Rater, Submission
from peer_review.models.reviewing import HandIn, Plan
from peer_review.site.demo.course import Demo
from peer_review.site.demo.reader import attach_essay

INSTRUCTIONS = "In about 300 words, take a side on a question that matters in your town. Back it with evidence."
LEVELS = ("No position is taken", "A position, with little behind it", "Reasoned, with gaps", "Convincing throughout")


def _plan(demo: Demo, title: str, days_on: int, **rules: object) -> Plan:
    levels = [{"points": points, "label": label} for points, label in enumerate(LEVELS)][::-1]
    rubric = [
        Criterion(key="Argument", title="Argument", low=0, high=3, weight=2, levels=levels),
        Criterion(key="Evidence", title="Evidence", low=0, high=7, description="Are the claims backed by sources?"),
        Criterion(key="Style", title="Style", low=0, high=7, description="Is it clear, and well put together?"),
    ]
    dates = {name: day + timedelta(days_on) for name, day in plans.default_dates(demo.course).items() if day}
    return plans.create_peer_review(
        demo.course,
        title,
        rubric,
        by=demo.by,
        like=None,
        into=None,
        instructions=INSTRUCTIONS,
        reviews_each=3,
        **dates,
        **rules,
    )


def _hand_in(demo: Demo, plan: Plan, students: list[Rater], chance: random.Random) -> dict[str, float]:
    """In bulk, to keep the demo quick to start. Returns each submission's true share of the points."""
    quality = {f"work-{student.external_id}": chance.betavariate(5, 2.5) for student in students}
    keys = resolve_submissions(plan.assignment, quality)
    handed_in_at = min(timezone.now(), plan.submit_by) - timedelta(hours=5)
    works = [
        Submission(pk=keys[name], text=simulate_essay(share, chance), created_at=handed_in_at)
        for name, share in quality.items()
    ]
    Submission.objects.bulk_update(works, ["text", "created_at"])
    HandIn.objects.bulk_create(HandIn(submission=work, changed_at=handed_in_at) for work in works)
    add_authors(plan.assignment, [(work.pk, each.pk) for work, each in zip(works, students, strict=True)], by=demo.by)
    return quality


def _review(demo: Demo, plan: Plan, raters: list[Rater], quality: dict[str, float], chance: random.Random) -> None:
    rows, rubric = [], list(plan.assignment.criteria.all())
    allocated = peer_reviews(plan.assignment).filter(rater__in=raters)
    for work, rater in allocated.values_list("submission__external_id", "rater__external_id"):
        share = min(max(chance.gauss(quality[work], 0.12), 0), 1)
        comment = simulate_comment(share, chance)
        rows += [(work, rater, line.key, round(share * line.high), comment) for line in rubric]
    table = pl.DataFrame(rows, ["submission", "rater", "criterion", "score", "comment"], orient="row")
    add_ratings(plan.assignment, table, by=demo.by, comments_for_authors=True)
    HandIn.objects.filter(submission__assignment=plan.assignment).update(locked=True)


def add(demo: Demo) -> None:
    chance = random.Random(0)
    reviewed = _plan(demo, "Essay 3: A letter to the editor", -11, self_assessment=True)
    scores = dict(zip(reviewed.assignment.criteria.all(), (2.0, 4.0, 5.0), strict=True))
    reasons = Verdict(scores, {None: "The position is clear, but two of its three claims have no source."})
    save_sample(reviewed.assignment, Content(simulate_essay(0.65, chance)), reasons, by=demo.by, rater=demo.instructor)
    quality = _hand_in(demo, reviewed, demo.students[:-4], chance)
    allocate_reviews(reviewed.assignment_id)
    attach_essay(peer_reviews(reviewed.assignment).filter(rater=demo.students[0]).earliest("pk").submission)
    _review(demo, reviewed, demo.students[1:80], quality, chance)

    collecting = _plan(demo, "Essay 4: A proposal", 0)
    _hand_in(demo, collecting, demo.students[1:35], chance)
    _plan(demo, "Essay 5: A reply to a critic", 14, opens_at=collecting.review_by)
