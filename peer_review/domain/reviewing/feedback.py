"""What reviewers said, apart from any grade: for its authors, and for those who review their revision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from peer_review.domain.grading.explanation import (
    handle_of,
    own_scores_on,
    reviewer_numbers,
    staff_comments_on,
    visible_comments,
)
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.revisions import earlier_versions
from peer_review.domain.reviewing.steps import released_to
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.models import Comment, Criterion, Rater, Rating, Review, Submission
from peer_review.models.reviewing import Plan


@dataclass(frozen=True)
class ReviewAsRead:
    """`by_reader` says that whoever reads it also wrote it."""

    review_id: int
    handle: str
    number: int
    scores: list[tuple[Criterion, float]]
    comments: list[Comment]
    by_reader: bool


@dataclass(frozen=True)
class Feedback:
    work: Submission
    reviews: list[ReviewAsRead]
    # For its authors alone, since staff may name them. Where there is a grade, these wait for it.
    staff_comments: Sequence[Comment] = ()
    own_scores: Sequence[tuple[Criterion, float]] = ()


def _reviews_of(work: Submission, reader: Rater | None, *, with_scores: bool) -> list[ReviewAsRead]:
    finished = work.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    comments, scores = defaultdict(list), defaultdict(list)
    shown = visible_comments().filter(review__in=finished).select_related("criterion")
    for comment in shown.order_by("criterion__position", "pk"):
        comments[comment.review_id].append(comment)
    ratings = Rating.objects.filter(review__in=finished) if with_scores else Rating.objects.none()
    for rating in ratings.select_related("criterion").order_by("criterion__position"):
        scores[rating.review_id].append((rating.criterion, rating.score))
    writers = dict(finished.values_list("pk", "rater"))
    return [
        ReviewAsRead(
            key, handle_of(key), number, scores[key], comments[key], bool(reader and writers[key] == reader.pk)
        )
        for key, number in reviewer_numbers(work).items()
        if key in writers
    ]


def feedback_for(plan: Plan, student: Rater) -> Feedback | None:
    """None until the author may read it. Where a grade is to come, scores wait, since they would give it away."""
    agenda = agenda_for(plan, student)
    if agenda.work is None or not agenda.feedback_is_open:
        return None
    ungraded = plan.assignment.feedback_only
    reviews = _reviews_of(agenda.work, student, with_scores=ungraded)
    if not ungraded:
        return Feedback(agenda.work, reviews)
    return Feedback(agenda.work, reviews, staff_comments_on(agenda.work), own_scores_on(agenda.work, student))


def _may_read(author: Rater, work: Submission) -> bool:
    plan = plan_of(work.assignment)
    return work.assignment_id in released_to(author) or (plan is not None and agenda_for(plan, author).feedback_is_open)


def earlier_feedback(plan: Plan, work: Submission | Rater, reader: Rater | None) -> list[Feedback]:
    """The earlier versions of this work or this student's, with peers' comments once an author may read them."""
    authors = [work] if isinstance(work, Rater) else list(work.authors.all())
    found = []
    for version in earlier_versions(plan, authors):
        known = any(_may_read(author, version) for author in version.authors.all() if author in authors)
        reviews = _reviews_of(version, reader, with_scores=False) if known else []
        found.append(Feedback(version, reviews))
    return found
