"""Screening for abuse, which is all that a comment waits for. It runs ahead of the analysis, and apart from it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from consensus_grading.comments.abuse import trained_classifier
from consensus_grading.comments.encoder import ModelUnavailable, load_encoder
from consensus_grading.comments.reasons import IMPORTANCE, Reason
from consensus_grading.comments.screening import Screener
from consensus_grading.comments.text import Span
from consensus_grading.errors import GradingError
from peer_review.conf import options
from peer_review.db.locks import lock_assignment
from peer_review.domain import jobs
from peer_review.domain.flags.queue import add_flags, finished_comments, in_chunks, reader_for
from peer_review.models import Assignment, Comment, Course, Review
from peer_review.models.flags import Analysis, Flag


def _model_folder() -> Path | None:
    return Path(options().ABUSE_MODEL) if options().ABUSE_MODEL else None


def screener_for(course: Course, *, download: bool = True) -> Screener:
    return Screener(reader_for(course), _model_folder(), download=download)


def load_model() -> None:
    """For a web process as it starts, since loading takes longer than a comment check waits. It never downloads."""
    with suppress(ModelUnavailable):  # Staff are told when comments are screened.
        trained_classifier(load_encoder(_model_folder(), download=False))


def _record_failure(assignment_id: int, cause: str) -> None:
    """Its comments wait. The next run, or "Analyse again", starts over."""
    for assignment in Assignment.objects.filter(pk=assignment_id):
        with transaction.atomic():
            lock_assignment(assignment)
            Analysis.objects.filter(assignment=assignment).update(screening_error=cause, screened_with="")


def _give_up(assignment_id: int, **chunk: Any) -> None:
    _record_failure(assignment_id, _("The worker stopped several times during this run. It may be short of memory."))


def _prepare(assignment_id: int) -> tuple[Assignment, Screener] | None:
    assignment = Assignment.objects.filter(pk=assignment_id).select_related("course").first()
    try:
        return (assignment, screener_for(assignment.course)) if assignment else None
    except GradingError as error:
        _record_failure(assignment_id, str(error))
        return None


@jobs.on_giving_up(_give_up)
def divide_screening(assignment_id: int) -> None:
    """New comments are screened. After a change of the lists or of the classifier, all are."""
    comments = finished_comments().filter(review__assignment=assignment_id)
    if not comments.exists() or not (prepared := _prepare(assignment_id)):
        return
    assignment, screener = prepared
    analysis = Analysis.objects.filter(assignment=assignment)
    again = not analysis.filter(screened_with=screener.key).exists()
    chunks = in_chunks(comments if again else comments.filter(visibility=Comment.Visibility.PENDING))
    with transaction.atomic():
        lock_assignment(assignment)
        analysis.update(screened_with=screener.key, screening_error="")
        for keys in chunks:
            # Ahead of this assignment's analysis, but not of a small class's.
            priority = jobs.NORMAL + min(len(chunks), jobs.NORMAL) // 2
            jobs.enqueue(screen, assignment.course_id, priority=priority, assignment_id=assignment_id, keys=keys)


@jobs.on_giving_up(_give_up)
def screen(assignment_id: int, keys: list[int]) -> None:
    """Let the comments through, except those that may insult: they are held, with a flag that staff can act on."""
    if not (prepared := _prepare(assignment_id)):
        return
    assignment, screener = prepared
    comments = Comment.objects.filter(pk__in=keys)
    rows = list(comments.exclude(review__kind=Review.Kind.SPOT_CHECK).values_list("pk", "text"))
    insults = {key: spans for key, text in rows if (spans := screener.insults(text))}
    with transaction.atomic():
        lock_assignment(assignment)
        _hold(assignment, comments.filter(pk__in=insults), insults)
        waiting = comments.filter(visibility__in=(Comment.Visibility.PENDING, Comment.Visibility.HELD))
        cleared = waiting.exclude(pk__in=insults)
        Flag.objects.filter(comment__in=cleared, reason=Reason.INSULTING).delete()
        cleared.update(visibility=Comment.Visibility.SHOWN)


def _hold(assignment: Assignment, comments: QuerySet[Comment], insults: dict[int, list[Span]]) -> None:
    facts = {key: {"reason": Reason.INSULTING.value, "spans": spans} for key, spans in insults.items()}
    common = {"reason": Reason.INSULTING.value, "priority": IMPORTANCE[Reason.INSULTING]}
    for flag in Flag.objects.filter(comment__in=comments):
        others = [each for each in flag.evidence if each["reason"] != Reason.INSULTING]
        # Dismissing a flag for something else did not clear the comment of an insult.
        dismissed = flag.dismissed and flag.reason == Reason.INSULTING
        evidence = [facts[flag.comment_id or 0], *others]
        Flag.objects.filter(pk=flag.pk).update(evidence=evidence, dismissed=dismissed, **common)
    new = [
        (key, review, json.dumps([facts[key]]))
        for key, review in comments.filter(flag=None).values_list("pk", "review")
    ]
    add_flags(assignment, pl.DataFrame(new, ["comment_id", "review_id", "evidence"], orient="row"), **common)
    undecided = comments.filter(flag__dismissed=False).exclude(visibility=Comment.Visibility.HIDDEN)
    undecided.update(visibility=Comment.Visibility.HELD)
