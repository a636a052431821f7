"""What staff grades changed, and whether one looks like a slip."""

from dataclasses import dataclass

from django.db.models import Q

from peer_review.domain.assignments.gaps import staff_criteria
from peer_review.domain.people.names import mark_namesakes
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.models import Assignment, Criterion, GradingRun, Result, Review, Submission

NOTABLE_SHIFT = 0.005  # of the scale
# A staff grade is queried when it is this share of the scale from every peer's score, or from their average.
FAR_FROM_EACH, FAR_FROM_AVERAGE = 1 / 3, 1 / 2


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
    penalised: bool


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
    mark_namesakes(review.assignment.course, work.values(), "authors")
    largest = [(work[key], move) for key, move in moves["largest"] if key in work]
    return Effect(result, moves["count"], moves["average"], largest)


def class_moves(assignment: Assignment) -> ClassMoves:
    finished = assignment.runs.filter(state=GradingRun.State.DONE).order_by("-number")
    names = [f"summary__{name}" for name in ("average_move", "class_shift", "converged", "penalised")]
    average, by_staff, converged, penalised = finished.values_list(*names).first() or [None] * len(names)
    notable = NOTABLE_SHIFT * (assignment.high - assignment.low)
    if not by_staff or abs(by_staff) < notable:
        by_staff = None
    # Where staff grades account for the whole move, it is said once.
    if not average or min(abs(average), abs(average - (by_staff or 0))) < notable:
        average = None
    return ClassMoves(average, by_staff, unsettled=converged is not None and not converged, penalised=bool(penalised))


def is_far_off(review: Review) -> bool:
    """As after typing 8 for 80. It needs no run, so it can be asked at once, and while reviews are open."""
    given = Verdict.of(review).scores
    lines = {line.pk: line for line in given.keys() - staff_criteria(review.assignment)}
    peers = review.submission.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED)
    scored: dict[int, list[tuple[Criterion, float]]] = {}
    for key, line, score in peers.filter(ratings__criterion__in=lines).values_list(
        "pk", "ratings__criterion", "ratings__score"
    ):
        scored.setdefault(key, []).append((lines[line], score))
    gaps = [
        sum(line.weight * (given[line] - score) for line, score in scores)
        / sum(line.weight * (line.high - line.low) for line, _score in scores)
        for scores in scored.values()
    ]
    return bool(gaps) and (min(map(abs, gaps)) >= FAR_FROM_EACH or abs(sum(gaps)) / len(gaps) >= FAR_FROM_AVERAGE)
