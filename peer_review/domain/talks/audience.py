"""Who may rate which talk. The rating itself is a review like any other."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from peer_review.db.locks import lock_assignment
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.reviewing.steps import Agenda, Step
from peer_review.domain.reviewing.workflows import Workflow
from peer_review.domain.reviewing.writing import reviews_by
from peer_review.domain.talks.programme import talks_of
from peer_review.errors import Refused
from peer_review.models import Authorship, Rater, Review, Submission
from peer_review.models.reviewing import KeptApart, Plan
from peer_review.models.talks import Talk


def _for_audience(plan: Plan, student: Rater) -> QuerySet[Talk]:
    """The talks that are this student's to rate: never their own, nor that of someone they are kept apart from."""
    speakers = Authorship.objects.filter(submission__assignment=plan.assignment_id)
    barred = (
        Q(rater=student)
        | Q(rater__in=KeptApart.objects.filter(first=student).values("second"))
        | Q(rater__in=KeptApart.objects.filter(second=student).values("first"))
    )
    talks = talks_of(plan.assignment).exclude(submission__in=speakers.filter(barred).values("submission"))
    if plan.within_sections:
        return talks.filter(submission__in=speakers.filter(rater__section=student.section).values("submission"))
    return talks


@transaction.atomic
def begin_rating(plan: Plan, student: Rater, talk: Submission) -> Review:
    """The student's one review of this talk. Asking again gives the same one, finished or not."""
    lock_assignment(plan.assignment)
    if earlier := reviews_by(plan, student).filter(submission=talk).exclude(state=Review.State.VOID).first():
        return earlier
    state = _for_audience(plan, student).filter(submission=talk).values_list("state", flat=True).first()
    if state is None:
        raise Refused(_("This talk is not one for you to rate."))
    if state != Talk.State.OPEN or plan.phase != "reviewing":
        raise Refused(_("This talk is not open for rating."))
    return Review.objects.create(assignment=plan.assignment, submission=talk, rater=student, state=Review.State.DRAFT)


@dataclass(frozen=True)
class AudienceAgenda(Agenda):
    @cached_property
    def to_rate(self) -> list[Talk]:
        """The open talks that they have not rated, and then any closed one that they began."""
        if self.plan.phase != "reviewing":
            return []
        talks = _for_audience(self.plan, self.student).exclude(submission__in=self._talks_in(*FINISHED))
        offered = talks.filter(Q(state=Talk.State.OPEN) | Q(submission__in=self._talks_in(Review.State.DRAFT)))
        return sorted(offered, key=lambda talk: talk.state != Talk.State.OPEN)

    @cached_property
    def rated(self) -> list[tuple[Talk, Review]]:
        reviews = {review.submission_id: review for review in self.peer_reviews}
        talks = talks_of(self.plan.assignment).filter(submission__in=self._talks_in(*FINISHED))
        return [(talk, reviews[talk.submission_id]) for talk in talks]

    def _talks_in(self, *states: str) -> list[int]:
        return [review.submission_id for review in self.peer_reviews if review.state in states]

    @cached_property
    def step(self) -> Step:
        phase = self.plan.phase
        if phase == "upcoming" or phase == "closed":
            return phase
        return "review" if self.to_rate else "nothing_to_review"

    @property
    def due(self) -> datetime | None:
        return None


class Talks(Workflow):
    takes_work = False
    allots_reviews = False

    def agenda(self, student: Rater) -> AudienceAgenda:
        return AudienceAgenda(self.plan, student)

    def next_review(self, student: Rater) -> Review | None:
        talk = next(iter(self.agenda(student).to_rate), None)
        return begin_rating(self.plan, student, talk.submission) if talk else None
