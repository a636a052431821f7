"""Each kind of peer review is a small policy: who may review what, and when. All else is shared."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar

from django.utils.module_loading import import_string

from peer_review.models import Rater, Review, Submission
from peer_review.models.reviewing import Plan

if TYPE_CHECKING:
    from peer_review.domain.reviewing.steps import Agenda

# By `Plan.kind`. They are imported on first use, since each builds on the actions that call it.
WORKFLOWS = {
    "dated": "peer_review.domain.reviewing.dated.Dated",
    "self_paced": "peer_review.domain.self_paced.workflow.SelfPaced",
    "talks": "peer_review.domain.talks.audience.Talks",
}


@dataclass(frozen=True)
class Workflow(ABC):
    """`next_review` and the two that follow a change are called under the assignment's lock."""

    plan: Plan
    takes_work: ClassVar[bool] = True
    # Otherwise students choose what they review, and the instructor says how many reviews are expected.
    allots_reviews: ClassVar[bool] = True
    # An assignment of this kind starts with these, where it has no value of its own.
    settings: ClassVar[Mapping[str, object]] = MappingProxyType({})

    @abstractmethod
    def agenda(self, student: Rater) -> "Agenda":
        """Where the student stands, and what they are to do next."""

    @abstractmethod
    def next_review(self, student: Rater) -> Review | None:
        """A peer review for a student who has none begun. The caller opens it."""

    def may_try_again(self, student: Rater, work: Submission) -> bool:
        """Whether what they hand in next is a new attempt after this one."""
        return False

    def allocate(self) -> None:  # noqa: B027
        """Runs in a worker after the plan, the people, the teams or a review's standing have changed."""

    def reallocate_for(self, person: Rater) -> bool:
        """After a change to one person. True if that is seen to, so that there is no need to `allocate`."""
        return False

    def handed_in(self, work: Submission) -> None:  # noqa: B027
        """After work has been handed in or changed."""

    def review_changed(self, review: Review) -> None:  # noqa: B027
        """After a student has opened a peer review, or handed in a review of any kind."""


def workflow_of(plan: Plan) -> Workflow:
    workflow: Workflow = import_string(WORKFLOWS[plan.kind])(plan)
    return workflow


def asks_for_work(plan: Plan | None) -> bool:
    return plan is None or workflow_of(plan).takes_work


def allots_reviews(plan: Plan | None) -> bool:
    return plan is not None and workflow_of(plan).allots_reviews


def agenda_for(plan: Plan, student: Rater) -> "Agenda":
    return workflow_of(plan).agenda(student)
