"""What a student is to do next in a peer review, and by when."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from django.utils import timezone

from peer_review.domain.reviewing.allocation import allocation_is_pending
from peer_review.domain.reviewing.deadlines import Deadlines, deadlines_for, review_deadline
from peer_review.domain.reviewing.drafts import Drafts
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.reviewing.samples import samples_of
from peer_review.domain.reviewing.work import hand_in_of, typed_content, why_closed, work_of
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.domain.reviewing.writing import reviews_by
from peer_review.models import Rater, Review, Submission
from peer_review.models.reviewing import Plan

Step = Literal[
    "upcoming",
    "hand_in",
    "hand_in_again",
    "missed",
    "practise",
    "await_reviewing",
    "finish_early",
    "await_allocation",
    "review",
    "assess_self",
    "help_out",
    "nothing_to_review",
    "done",
    "closed",
]
TO_DO = ("hand_in", "hand_in_again", "practise", "finish_early", "review", "assess_self", "help_out")
REVIEWS_DONE = ("assess_self", "help_out", "nothing_to_review", "done")


@dataclass(frozen=True)
class Agenda:
    """One student's standing in one peer review."""

    plan: Plan
    student: Rater

    @cached_property
    def deadlines(self) -> Deadlines:
        return deadlines_for(self.plan, self.student)

    @cached_property
    def latest_work(self) -> Submission | None:
        return work_of(self.plan.assignment, self.student)

    @cached_property
    def work(self) -> Submission | None:
        """None again while a new attempt is open to them."""
        latest = self.latest_work
        return None if latest and workflow_of(self.plan).may_try_again(self.student, latest) else latest

    @cached_property
    def why_closed(self) -> str:
        return why_closed(self.plan, self.student, self.work)

    @cached_property
    def _reviews(self) -> list[Any]:
        own = reviews_by(self.plan, self.student).exclude(state=Review.State.VOID).select_related("optional")
        return list(own.annotate(due=review_deadline(self.plan)).order_by("pk"))

    def _of_kind(self, kind: str) -> list[Any]:
        return [review for review in self._reviews if review.kind == kind]

    @property
    def peer_reviews(self) -> list[Any]:
        """In the order that they are opened in."""
        reviews = self._of_kind(Review.Kind.PEER)
        return sorted(reviews, key=lambda each: (each.state == Review.State.ASSIGNED, hasattr(each, "optional")))

    @property
    def practice(self) -> list[Review]:
        return self._of_kind(Review.Kind.PRACTICE)

    @property
    def self_assessment(self) -> Review | None:
        return next(iter(self._of_kind(Review.Kind.SELF)), None)

    @property
    def has_unsent_work(self) -> bool:
        """A draft is easily taken for work that is handed in."""
        draft, record = Drafts(self.plan.assignment, self.student).newest_first().first(), hand_in_of(self.work)
        if draft is None or self.why_closed or (record and draft.saved_at < record.changed_at):
            return False
        return dict(draft.values) != typed_content(self.work)

    @property
    def withdrawn_with_text(self) -> list[Review]:
        withdrawn = reviews_by(self.plan, self.student).filter(state=Review.State.VOID, unreadable=None)
        return list(withdrawn.filter(drafts__isnull=False).distinct().order_by("pk"))

    @property
    def unfinished(self) -> list[Any]:
        return [review for review in self.peer_reviews if review.state in Review.UNFINISHED]

    @property
    def owed(self) -> list[Any]:
        return [review for review in self.unfinished if not hasattr(review, "optional")]

    @property
    def reviews_left(self) -> int:
        return len(self.owed)

    @property
    def reviews_in_all(self) -> int:
        return len(self.peer_reviews)

    @property
    def awaits_grade(self) -> bool:
        """Whether a grade that they have been shown is not yet that of their latest work."""
        return False

    @cached_property
    def samples_left(self) -> int:
        done = [review.submission_id for review in self.practice if review.state in FINISHED]
        return samples_of(self.plan.assignment).exclude(pk__in=done).count()

    @property
    def can_assess_self(self) -> bool:
        own = self.self_assessment
        reviewing = self.plan.phase in ("reviewing", "catching_up") and hand_in_of(self.work) is not None
        return self.plan.self_assessment and reviewing and not (own and own.state in FINISHED)

    @cached_property
    def step(self) -> Step:
        phase = self.plan.phase
        if phase == "upcoming" or phase == "closed":
            return phase
        if self.work is None:
            return "missed" if self.why_closed else "hand_in"
        if getattr(hand_in_of(self.work), "returned", False):
            return "hand_in_again"
        if phase == "submitting" and not self.owed:
            return "practise" if self.samples_left else "await_reviewing"
        return self._reviewing_step()

    def _reviewing_step(self) -> Step:
        if self.owed:
            return "review"
        if not self.peer_reviews and not self.why_closed:
            return "finish_early"
        if len(self.peer_reviews) < self.plan.reviews_each and allocation_is_pending(self.plan.assignment):
            return "await_allocation"
        if self.can_assess_self:
            return "assess_self"
        if self.unfinished:
            return "help_out"
        return "done" if self.peer_reviews else "nothing_to_review"

    @cached_property
    def feedback_is_open(self) -> bool:
        """Whether they may read the comments on their work, whatever has been released."""
        if self.work is None:
            return False
        if self.step == "closed":
            return self.plan.assignment.feedback_only or (self.plan.early_feedback and not self.owed)
        return self.plan.early_feedback and self.step in REVIEWS_DONE

    @cached_property
    def has_feedback(self) -> bool:
        return (
            self.feedback_is_open
            and self.work is not None
            and self.work.reviews.filter(kind=Review.Kind.PEER, state=Review.State.SUBMITTED).exists()
        )

    @property
    def has_something_to_do(self) -> bool:
        return self.step in TO_DO

    @property
    def due(self) -> datetime | None:
        """The deadline of the next step, if it has one."""
        if self.step == "review":
            return self.plan.within_grading(min(review.due for review in self.owed))
        if self.step == "help_out":
            return self.plan.assignment.closes_at
        return {
            "hand_in": self.deadlines.submit_by,
            "finish_early": self.deadlines.review_by,
            "assess_self": self.deadlines.review_by,
        }.get(self.step)

    @property
    def is_late(self) -> bool:
        return self.due is not None and self.due <= timezone.now()


def released_to(student: Rater) -> set[int]:
    """The keys of the assignments in which the student has a grade to read."""
    return set(student.grades.shown().values_list("assignment", flat=True))
