"""The peer review with deadlines: a class hands in, and is then given its reviews all at once."""

from peer_review.domain.reviewing.allocation import allocate_by_deadlines
from peer_review.domain.reviewing.steps import Agenda
from peer_review.domain.reviewing.workflows import Workflow
from peer_review.domain.reviewing.writing import reviews_by
from peer_review.models import Rater, Review


class Dated(Workflow):
    def agenda(self, student: Rater) -> Agenda:
        return Agenda(self.plan, student)

    def next_review(self, student: Rater) -> Review | None:
        unopened = reviews_by(self.plan, student).filter(kind=Review.Kind.PEER, state=Review.State.ASSIGNED)
        unopened = unopened.order_by("pk").select_for_update(of=["self"])
        return unopened.filter(optional=None).first() or unopened.first()

    def allocate(self) -> None:
        allocate_by_deadlines(self.plan)
