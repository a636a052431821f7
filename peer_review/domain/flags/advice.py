"""Help for a reviewer before they hand a review in. It is quick or it is left out, and it never stops a hand-in."""

import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from consensus_grading.comments.advice import Advice, advise
from consensus_grading.errors import GradingError
from peer_review.domain.flags.queue import reader_for
from peer_review.domain.flags.screening import screener_for
from peer_review.domain.reviewing.verdicts import Topic, Verdict
from peer_review.models import Comment, Course, Review

logger = logging.getLogger(__name__)

PATIENCE = 0.22  # seconds for the whole check
MAX_EARLIER = 20

# The model runs off the request's thread, so that loading it or a crowd of writers costs no one more than PATIENCE.
_screening = ThreadPoolExecutor(2, "comment-check")


@dataclass(frozen=True)
class Check:
    advice: list[list[Advice]]  # for each comment
    complete: bool  # False if the comments could not be screened in time


def prepare(course: Course) -> None:
    """Load the model while the reviewer writes."""
    _screening.submit(_hurtful, course, [], 0)


def _hurtful(course: Course, texts: Sequence[str], deadline: float) -> list[bool]:
    screener = screener_for(course, download=False)
    return [bool(screener.insults(text)) for text in texts if time.monotonic() < deadline]


def check_comments(course: Course, comments: Sequence[tuple[str, float | None]], earlier: Sequence[str]) -> Check:
    """Each comment comes with its score as a share of the scale, if it has one."""
    deadline = time.monotonic() + PATIENCE
    screening = _screening.submit(_hurtful, course, [text for text, _share in comments], deadline)
    advice: list[list[Advice]] = [[] for _comment in comments]
    hurtful: list[bool] = []
    try:
        advice = advise(reader_for(course), comments, earlier)
        hurtful = screening.result(max(deadline - time.monotonic(), 0))
    except (TimeoutError, GradingError):
        # Staff are told of a missing model or a broken list when the comments are screened.
        screening.cancel()
    except Exception:
        logger.exception("A comment could not be checked in course %s", course.pk)
    for number, hurts in enumerate(hurtful):
        if hurts:
            advice[number] = [Advice.HURTFUL]
    return Check(advice, len(hurtful) == len(comments))


def advice_on(review: Review, verdict: Verdict) -> Mapping[Topic, list[Advice]]:
    """For each comment that could be better. Only a peer review is written for someone else."""
    if review.kind != Review.Kind.PEER or not (verdict.comments or verdict.passages):
        return {}
    assignment = review.assignment
    shares = {about: (score - about.low) / (about.high - about.low) for about, score in verdict.scores.items()}
    spans = {line: line.weight * (line.high - line.low) for line in shares}
    whole = sum(shares[line] * span for line, span in spans.items()) / (sum(spans.values()) or 1)
    written = (
        Comment.objects.filter(
            review__assignment=assignment, review__rater=review.rater_id, review__kind=Review.Kind.PEER
        )
        .filter(place__isnull=True)
        .exclude(review=review)
    )
    earlier = list(written.order_by("-pk").values_list("text", flat=True)[:MAX_EARLIER])
    comments = [(text, shares.get(about) if about else whole) for about, text in verdict.comments.items()]
    check = check_comments(assignment.course, [*comments, *((each.text, None) for each in verdict.passages)], earlier)
    found: dict[Topic, list[Advice]] = dict(zip(verdict.comments, check.advice, strict=False))
    # A remark on a passage may well be short or repeated.
    if [Advice.HURTFUL] in check.advice[len(comments) :]:
        found["passages"] = [Advice.HURTFUL]
    return {about: advice for about, advice in found.items() if advice}
