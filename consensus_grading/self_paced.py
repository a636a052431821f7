"""Which work a self-paced learner reviews next, and when work has waited enough. Times are in seconds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

HOUR = 3600.0
DAY = 24 * HOUR
# Opened work is kept for its reviewer this long, and then offered to others too.
LEASE = 8 * HOUR
# How long a grade waits for the review that settles a disagreement, and for any others above the fewest allowed.
TIE_BREAK_WAIT = 6 * HOUR
PATIENCE = 2 * DAY
# Scores disagree when they are more than this share of the scale apart.
DISAGREEMENT = 0.3
# Each review puts work back by this much, so that the least reviewed goes first and the oldest is never starved.
SETBACK = HOUR
# How many pieces of work from the head of the queue are compared.
SHORTLIST = 8
# Longer than any span of time, so that one number sorts by need and then by age.
NEED_STEP = 1e11


class Need(IntEnum):
    """Learners who have done their reviews go first, since only they are waiting for a grade."""

    WAITING = 0
    TIE_BREAK = 1
    NOT_WAITING_YET = 2
    NONE = 3


@dataclass(frozen=True)
class Rules:
    reviews_each: int
    min_reviews: int
    longest_wait: float | None


@dataclass(frozen=True)
class Work:
    """`scores` are shares of the scale. `finished_at` is when the author had done their own reviews."""

    handed_in_at: float
    scores: Sequence[float]
    leases: int
    finished_at: float | None


def reviews_wanted(work: Work, rules: Rules) -> int:
    disagree = len(work.scores) >= rules.reviews_each and max(work.scores) - min(work.scores) > DISAGREEMENT + 1e-9
    return rules.reviews_each + disagree


def ready_at(work: Work, rules: Rules) -> float | None:
    """When the work can be graded on the reviews that it has. None if no wait would make them enough."""
    count = len(work.scores)
    if work.finished_at is None or not count:
        return None
    waits = (
        (count >= reviews_wanted(work, rules), 0.0),
        (count >= rules.reviews_each, TIE_BREAK_WAIT),
        (count >= rules.min_reviews, PATIENCE),
        (True, rules.longest_wait),
    )
    return min((work.finished_at + wait for enough, wait in waits if enough and wait is not None), default=None)


def priority(work: Work, rules: Rules, *, is_ready: bool) -> float:
    """The lowest goes first. Work that needs nothing is still offered last, so a late learner has some to review."""
    taken = len(work.scores) + work.leases
    if is_ready or taken >= reviews_wanted(work, rules):
        need = Need.NONE
    elif work.finished_at is None:
        need = Need.NOT_WAITING_YET
    else:
        need = Need.WAITING if taken < rules.reviews_each else Need.TIE_BREAK
    return need * NEED_STEP + work.handed_in_at + taken * SETBACK


def need_of(priority: float) -> Need:
    return Need(int(priority // NEED_STEP))


def choose(shortlist: Sequence[tuple[float, Collection[int]]], partners: set[int]) -> int:
    """The place of the work to give. `shortlist` holds each one's priority and reviewers, in order of priority.

    `partners` have reviewed some work along with this rater. Strictly by age, the same few raters would meet on every
    piece of work, and their bias could not be told from the work's quality. New partners link them to the rest.
    """
    keys = [(need_of(rank), len(partners.intersection(reviewers))) for rank, reviewers in shortlist]
    return keys.index(min(keys))
