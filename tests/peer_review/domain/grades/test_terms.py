"""A term played at random, and what must hold after every step of it.

To cover a new feature, add a rule that calls its domain function inside `self.acting()`. Say there whether the action
may move a released grade, and whether the instructor confirmed a fall. The invariants need no change.
"""

import os
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import polars as pl
from django.db import transaction
from django.test import override_settings
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from peer_review import host
from peer_review.domain.appeals import answer_appeal, make_appeal
from peer_review.domain.assignments.editing import update_assignment
from peer_review.domain.assignments.policy import update_policy
from peer_review.domain.exports.results import gradebook_file, grades_table
from peer_review.domain.grades import decisions
from peer_review.domain.grades.gradebook import set_weights
from peer_review.domain.grades.overrides import override_grade, remove_override
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.grades.preview import falls_in, grade_counts
from peer_review.domain.grades.release import release_grades
from peer_review.domain.grades.restoring import reissue_grades
from peer_review.domain.grading.explanation import explain_to_student
from peer_review.domain.grading.runs import close_assignment, reopen_assignment
from peer_review.domain.lti.identity import has_subject
from peer_review.domain.people.members import merge_people
from peer_review.domain.privacy.erasure import erase_person
from peer_review.domain.privacy.export import export_person
from peer_review.domain.ratings.authors import set_authors
from peer_review.domain.ratings.batches import retract_reviews, store_submissions
from peer_review.domain.ratings.intake import add_ratings
from peer_review.domain.ratings.removal import remove_submission, undo_import
from peer_review.domain.ratings.reviews import exclude_review, spot_check, void_review
from peer_review.domain.reviewing.accommodations import set_accommodations
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.domain.reviewing.plans import add_plan
from peer_review.domain.reviewing.work import ByStaff, Content, hand_in
from peer_review.domain.reviewing_grades.releasing import set_by_hand, update_released
from peer_review.domain.teams.factors import ratings_in
from peer_review.domain.teams.rating import count_ratings, members_of, rate_teammates, set_team_rule
from peer_review.errors import Refused
from peer_review.models import StudentGrade
from peer_review.models.appeals import Appeal
from peer_review.models.student_grades import SIDE, StudentGradeVersion
from tests.peer_review.api.calling import Api, address_of
from tests.peer_review.cast import make_cast, run_jobs
from tests.peer_review.domain.grades.followers import Receiver, for_the_lms, link_to_lms
from tests.peer_review.reviewing_cast import new_plan

STUDENTS = 6
DUE = datetime(2026, 3, 2, 12, tzinfo=UTC)
RELEASED = [f"released_{name}" for name in SIDE]
# The audit entries under which a released grade may move.
MOVING = {
    *("release", "override", "remove_override", "waive_penalty"),
    *("set_reviewing_grade", "update_reviewing_grades", "restore", "merge"),
}

picks, scores, yes_or_no = st.integers(0, 11), st.integers(0, 10), st.booleans()


def one_of(rows, pick):
    rows = list(rows.order_by("pk"))
    if not rows:
        raise Refused("There is none to choose from.")
    return rows[pick % len(rows)]


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.cast = make_cast(students=STUDENTS)
        self.by, self.api = self.cast.by, Api(self.cast.course)
        self.assignment = self.compared = self.receiver = None

    def teardown(self):
        if self.receiver:
            self.receiver.patch.stop()
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def follow(self, assignment):
        """The assignment of this term, with a webhook and an LMS that follow its grades."""
        self.assignment, self.receiver = assignment, Receiver(self.cast, assignment)
        link_to_lms(self.cast, assignment)

    def student(self, pick):
        return one_of(self.cast.course.raters.filter(role="student", active=True), pick)

    def work(self, pick):
        return one_of(self.assignment.submissions.all(), pick)

    def seen(self):
        return {row["rater"]: row for row in self.assignment.student_grades.values("rater", "version", *RELEASED)}

    def copied(self):
        """What a platform holds that follows the manual: for each submission, its version and its grades."""
        grades = self.assignment.grades.filter(version__gt=0)
        return {
            grade.pk: (
                grade.version,
                grade.released_value,
                dict(grade.submission.released_grades.values_list("rater", "released_value")),
            )
            for grade in grades.select_related("submission")
        }

    @contextmanager
    def acting(self, *, moves=False, lowers=False, replaces=()):
        """One action, and the jobs that follow from it. It `replaces` the people whom it merges away or erases."""
        before, copied = self.seen(), self.copied()
        with suppress(Refused), transaction.atomic():
            yield
        run_jobs()
        self.assignment.refresh_from_db()
        after = self.seen()
        if replaces:
            address = address_of(self.assignment)
            self.receiver.read_again(self.api.every(address + "learner-grades/"), self.api.grades(address))
        for key in (before.keys() | after.keys()) - set(replaces):
            old, new = before.get(key, {}), after.get(key, {})
            if old.get("version", 0) == new.get("version", 0):
                assert old == new or not old.get("version"), "a grade moved without a version"
                continue
            version = self.assignment.student_grades.get(rater=key).versions.filter(merged_from=0).latest("version")
            assert (version.version, version.value) == (new["version"], new["released_value"])
            assert version.version > old.get("version", 0)
            assert version.entry.action in MOVING
            assert moves or (self.assignment.auto_release and version.entry.actor_kind == "system")
            was, now = old.get("released_value"), new["released_value"]
            forgiven = (old.get("released_state"), new["released_state"]) == ("missing", "excused")
            assert was is None or lowers or forgiven or (now is not None and now >= was), "a grade fell unconfirmed"
        for key, (version, value, gradebook) in self.copied().items():
            old_version, old_value, old_gradebook = copied.get(key, (0, value, {}))
            assert lowers or value >= old_value
            assert version > old_version or (value, gradebook) == (old_value, old_gradebook) or replaces

    @initialize(
        automatic=yes_or_no,
        weight=st.sampled_from([20, 0]),
        released=st.sampled_from([True, True, False]),
        team=st.sampled_from([True, False]),
    )
    def begin(self, automatic, weight, released, team=False):
        """The last student hands nothing in. A `team` of three shares one piece of work, and has a free rider."""
        rows = [
            {"submission": f"w{n}", "author": f"s{n}", "rater": f"s{(n + step) % STUDENTS}", "score": 2.0 * n + step}
            for n in range(STUDENTS - 1)
            for step in (1, 2)
        ]
        self.follow(self.cast.rated(table=pl.DataFrame(rows), method="mean", auto_release=automatic))
        update_policy(self.assignment, by=self.by, reviewing_weight=weight, expected_reviews=2)
        decisions.set_late_rule(self.assignment, by=self.by, percent_per_day=10, max_percent=25, due_at=DUE)
        set_team_rule(self.assignment, by=self.by, rates_teammates=True)
        if team:
            members = [each.pk for each in self.cast.students[2:5]]
            for name, authors in (("w2", []), ("w3", []), ("w4", members)):
                set_authors(work := self.assignment.submissions.get(external_id=name), authors, by=self.by)
            for student in self.cast.students[2:5]:
                rate_teammates(work, student, dict(zip(members, (2, 4, 4), strict=True)))
        with self.acting():
            close_assignment(self.assignment, by=self.by)
        if released:
            self.release("neither")

    @rule(work=st.integers(0, 7), author=st.none() | picks, score=scores, raters=st.sampled_from(["xy", "x"]))
    def import_ratings(self, work, author, score, raters):
        with self.acting():
            name = None if author is None else self.student(author).external_id
            rows = [{"submission": f"w{work}", "author": name, "rater": rater, "score": score} for rater in raters]
            add_ratings(self.assignment, pl.DataFrame(rows), by=self.by)

    @rule(work=picks, authors=st.lists(picks, max_size=2))
    def change_authors(self, work, authors):
        with self.acting():
            set_authors(self.work(work), [self.student(each).pk for each in authors], by=self.by)

    @rule(work=picks, attempt=st.integers(1, 3), days=st.integers(0, 4))
    def describe_work(self, work, attempt, days):
        with self.acting():
            details = {"attempt": attempt, "handed_in_at": DUE + timedelta(days=days)}
            store_submissions(self.assignment, [{"submission": self.work(work).external_id, **details}], by=self.by)

    @rule(one=picks, other=picks)
    def merge(self, one, other):
        kept, duplicate = self.student(one), self.student(other)
        own, theirs = (self.assignment.student_grades.shown().filter(rater=each).first() for each in (kept, duplicate))
        history = set(StudentGradeVersion.objects.values_list("pk"))
        with self.acting(replaces=[duplicate.pk, *([kept.pk] if theirs else [])]):
            merge_people(kept, duplicate)
        assert history <= set(StudentGradeVersion.objects.values_list("pk"))
        values = [each.released_value for each in (own, theirs) if each and each.released_state == "graded"]
        if values and not self.assignment.auto_release:
            assert self.seen()[kept.pk]["released_value"] == max(values)

    @precondition(lambda self: self.cast.course.raters.filter(role="student", active=True).count() > 3)
    @rule(who=picks)
    def erase(self, who):
        person = self.student(who)
        with self.acting(replaces=[person.pk]):
            erase_person(person, by=self.by)

    @rule(work=picks, score=scores)
    def check(self, work, score):
        with self.acting():
            spot_check(self.work(work), {self.assignment.criteria.get(): score}, by=self.by)

    @rule(review=picks)
    def withdraw_check(self, review):
        with self.acting():
            void_review(one_of(self.assignment.reviews.filter(kind="spot_check"), review), by=self.by)

    @rule(method=st.sampled_from(["consensus", "median", "paper-additive"]))
    def choose_method(self, method):
        with self.acting():
            update_assignment(self.assignment, by=self.by, method=method)

    @rule(review=picks)
    def leave_out(self, review):
        with self.acting():
            exclude_review(one_of(self.assignment.reviews.filter(kind="peer"), review), by=self.by)

    @rule(work=picks, value=st.none() | scores, confirmed=yes_or_no)
    def override(self, work, value, confirmed):
        with self.acting(moves=True, lowers=confirmed):
            if value is None:
                remove_override(self.work(work), "Undone.", by=self.by, confirm_lowering=confirmed)
            else:
                override_grade(self.work(work), value, "Set.", by=self.by, confirm_lowering=confirmed)

    @rule(who=picks)
    def appeal(self, who):
        with self.acting():
            student = self.student(who)
            if (seen := explain_to_student(self.assignment, student)) and seen.grade:
                make_appeal(seen.grade, student, "Look again.", warned_of_lowering=True)

    @precondition(lambda self: Appeal.objects.filter(answered_at=None).exists())
    @rule(regrade=scores)
    def answer(self, regrade):
        appeal = Appeal.objects.filter(answered_at=None).first()
        pending = appeal.submission.grade
        with self.acting(moves=True, lowers=appeal.can_lower):
            answer_appeal(appeal, regrade, "Looked.", by=self.by)
        assert appeal.can_lower or pending.held or appeal.grade_after >= pending.value

    @rule(weight=st.sampled_from([0, 20, 50]), can_lower=yes_or_no, lower=st.none() | yes_or_no)
    def change_rules(self, weight, can_lower, lower):
        with self.acting():
            update_policy(self.assignment, by=self.by, reviewing_weight=weight, appeal_can_lower=can_lower)
        if lower is not None:
            with self.acting(moves=True, lowers=lower):
                update_released(self.assignment, "New weight.", by=self.by, lower=lower)

    @rule(who=picks, share=st.sampled_from([None, 0, 1]), confirmed=yes_or_no)
    def set_reviewing_grade(self, who, share, confirmed):
        with self.acting(moves=True, lowers=confirmed):
            row = one_of(self.assignment.reviewing_grades.all(), who)
            set_by_hand(row, share, "Set.", by=self.by, confirm_lowering=confirmed)

    @rule(who=picks, work=picks)
    def choose_work(self, who, work):
        with self.acting():
            student = one_of(self.assignment.student_grades.filter(status="undecided"), who).rater
            decisions.choose_work(student, one_of(student.submissions.all(), work), by=self.by)

    @rule(who=st.none() | picks, state=st.sampled_from(decisions.IF_MISSING))
    def decide_missing(self, who, state):
        with self.acting():
            decisions.decide_missing(
                self.assignment, None if who is None else [self.student(who).pk], state, by=self.by
            )

    @rule(who=picks, waived=yes_or_no)
    def waive(self, who, waived):
        with self.acting(moves=waived):
            student = one_of(self.assignment.student_grades.filter(days_late__gt=0), who).rater
            decisions.waive_penalty(self.assignment, student, waived, by=self.by)

    @rule(who=picks, given=st.lists(st.integers(1, 5), min_size=STUDENTS + 2, max_size=STUDENTS + 2))
    def rate_team(self, who, given):
        with self.acting():
            student = self.student(who)
            work = one_of(student.submissions.filter(assignment=self.assignment), who)
            rate_teammates(
                work, student, {each.pk: score for each, score in zip(members_of(work), given, strict=False)}
            )

    @rule(strength=st.sampled_from([100, 50, 0]), max_loss=st.sampled_from([10, 100]))
    def change_team_rule(self, strength, max_loss):
        with self.acting():
            set_team_rule(self.assignment, by=self.by, rates_teammates=True, strength=strength, max_loss=max_loss)
        assert not self.assignment.student_grades.exclude(factor__range=(1 - max_loss / 100, 1.1)).exists()

    @rule(which=picks, counted=yes_or_no)
    def count_team_ratings(self, which, counted):
        with self.acting():
            rating = one_of(ratings_in(self.assignment), which)
            count_ratings(rating.submission, rating.rater, counted, by=self.by)

    @rule(which=picks)
    def undo(self, which):
        with self.acting():
            undo_import(one_of(self.assignment.imports.filter(undone_at=None), which), by=self.by)

    @rule(work=picks)
    def remove(self, work):
        with self.acting():
            remove_submission(self.work(work), by=self.by)

    @rule(review=picks)
    def retract_and_repeat(self, review):
        with self.acting():
            gone = one_of(self.assignment.reviews.filter(kind="peer", state="submitted", rater__active=True), review)
            row = {"submission": gone.submission.external_id, "rater": gone.rater.external_id}
            retract_reviews(self.assignment, [tuple(row.values())], by=self.by)
            again = pl.DataFrame([row | {"score": gone.ratings.get().score}])
            assert add_ratings(self.assignment, again, by=self.by).retracted == 1

    @rule(who=picks, days=st.sampled_from([2, 0]))
    def accommodate(self, who, days):
        with self.acting():
            set_accommodations(self.cast.course, {self.student(who).pk: days}, by=self.by)

    @rule(score=scores, weight=st.sampled_from([0, 1, 3]), drop=st.integers(0, 1))
    def close_another_assignment(self, score, weight, drop):
        """Nobody is its author, so it has no grades for students. Its raters are this assignment's."""
        rows = [{"submission": f"w{n % 2}", "rater": rater, "score": score * n / 3} for n, rater in enumerate("xxyy")]
        with self.acting():
            other = self.cast.rated("Another", pl.DataFrame(rows), method="mean")
            close_assignment(other, by=self.by)
            set_weights(self.cast.course, {other: {"weight": weight}}, by=self.by, drop_lowest=drop)

    @rule(score=scores, who=picks)
    def hold_a_round_for_feedback(self, score, who):
        """The same raters score again. It gives nobody a grade, and moves none."""
        rows = [
            {"submission": "draft", "author": self.student(who).external_id, "rater": r, "score": score} for r in "xy"
        ]
        before = list(self.assignment.student_grades.order_by("pk").values("rater", *SIDE))
        draft = new_plan(self.cast, feedback_only=True).assignment
        with self.acting():
            update_assignment(draft, by=self.by, auto_release=True)
            add_ratings(draft, pl.DataFrame(rows), by=self.by)
            close_assignment(draft, by=self.by)
        with self.acting():
            decisions.decide_missing(draft, None, "missing", by=self.by)
        with self.acting():
            override_grade(draft.submissions.get(), score, "Set.", by=self.by)
        assert not (draft.runs.exists() or draft.grades.exists() or draft.student_grades.exists())
        assert list(self.assignment.student_grades.order_by("pk").values("rater", *SIDE)) == before

    @rule(who=picks, days=st.integers(0, 4))
    def hand_in_for(self, who, days):
        """The assignment becomes a peer review with the same deadline, so that staff can hand in."""
        if not self.assignment.is_open:
            self.reopen_or_close()
        with self.acting():
            dates = {"submit_by": DUE, "review_by": DUE + timedelta(weeks=1)}
            plan = plan_of(self.assignment) or add_plan(self.assignment, by=self.by, **dates)
            staff = ByStaff(self.by, DUE + timedelta(days=days))
            hand_in(plan, self.student(who), Content("Sent by mail."), staff=staff)

    @rule()
    def reopen_or_close(self):
        with self.acting():
            (close_assignment if self.assignment.is_open else reopen_assignment)(self.assignment, by=self.by)

    @rule()
    def restore(self):
        before = host.released_grades(self.assignment)
        with self.acting(moves=True):
            reissue_grades()
        assert host.released_grades(self.assignment) == before

    @rule(falling=st.sampled_from(["keep", "lower", "neither"]))
    def release(self, falling):
        if self.assignment.is_open:
            self.reopen_or_close()
        before = host.released_grades(self.assignment)
        listed = {row["learner"] for row in falls_in(self.assignment)}
        with self.acting(moves=True, lowers=falling == "lower"):
            choice = {"keep_higher": falling == "keep", "confirm_lowering": falling == "lower"}
            release_grades(self.assignment, by=self.by, leave_kept=True, **choice)
        after = host.released_grades(self.assignment)
        excused = self.assignment.student_grades.filter(released_state="excused")
        fallen = {id_ for id_, value in before.items() if after.get(id_, -1) < value}
        assert fallen - set(excused.values_list("rater__external_id", flat=True)) <= listed
        if falling != "neither" and self.assignment.state == "graded":
            assert grade_counts(self.assignment).ready == 0

    @precondition(lambda self: self.assignment)
    @invariant()
    def outputs_agree(self):
        rows = self.assignment.student_grades.order_by("pk")
        stored = list(rows.values()), list(self.assignment.grades.order_by("pk").values())
        if stored == self.compared:
            return
        self.compared = stored
        refresh_pending(self.assignment)
        assert stored == (list(rows.values()), list(self.assignment.grades.order_by("pk").values())), "a stale side"

        grades = dict(rows.exclude(released_value=None).values_list("rater__external_id", "released_value"))
        address, table = address_of(self.assignment), grades_table(self.assignment)
        listed = self.api.every(address + "learner-grades/")
        in_file = gradebook_file(self.assignment, "brightspace").table.rows() if grades else []
        assert {
            "host": host.released_grades(self.assignment),
            "api": {id_: value for row in self.api.grades(address).values() for id_, value in row["gradebook"].items()}
            | {row["learner"]: 0 for row in listed if row["released"] and row["released"]["state"] == "missing"},
            "learners": {row["learner"]: row["released"]["grade"] for row in listed if row["learner"] in grades},
            "csv": dict(table.select("author", "released_grade").drop_nulls().iter_rows()),
            "gradebook": {row[0].removeprefix("#"): float(row[-2]) for row in in_file},
        } == dict.fromkeys(("host", "api", "learners", "csv", "gradebook"), grades)
        assert self.receiver.by_learner() == grades
        zeros = rows.filter(released_state="missing").values_list("rater__external_id", flat=True)
        assert self.receiver.by_work() | dict.fromkeys(zeros, 0) == grades
        known = set(self.cast.course.raters.filter(has_subject(), active=True).values_list("external_id", flat=True))
        assert for_the_lms(self.assignment) == {id_: value for id_, value in grades.items() if id_ in known}
        term = {line["learner"]: line for line in self.api.every("gradebook/") if line["total"] is not None}
        assert {id_: line["grades"][0]["grade"] for id_, line in term.items()} == grades
        assert all(abs(line["total"] - 10 * grades[id_]) < 0.006 for id_, line in term.items())
        for own in rows.exclude(released_value=None).select_related("rater"):
            seen = explain_to_student(self.assignment, own.rater)
            assert float(sum(step.points for step in seen.steps)) == float(seen.value) == own.released_value
            if own.status == StudentGrade.Status.RELEASED and seen.grade:
                assert seen.grade.released_value == own.released_work
        # An export is slow, so only the grade that moved last is looked up in one.
        if last := rows.shown().order_by("released_at").last():
            assert [each["grade"] for each in export_person(last.rater)["released_grades"]] == [last.released_value]


@override_settings(PEER_REVIEW={"ALLOWED_PRIVATE_HOSTS": ["127.0.0.1"]})
def play(term, times):
    """For a longer search, set TERMS to the number to play."""
    run_state_machine_as_test(
        term,
        settings=settings(
            max_examples=int(os.environ.get("TERMS", times)),
            stateful_step_count=20,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_random_terms_keep_every_promise(db):
    play(Term, 3)
