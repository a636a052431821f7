"""The random term, played on live talks."""

from django.db.models import F
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    precondition,
    rule,
)

from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.writing import submit_review
from peer_review.domain.talks.audience import begin_rating
from peer_review.domain.talks.programme import add_talks, close_talks, open_talks, unlisted
from tests.peer_review.domain.grades.test_terms import STUDENTS, Term, picks, play, scores, yes_or_no
from tests.peer_review.talks_cast import new_talks


class TalksTerm(Term):
    """The same term, where the work is talks and the audience rates them."""

    @initialize(automatic=yes_or_no, released=yes_or_no)
    def begin(self, automatic, released):
        """The first two students speak together, and the last two only listen."""
        students = self.cast.students
        lines = ("w0", students[:2]), ("w1", students[2:3]), ("w2", students[3:4])
        plan, _talks = new_talks(self.cast, *lines, scale=(0, 10))
        self.follow(plan.assignment)
        update_assignment(self.assignment, by=self.by, method="mean", auto_release=automatic)
        self.hold_talk(0, 7, alone=True), self.hold_talk(1, 4, alone=True)
        if released:
            self.release("neither")

    @rule()
    def list_another_speaker(self):
        with self.acting():
            if entries := unlisted(self.assignment, in_teams=False):
                add_talks(self.assignment.plan, entries[:1], by=self.by)

    @rule(talk=picks, score=scores, alone=yes_or_no)
    def hold_talk(self, talk, score, alone):
        if not self.assignment.is_open:
            self.reopen_or_close()
        with self.acting():
            open_talks(self.assignment.plan, self.work(talk), alone=alone)
        for who in range(STUDENTS - 1):
            self.rate_talk(who, talk, (score + who) % 11)

    @rule(talk=st.none() | picks)
    def close_talk(self, talk):
        with self.acting():
            close_talks(self.assignment.plan, None if talk is None else self.work(talk))

    @rule(who=picks, talk=picks, score=scores)
    def rate_talk(self, who, talk, score):
        plan, given = self.assignment.plan, self.assignment.reviews.exclude(state="void").filter(ratings__isnull=False)
        before = set(given.values_list("pk", "ratings__score"))
        with self.acting():
            review = begin_rating(plan, self.student(who), self.work(talk))
            submit_review(plan, review, Verdict({self.assignment.criteria.get(): score}, {}))
        assert before <= set(given.values_list("pk", "ratings__score")), "a rating was changed"

    @precondition(lambda self: self.assignment)
    @invariant()
    def nobody_rates_their_own_talk(self):
        assert not self.assignment.reviews.filter(kind="peer", submission__authors=F("rater")).exists()


def test_random_terms_of_talks_keep_every_promise(db):
    play(TalksTerm, 3)
