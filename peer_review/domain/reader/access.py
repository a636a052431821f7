"""Whose files a student may open."""

from peer_review.domain.reviewing.revisions import is_earlier_version_for
from peer_review.models import Rater, Review, Submission


def is_author(student: Rater, work: Submission) -> bool:
    return work.authorships.filter(rater=student).exists()


def may_open(student: Rater, work: Submission) -> bool:
    opened = work.reviews.filter(rater=student).exclude(state__in=[Review.State.ASSIGNED, Review.State.VOID])
    return opened.exists() or is_author(student, work) or is_earlier_version_for(student, work)
