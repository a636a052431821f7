"""The work of one chunk of comments: storing what the library reads in them."""

import polars as pl
from django.db import transaction
from django.db.models import QuerySet
from threadpoolctl import threadpool_limits

from consensus_grading.comments import Analyser
from peer_review.conf import options
from peer_review.db.bulk import write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain.flags.queue import lexicon_folder
from peer_review.models import Assignment, Comment, Course, Review
from peer_review.models.flags import Reading


def analyser_for(course: Course) -> Analyser:
    return Analyser(course.language, lexicon_folder(), options().EMBEDDINGS or None)


def read_comments(assignment: Assignment, comments: QuerySet[Comment]) -> None:
    """Reads only the comments whose stored reading no longer holds."""
    analyser = analyser_for(assignment.course)
    # A remark on one passage does not explain a score, and may well be short or repeated. It is only screened.
    explaining = comments.filter(place__isnull=True).exclude(review__kind=Review.Kind.SPOT_CHECK)
    rows = explaining.values_list("pk", "text", "reading__key")
    stale = [(comment, text, key) for comment, text, stored in rows if (key := analyser.key(text)) != stored]
    if not stale:
        return
    comment_ids, texts, keys = zip(*stale, strict=True)
    # Workers share the cores between them. More threads in each would only make them wait for one another.
    with threadpool_limits(1):
        table = analyser.read(texts).with_columns(comment_id=pl.Series(comment_ids), key=pl.Series(keys))
    with transaction.atomic():
        lock_assignment(assignment)
        remaining = list(comments.values_list("pk", flat=True))
        write_frame(Reading, table.filter(pl.col("comment_id").is_in(remaining)), update_on=["comment_id"])
