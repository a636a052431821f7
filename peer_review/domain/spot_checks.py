"""Spot checks: what staff should grade next, and what each of their grades changed."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils.translation import gettext as _

from peer_review.db.cached_counts import remembered_count
from peer_review.db.locks import lock_assignment
from peer_review.domain.essays.opinions import disagreements
from peer_review.domain.ratings.reviews import spot_check, void_review
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.errors import Refused
from peer_review.models import Assignment, Criterion, Grade, GradingRun, Result, Review, Submission
from peer_review.permissions import Access

QUEUE_LENGTH = 10
NOTABLE_SHIFT = 0.005  # of the scale
ENOUGH_CHECKS = (5, 30)  # The suggested number is a tenth of the class, within these.


@dataclass(frozen=True)
class Suggestion:
    """`reason` never hints at how peers scored the work."""

    submission: Submission
    reason: str


@dataclass(frozen=True)
class Effect:
    """The first run that counted a staff grade, against the run before it."""

    result: Result
    moved: int
    average_move: float
    largest: list[tuple[Submission, float]]

    @property
    def peer_grade(self) -> float | None:
        return self.result.grade - self.result.staff_step if self.result.ratings else None


@dataclass(frozen=True)
class ClassMoves:
    """What the newest run did to the class as a whole, in points. A move too small to mention is None."""

    average: float | None  # from the plain average of the peer scores, for any reason
    by_staff: float | None  # of the work that staff did not grade
    unsettled: bool


def staff_grades(assignment: Assignment) -> QuerySet[Review]:
    return assignment.reviews.filter(
        kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED, submission__is_sample=False
    )


def with_totals(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.annotate(total=Sum(F("ratings__score") * F("ratings__criterion__weight")))


def is_check(review: Review) -> bool:
    """False for marks on only the criteria that are staff's."""
    return review.ratings.filter(criterion__by_staff=False).exists()


def suggested_count(assignment: Assignment) -> int:
    graded, (fewest, most) = remembered_count(assignment, assignment.grades.all()), ENOUGH_CHECKS
    return min(graded, max(fewest, min(graded // 10, most)))


def queue(assignment: Assignment, length: int = QUEUE_LENGTH) -> list[Suggestion]:
    """Work that has no grade to release comes first. A check that awaits its run has already left the queue."""
    graded = staff_grades(assignment).filter(submission=OuterRef("submission"))
    # Marks on staff's own criteria are no check, and may still be incomplete.
    done = graded.filter(ratings__criterion__by_staff=False)
    waiting = Grade.objects.filter(~Exists(done), assignment=assignment, override=None)
    unmarked = Grade.objects.filter(assignment=assignment, value=None, ratings__gt=0)
    last_run = assignment.runs.filter(state=GradingRun.State.DONE).order_by("-number").values("finished_at")[:1]
    unmarked = unmarked.exclude(Exists(graded.filter(submitted_at__gt=Subquery(last_run))))
    ranked = waiting.filter(check_priority__isnull=False).order_by("-check_priority", "-pk")
    found: dict[int, str] = {}
    for rows, reason in (
        (unmarked.order_by("pk"), _("A criterion has no score")),
        (waiting.filter(held=True).exclude(value=None, ratings__gt=0).order_by("pk"), _("Too few peer reviews")),
        (disagreements(assignment).filter(~Exists(done)), _("The essay scorer disagrees with the peers")),
        (ranked, ""),
    ):
        for key in rows.values_list("submission", flat=True)[:length]:
            found.setdefault(key, reason)
    keys = list(found)[:length]
    work = Submission.objects.defer("text").in_bulk(keys)
    return [Suggestion(work[key], found[key]) for key in keys]


def may_change(access: Access, review: Review) -> bool:
    return access.is_instructor or review.rater_id == access.member.pk


@transaction.atomic
def save_check(
    submission: Submission, scores: Mapping[Criterion, float], access: Access, *, replaces: int | None
) -> Review:
    """`replaces` is the staff grade that the grader knew of, so that two colleagues never overwrite each other."""
    lock_assignment(submission.assignment)
    earlier = staff_grades(submission.assignment).filter(submission=submission).first()
    if earlier and earlier.pk != replaces and earlier.rater != access.rater:
        raise Refused(_("A colleague has graded this work in the meantime. Their grade was kept."))
    if earlier:
        _require_own(access, earlier)
    return spot_check(submission, scores, by=access.actor, rater=access.rater)


def withdraw_check(review: Review, access: Access) -> None:
    _require_own(access, review)
    void_review(review, by=access.actor)


def _require_own(access: Access, review: Review) -> None:
    if not may_change(access, review):
        raise Refused(_("Only an instructor can change a colleague's staff grade."))


def effect_of(review: Review) -> Effect | None:
    """None until a run has counted the review."""
    counted = Q(checked=True, run__finished_at__gte=review.submitted_at)
    total = Verdict.of(review).total
    half_step = 0.5 * 10**-review.assignment.decimals
    # A run that was under way at the time may have finished with the staff grade before this one.
    counted &= Q(grade__range=(total - 1.01 * half_step, total + 1.01 * half_step))
    result = review.submission.results.filter(counted).select_related("run").order_by("run__number").first()
    if result is None:
        return None
    moves = result.run.summary["moves"]
    work = Submission.objects.defer("text").in_bulk([key for key, _move in moves["largest"]])
    largest = [(work[key], move) for key, move in moves["largest"] if key in work]
    return Effect(result, moves["count"], moves["average"], largest)


def class_moves(assignment: Assignment) -> ClassMoves:
    finished = assignment.runs.filter(state=GradingRun.State.DONE).order_by("-number")
    facts = finished.values_list("summary__average_move", "summary__class_shift", "summary__converged").first()
    average, by_staff, converged = facts or (None, None, None)
    notable = NOTABLE_SHIFT * (assignment.high - assignment.low)
    if not by_staff or abs(by_staff) < notable:
        by_staff = None
    # Where staff grades account for the whole move, it is said once.
    if not average or min(abs(average), abs(average - (by_staff or 0))) < notable:
        average = None
    return ClassMoves(average, by_staff, unsettled=converged is not None and not converged)
