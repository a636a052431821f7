"""The self-paced kind of peer review."""

from datetime import timedelta
from types import MappingProxyType

from django.utils import timezone

from consensus_grading.self_paced import LEASE
from peer_review.db.locks import lock_assignment
from peer_review.domain.reviewing.work import work_of
from peer_review.domain.reviewing.workflows import Workflow
from peer_review.domain.self_paced import attempts
from peer_review.domain.self_paced.announcements import request_announcement
from peer_review.domain.self_paced.choosing import choose_work
from peer_review.domain.self_paced.queue import recount
from peer_review.domain.self_paced.steps import SelfPacedAgenda
from peer_review.domain.self_paced.upkeep import request_recount
from peer_review.models import Rater, Review, Submission
from peer_review.models.reviewing import OptionalReview
from peer_review.models.self_paced import QueuedWork, Standing


class SelfPaced(Workflow):
    settings = MappingProxyType({"rolling_minutes": 5, "auto_release": True, "longest_wait_days": 7})

    def agenda(self, student: Rater) -> SelfPacedAgenda:
        return SelfPacedAgenda(self.plan, student)

    def may_try_again(self, student: Rater, work: Submission) -> bool:
        return attempts.may_try_again(self.plan, student, work)

    def next_review(self, student: Rater) -> Review | None:
        agenda = self.agenda(student)
        if (
            agenda.queued is None
            or agenda.queued.standing == Standing.ASIDE
            or not (agenda.reviews_left or agenda.may_help)
        ):
            return None
        work = choose_work(self.plan, student, only_waiting=not agenda.reviews_left)
        if work is None:
            return None
        is_favour = not agenda.reviews_left
        # A review outlives its lease, so that a slow reviewer loses nothing. The work only goes to others as well.
        review = Review.objects.create(
            assignment=self.plan.assignment,
            submission_id=work,
            rater=student,
            state=Review.State.ASSIGNED,
            due_at=timezone.now() + timedelta(seconds=LEASE),
        )
        if is_favour:
            OptionalReview.objects.create(review=review)
        return review

    def handed_in(self, work: Submission) -> None:
        _row, is_new = QueuedWork.objects.get_or_create(submission=work, assignment=self.plan.assignment)
        recount(self.plan, [work.pk])
        if is_new:
            request_announcement(self.plan, work)

    def review_changed(self, review: Review) -> None:
        if review.kind == Review.Kind.PEER and review.rater:
            own = work_of(self.plan.assignment, review.rater) if review.state == Review.State.SUBMITTED else None
            recount(self.plan, [review.submission_id, *([own.pk] if own else [])])

    def reallocate_for(self, person: Rater) -> bool:
        """Learners join and leave all the time, and each touches only their own work."""
        theirs = self.plan.assignment.queue.filter(submission__in=person.submissions.all())
        if theirs.exists():
            # A recount that is under way would write over the mark, from what it read before the change.
            lock_assignment(self.plan.assignment)
            theirs.update(recount_at=timezone.now())
            request_recount(self.plan.assignment, everything=False)
        return True

    def allocate(self) -> None:
        # A job of its own, which takes the assignment's lock without holding the plan's.
        request_recount(self.plan.assignment, everything=True)
