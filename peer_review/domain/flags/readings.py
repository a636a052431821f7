"""The work of one chunk of comments: screening them for insults, and storing what the library reads in them."""

import json

import polars as pl
from django.db import transaction
from django.db.models import QuerySet
from threadpoolctl import threadpool_limits

from consensus_grading.comments import Analyser
from consensus_grading.comments.flags import IMPORTANCE
from consensus_grading.comments.reasons import Reason
from peer_review.conf import options
from peer_review.db.bulk import read_frame, write_frame
from peer_review.db.locks import lock_assignment
from peer_review.domain.flags.queue import add_flags, lexicon_folder, reopen
from peer_review.models import Assignment, Comment, Course, Review
from peer_review.models.flags import Flag, Reading


def analyser_for(course: Course) -> Analyser:
    return Analyser(course.language, lexicon_folder(), options().EMBEDDINGS or None)


def screen_comments(assignment: Assignment, comments: QuerySet[Comment], analyser: Analyser) -> None:
    """Let new comments through, except those that may insult: they are held, with a flag that staff can act on."""
    pending = comments.filter(visibility=Comment.Visibility.PENDING)
    rows = list(pending.values_list("pk", "text", "review__kind"))
    if not rows:
        return
    held = [key for key, text, kind in rows if kind != Review.Kind.SPOT_CHECK and analyser.insults(text)]
    with transaction.atomic():
        lock_assignment(assignment)
        # A comment that was reworded meanwhile has not been screened.
        unchanged = set(rows).intersection(pending.values_list("pk", "text", "review__kind"))
        screened = Comment.objects.filter(pk__in=[key for key, _text, _kind in unchanged])
        insulting = screened.filter(pk__in=held)
        facts = [{"reason": Reason.INSULTING.value}]
        common = {"reason": Reason.INSULTING.value, "priority": IMPORTANCE[Reason.INSULTING]}
        known = Flag.objects.filter(comment__in=insulting)
        known.update(evidence=facts, **common)
        reopen(known.filter(state=Flag.State.DISMISSED))
        new = read_frame(insulting.filter(flag=None), comment_id=("pk", pl.Int64), review_id=("review_id", pl.Int64))
        add_flags(assignment, new.with_columns(evidence=pl.lit(json.dumps(facts))), **common)
        insulting.update(visibility=Comment.Visibility.HELD)
        screened.exclude(pk__in=held).update(visibility=Comment.Visibility.SHOWN)


def read_comments(assignment: Assignment, comments: QuerySet[Comment], analyser: Analyser) -> None:
    """Reads only the comments whose stored reading no longer holds."""
    rows = comments.exclude(review__kind=Review.Kind.SPOT_CHECK).values_list("pk", "text", "reading__key")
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
