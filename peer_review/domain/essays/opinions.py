"""Switching the essay scorer on and off, and what it has to say."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet, Subquery
from django.db.models.functions import Abs
from django.utils import timezone

from peer_review.db.locks import lock_assignment
from peer_review.domain import audit, jobs
from peer_review.domain.essays.learning import form_opinion
from peer_review.models import Actor, Assignment
from peer_review.models.essays import EssayPrediction, SecondOpinion

# Each spot check regrades the class. The scorer waits, and learns once from a whole sitting of them.
REFRESH_DELAY = timedelta(minutes=10)


def opinion_on(assignment: Assignment) -> SecondOpinion | None:
    return SecondOpinion.objects.filter(assignment=assignment).first()


@transaction.atomic
def switch_on(assignment: Assignment, *, by: Actor) -> None:
    """Start the scorer, or start it again."""
    lock_assignment(assignment)
    audit.record("start_essay_scorer", assignment, by)
    _start(assignment)


@transaction.atomic
def switch_off(assignment: Assignment, *, by: Actor) -> None:
    lock_assignment(assignment)
    if SecondOpinion.objects.filter(assignment=assignment).delete()[0]:
        audit.record("stop_essay_scorer", assignment, by)


def refresh(assignment: Assignment) -> None:
    """Follow new grades, if the scorer is on."""
    if opinion := opinion_on(assignment):
        if opinion.kappa is None:
            _start(assignment)
        else:
            _enqueue(assignment, REFRESH_DELAY)


def _start(assignment: Assignment) -> None:
    working = {"state": SecondOpinion.State.WORKING, "percent_done": 0}
    SecondOpinion.objects.update_or_create(assignment=assignment, defaults=working)
    _enqueue(assignment, timedelta())


def _enqueue(assignment: Assignment, delay: timedelta) -> None:
    due = timezone.now() + delay
    jobs.enqueue(
        form_opinion, assignment.course_id, priority=jobs.BACKGROUND, run_after=due, assignment_id=assignment.pk
    )


def trusted_predictions(assignment: Assignment) -> QuerySet[EssayPrediction]:
    """Empty unless the scorer has shown that it is useful here."""
    useful = SecondOpinion.objects.filter(assignment=assignment, state=SecondOpinion.State.USEFUL)
    # One key, and not a join, lets the database read its index in order.
    return EssayPrediction.objects.filter(opinion=Subquery(useful.values("pk")[:1]))


def disagreements(assignment: Assignment) -> QuerySet[EssayPrediction]:
    """For the spot-check queue, the largest first: work far from its prediction that staff have not yet graded."""
    return (
        trusted_predictions(assignment)
        .filter(disagrees=True, submission__grade__result__checked=False, submission__grade__override__isnull=True)
        .order_by(Abs("gap").desc(), "pk")
    )
