"""Where a self-paced student stands, and what happens next."""

from datetime import datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peer_review.domain.moments import spell_moment
from peer_review.domain.reviewing.allocation_state import MAX_FAVOURS
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.reviewing.steps import Agenda, Step
from peer_review.domain.reviewing.work import hand_in_of
from peer_review.domain.self_paced import attempts
from peer_review.domain.self_paced.choosing import open_to
from peer_review.domain.self_paced.members import owing_members
from peer_review.domain.self_paced.queue import PATIENCE
from peer_review.domain.teams.conflicts import in_conflict
from peer_review.domain.teams.deadlines import awaited, rate_by
from peer_review.models import StudentGrade
from peer_review.models.self_paced import QueuedWork, Standing


class SelfPacedAgenda(Agenda):
    @cached_property
    def queued(self) -> QueuedWork | None:
        return QueuedWork.objects.filter(submission=self.work).first() if self.work else None

    @cached_property
    def _grade(self) -> StudentGrade | None:
        return self.student.grades.filter(assignment=self.plan.assignment_id).first()

    @property
    def was_no_better(self) -> bool:
        return self.latest_work is not None and attempts.was_no_better(self._grade, self.latest_work)

    @property
    def awaits_grade(self) -> bool:
        return self.work is not None and not (self._grade and self._grade.released_submission_id == self.work.pk)

    @cached_property
    def _owes_reviews(self) -> bool:
        queued = self.queued
        if queued is None:
            return False
        if not queued.finished_at and queued.standing != Standing.READY:
            return True
        return queued.submission_id in owing_members(self.plan.assignment, [self.student.pk])["submission_id"]

    @property
    def reviews_left(self) -> int:
        if self.work is None:
            return self.plan.reviews_each
        if not self._owes_reviews:
            return 0
        done = [each.submitted_at for each in self.peer_reviews if each.state in FINISHED and each.submitted_at]
        return max(1, self.plan.reviews_each - len([moment for moment in done if moment >= self.work.created_at]))

    @property
    def reviews_in_all(self) -> int:
        return len(self.peer_reviews) + max(0, self.reviews_left - len(self.unfinished))

    @property
    def may_help(self) -> bool:
        favours = sum(hasattr(review, "optional") for review in self.peer_reviews)
        return self.queued is not None and favours < MAX_FAVOURS and self.awaits_grade and not self.was_no_better

    @cached_property
    def step(self) -> Step:
        phase = self.plan.phase
        if phase == "upcoming" or phase == "closed":
            return phase
        if self.work is None:
            return "hand_in"
        if getattr(hand_in_of(self.work), "returned", False):
            return "hand_in_again"
        if self.reviews_left:
            return "review" if self.unfinished or open_to(self.plan, self.student).exists() else "nothing_to_review"
        if self.can_assess_self:
            return "assess_self"
        if self.unfinished or (self.may_help and open_to(self.plan, self.student, only_waiting=True).exists()):
            return "help_out"
        return "done"

    @property
    def due(self) -> datetime | None:
        return self.plan.assignment.closes_at if self.has_something_to_do else None

    @cached_property
    def outlook(self) -> str:
        """What happens next, in a sentence or two for the student."""
        if self.step == "hand_in" and self.latest_work:
            message = _(
                "Your grade is below the pass mark of %(mark)s. "
                "This is attempt %(number)s of %(most)s, and asks for new reviews too."
            )
            mark = number_format(f"{attempts.pass_mark(self.plan):g}")
            return message % {"mark": mark, "number": self.latest_work.attempt + 1, "most": self.plan.attempts}
        if self.step in ("closed", "hand_in_again") or self.work is None or self.queued is None:
            return ""
        if self.step == "review":
            return _("You get your grade once your reviews are done and enough others have reviewed your work.")
        if self.step == "nothing_to_review":
            message = _(
                "Your work is handed in. Come back when more classmates have handed in theirs. "
                "If there is still nothing to review by %(moment)s, you are excused from your reviews."
            )
            return message % {"moment": self._spelt(self.work.created_at + PATIENCE)}
        if self.was_no_better:
            return _("This attempt did not raise your grade. It counts only if your instructor says so.")
        return self._about_the_wait(self.queued) if self.awaits_grade else ""

    def _about_the_wait(self, queued: QueuedWork) -> str:
        assignment = self.plan.assignment
        if queued.standing == Standing.READY or queued.finished_at is None:
            work = queued.submission
            if awaited(assignment).filter(submission=work).exists() and (due := rate_by(assignment, work.created_at)):
                message = _(
                    "Your work has been reviewed. Its grade waits for your team's ratings of each other, "
                    "until %(moment)s at the latest."
                )
                return message % {"moment": self._spelt(due)}
            if assignment.auto_release and not in_conflict(assignment, assignment.grades.filter(submission=work)):
                return _("Your work has been reviewed. Your grade will appear here soon.")
            return _("Your work has been reviewed. Your grade will appear here once your instructor releases it.")
        count = queued.received
        so_far = ngettext("Your work has %(count)s review so far.", "Your work has %(count)s reviews so far.", count)
        said = [so_far % {"count": count} if count else _("Your work has no review yet.")]
        if queued.standing == Standing.STUCK:
            said.append(
                _(
                    "This is taking longer than it should. "
                    "Staff can see that you are waiting, and can grade your work themselves."
                )
            )
        else:
            said.append(_("It is offered to the next classmates who review."))
        if queued.received >= assignment.min_ratings:
            end = queued.finished_at + PATIENCE
        elif queued.received and assignment.longest_wait_days is not None:
            end = queued.finished_at + timedelta(days=assignment.longest_wait_days)
        else:
            return " ".join(said)
        said.append(_("By %(moment)s it is graded on the reviews that it has.") % {"moment": self._spelt(end)})
        return " ".join(said)

    def _spelt(self, moment: datetime) -> str:
        return spell_moment(moment.astimezone(ZoneInfo(self.plan.assignment.course.time_zone)))
