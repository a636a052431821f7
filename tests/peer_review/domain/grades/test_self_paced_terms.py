"""The random term, played on a self-paced peer review."""

from datetime import timedelta
from unittest import mock

from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.reviewing import writing
from peer_review.domain.reviewing.work import Content, hand_in
from peer_review.models import AuditEntry
from peer_review.models.reviewing import Plan
from tests.peer_review.domain.grades.test_terms import Term, picks, play, scores, yes_or_no
from tests.peer_review.reviewing_cast import all_hand_in, self_paced, sweep_up, verdict, write_reviews


class SelfPacedTerm(Term):
    def __init__(self):
        super().__init__()
        self.passed, now = timedelta(), timezone.now
        self.clock = mock.patch.object(timezone, "now", lambda: now() + self.passed)
        self.clock.start()

    def teardown(self):
        self.clock.stop()
        super().teardown()

    @property
    def plan(self):
        return Plan.objects.get(assignment=self.assignment)

    @initialize(automatic=yes_or_no, share=st.sampled_from([0.2, 0.8]))
    def begin(self, automatic, share):
        """Three have finished, one has only handed in, and two are yet to come."""
        plan = self_paced(self.cast, attempts=2, comment_required=False)
        self.follow(plan.assignment)
        update_assignment(self.assignment, by=self.by, method="mean", auto_release=automatic)
        with self.acting():
            all_hand_in(plan, self.cast.students[:4])
            write_reviews(plan, self.cast.students[:3], share)
            sweep_up(plan)

    @rule(who=picks)
    def hand_in(self, who):
        with self.acting():
            hand_in(self.plan, self.student(who), Content("A simulated essay."))

    @rule(who=picks, score=st.none() | scores)
    def review(self, who, score):
        """With no score they open one and vanish."""
        with self.acting():
            plan = self.plan
            review = writing.open_peer_review(plan, self.student(who))
            if score is not None:
                writing.submit_review(plan, review, verdict(plan, score / 10))
                sweep_up(plan)

    @rule(hours=st.sampled_from([9, 50, 200]))
    def wait(self, hours):
        self.passed += timedelta(hours=hours)
        with self.acting():
            sweep_up(self.plan)

    @precondition(lambda self: self.assignment)
    @invariant()
    def nobody_is_graded_before_their_own_reviews(self):
        shown = self.assignment.grades.filter(version=1, submission__queued__isnull=False, released_override=None)
        was_closed = AuditEntry.objects.filter(assignment=self.assignment, action="close").exists()
        assert was_closed or not shown.filter(submission__queued__finished_at=None).exists()


def test_random_self_paced_terms_keep_every_promise(db):
    play(SelfPacedTerm, 2)
