"""Where an assignment stands, for staff. One query answers for a whole course, and counts no class."""

from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import BooleanField, Case, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.lookups import IsNull
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from consensus_grading.comments.reasons import Reason
from consensus_grading.consensus.methods import DEFAULT_METHOD
from peer_review.db.existence import any_with, has_any
from peer_review.domain.ratings.authors import authors_have_left
from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import (
    Assignment,
    AuditEntry,
    Authorship,
    Grade,
    GradingRun,
    Rater,
    Review,
    Role,
    StudentGrade,
    Submission,
)
from peer_review.models.appeals import Appeal
from peer_review.models.flags import Flag
from peer_review.models.lti import LtiContext, LtiPassback
from peer_review.models.reviewing import NEVER, Plan, TeamMember
from peer_review.models.self_paced import QueuedWork, Standing
from peer_review.models.student_grades import RELEASABLE
from peer_review.models.talks import TALKS, Talk
from peer_review.models.teams import TeamRule


class Phase(models.TextChoices):
    BLANK = "blank", _("Not started")
    COLLECTING = "collecting", _("Collecting ratings")
    UPCOMING = "upcoming", _("Not open yet")
    SUBMITTING = "submitting", _("Handing in")
    REVIEWING = "reviewing", _("Reviewing")
    CATCHING_UP = "catching_up", _("Last reviews")
    SELF_PACED = "self_paced", _("Under way, self-paced")
    LISTING = "listing", _("No talks yet")
    PRESENTING = "presenting", _("Presenting")
    GRADING = "grading", _("Being graded")
    FAILED = "failed", _("Grading failed")
    EMPTY = "empty", _("Closed, with no grades")
    HELD = "held", _("Held for staff")
    READY = "ready", _("Ready to release")
    CHANGED = "changed", _("Changes to release")
    PARTLY_RELEASED = "partly_released", _("Released, some held")
    RELEASED = "released", _("Released")
    SHARED = "shared", _("Feedback shared")


@dataclass(frozen=True)
class Facts:
    """Whether there is any of each. `checking` is the newest run's CheckProgress, and `last_run` a run's state.

    `program` says of a blank assignment that another program made it, and so is likely to send its ratings.
    """

    students: bool
    work: bool
    program: bool
    students_without_work: bool
    peer_reviews: bool
    owed_reviews: bool
    optional_reviews: bool
    stuck: bool
    waiting_talks: bool
    open_talks: bool
    spot_checks: bool
    ready: bool
    held: bool
    undecided: bool
    appeals: bool
    undrafted_appeals: bool
    reports: bool
    revision: bool
    teams: bool
    team_ratings: bool
    lms_question: bool
    self_formed_teams: bool
    checking: dict[str, Any] | None
    last_run: str | None


@dataclass(frozen=True)
class Stage:
    """One stop on the timeline. Its `state` is done, current or later."""

    key: str
    state: str

    @property
    def label(self) -> str | Promise:
        return _STAGES[self.key]


_ENDS = {Phase.UPCOMING: "opens_at", Phase.SUBMITTING: "submit_by", Phase.REVIEWING: "review_by"}
_STAGES = {
    "opening": _("Opens to students"),
    "ratings": _("Ratings"),
    "work": _("Work"),
    "reviews": _("Reviews"),
    "programme": _("Speakers"),
    "talks": _("Talks"),
    "teams": _("Team-mate ratings"),
    "grading": _("Grading"),
    "feedback": _("Feedback"),
    "release": _("Release"),
}
# A phase that is not listed belongs to its timeline's last stage.
_STAGE_OF = {
    Phase.BLANK: "ratings",
    Phase.COLLECTING: "ratings",
    Phase.UPCOMING: "opening",
    Phase.SUBMITTING: "work",
    Phase.REVIEWING: "reviews",
    Phase.CATCHING_UP: "reviews",
    Phase.SELF_PACED: "work",
    Phase.LISTING: "programme",
    Phase.PRESENTING: "talks",
    Phase.GRADING: "grading",
    Phase.FAILED: "grading",
    Phase.EMPTY: "grading",
    Phase.HELD: "grading",
}


@dataclass(frozen=True)
class Status:
    assignment: Assignment
    has: Facts

    @property
    def plan(self) -> Plan | None:
        return plan_of(self.assignment)

    @cached_property
    def phase(self) -> Phase:
        assignment, has = self.assignment, self.has
        if assignment.is_open:
            return self._open_phase()
        if assignment.feedback_only:
            return Phase.SHARED
        if assignment.state != Assignment.State.GRADED:
            return Phase(assignment.state)
        waiting = has.held or has.undecided
        if assignment.released_at:
            return Phase.CHANGED if has.ready else Phase.PARTLY_RELEASED if waiting else Phase.RELEASED
        return Phase.READY if has.ready else Phase.HELD if waiting else Phase.EMPTY

    def _open_phase(self) -> Phase:
        if self.plan is None:
            return Phase.COLLECTING if self.has.work else Phase.BLANK
        dated = self.plan.phase
        if self.plan.kind == TALKS and not self.has.work:
            return Phase.LISTING
        if dated == "upcoming" or self.plan.has_deadlines:
            # The scheduler closes grading a moment after its time has come.
            return Phase.CATCHING_UP if dated == "closed" else Phase(dated)
        return Phase.PRESENTING if self.plan.kind == TALKS else Phase.SELF_PACED

    @property
    def due(self) -> datetime | None:
        """When this phase ends by itself."""
        if self.plan and self.phase in _ENDS:
            return getattr(self.plan, _ENDS[self.phase])  # type: ignore[no-any-return]
        return self.assignment.closes_at if self.assignment.is_open else None

    @property
    def is_graded_while_open(self) -> bool:
        return bool(self.assignment.is_open and self.assignment.rolling_minutes and not self.assignment.feedback_only)

    @property
    def has_failed(self) -> bool:
        """An assignment that is graded while open keeps its phase when a run fails."""
        rolling = self.is_graded_while_open and self.has.last_run == GradingRun.State.FAILED
        return rolling or self.phase == Phase.FAILED

    @property
    def is_finished(self) -> bool:
        return self.phase in (Phase.RELEASED, Phase.SHARED)

    @property
    def label(self) -> str | Promise:
        return (Phase.FAILED if self.has_failed else self.phase).label

    @property
    def tone(self) -> str:
        """The colour of its badge."""
        if self.has_failed:
            return "error"
        if self.phase in (Phase.READY, Phase.CHANGED, Phase.HELD, Phase.PARTLY_RELEASED):
            return "warning"
        idle = self.phase in (Phase.BLANK, Phase.UPCOMING, Phase.LISTING, Phase.EMPTY)
        return "success" if self.is_finished else "" if idle else "live"

    @property
    def releasable(self) -> bool:
        return self.phase in (Phase.READY, Phase.CHANGED) or (self.is_graded_while_open and self.has.ready)

    @property
    def can_close(self) -> bool:
        """Whether closing by hand would leave anything to grade or to read."""
        if self.phase == Phase.SELF_PACED:
            return self.has.work
        running = (Phase.REVIEWING, Phase.CATCHING_UP, Phase.PRESENTING)
        return self.phase in running or (self.phase == Phase.COLLECTING and self.has.peer_reviews)

    @property
    def checks(self) -> int:
        """How many staff grades the newest run learned the class's level from."""
        return int(self.has.checking["checks"]) if self.has.checking else 0

    @property
    def checks_come_first(self) -> bool:
        """Whether spot checks are a better next step than the first release."""
        step, assignment = self.has.checking, self.assignment
        return bool(step and not step["enough"] and assignment.method == DEFAULT_METHOD and not assignment.released_at)

    @property
    def timeline(self) -> list[Stage]:
        plan = self.plan
        keys = ["ratings"] if plan is None else ["programme", "talks"] if plan.kind == TALKS else ["work", "reviews"]
        if self.assignment.feedback_only:
            keys.append("feedback")
        else:
            keys += ["teams", "grading", "release"] if self.has.team_ratings else ["grading", "release"]
        if self.phase == Phase.UPCOMING:
            keys.insert(keys.index("talks") if "talks" in keys else 0, "opening")
        now = len(keys) if self.is_finished else keys.index(_STAGE_OF.get(self.phase, keys[-1]))
        # Self-paced learners are at every stage at once, and rolling grades go out while ratings come in.
        together = self.phase == Phase.SELF_PACED or (self.is_graded_while_open and self.has.peer_reviews)
        # Team-mates rate each other from their hand-in until the close.
        alongside = keys if together else ["teams"] if self.assignment.is_open and self.has.work else []
        return [
            Stage(key, "done" if n < now else "current" if n == now or key in alongside else "later")
            for n, key in enumerate(keys)
        ]


def _only(condition: Q, rows: QuerySet[Any]) -> Case:
    """For a search that may walk the class, and matters in one phase."""
    return Case(When(condition, then=Exists(rows)), default=False, output_field=BooleanField())


def _facts() -> dict[str, Any]:
    own, is_open = {"assignment": OuterRef("pk")}, Q(state=Assignment.State.OPEN)
    present = Rater.objects.filter(role=Role.STUDENT, enrolled=True, active=True)
    students = present.filter(course=OuterRef("course"))
    authors = Authorship.objects.filter(rater=OuterRef("pk"), submission__assignment=OuterRef(OuterRef("pk")))
    # Asked student by student, so that the search ends at the first. For NOT EXISTS, PostgreSQL may join the class.
    lacks_work = IsNull(Subquery(authors.exclude(submission__hand_in__returned=True).values("pk")[:1]), True)
    handing_in = is_open & Q(plan__submit_by__gt=timezone.now(), plan__submit_by__lt=NEVER)
    reviews, grades = Review.objects.filter(**own), Grade.objects.filter(**own)
    by_peers, finals = reviews.filter(kind=Review.Kind.PEER), StudentGrade.objects.filter(**own)
    talks, given = Talk.objects.filter(submission__assignment=OuterRef("pk")), is_open & Q(plan__kind=TALKS)
    runs = GradingRun.objects.filter(**own).order_by("-number")
    fitted = runs.filter(state=GradingRun.State.DONE, method=DEFAULT_METHOD)
    appeals = Appeal.objects.filter(submission__assignment=OuterRef("pk"), answered_at=None)
    asked = LtiPassback.objects.filter(**own, paused=False).exclude(question="")
    work = has_any(Submission.objects.filter(is_sample=False))
    made = AuditEntry.objects.filter(**own, action="create_assignment")
    return {
        "students": any_with(present, "course_id", OuterRef("course")),
        "work": work,
        "program": _only(is_open & Q(plan=None) & ~work, made.filter(actor_kind__in=("token", "system"))),
        "students_without_work": _only(handing_in, students.filter(lacks_work)),
        "peer_reviews": any_with(by_peers, "state", Review.State.SUBMITTED),
        "owed_reviews": is_open & any_with(by_peers.filter(optional=None), "state", *Review.UNFINISHED),
        "optional_reviews": _only(is_open, by_peers.filter(state__in=Review.UNFINISHED, optional__isnull=False)),
        "stuck": _only(is_open, QueuedWork.objects.filter(**own, standing=Standing.STUCK)),
        "waiting_talks": _only(given, talks.filter(state=Talk.State.WAITING)),
        "open_talks": _only(given, talks.filter(state=Talk.State.OPEN)),
        "spot_checks": Exists(
            reviews.filter(kind=Review.Kind.SPOT_CHECK, state=Review.State.SUBMITTED, submission__is_sample=False)
        ),
        "ready": has_any(Grade.objects.releasable()) | any_with(finals, "status", *RELEASABLE),
        "held": _only(~is_open, grades.filter(~authors_have_left(), held=True)),
        "undecided": any_with(finals, "status", StudentGrade.Status.UNDECIDED),
        "appeals": Exists(appeals),
        "undrafted_appeals": Exists(appeals.filter(answer="")),
        "reports": Exists(Flag.objects.filter(**own, reason=Reason.REPORTED).open()),
        "revision": Exists(Plan.objects.filter(revises=OuterRef("pk"))),
        "teams": has_any(TeamMember.objects.all()),
        "team_ratings": Exists(TeamRule.objects.filter(**own, rates_teammates=True)),
        "self_formed_teams": Exists(TeamRule.objects.filter(**own, self_formed_size__isnull=False)),
        "lms_question": Exists(asked) & Exists(LtiContext.objects.filter(course=OuterRef("course"))),
        "checking": Subquery(fitted.values("summary__checking")[:1]),
        "last_run": Subquery(runs.values("state")[:1]),
    }


def statuses(assignments: QuerySet[Assignment]) -> list[Status]:
    rows = assignments.select_related("plan").annotate(**{f"has_{name}": fact for name, fact in _facts().items()})
    return [Status(row, Facts(*(getattr(row, f"has_{fact.name}") for fact in fields(Facts)))) for row in rows]


def status_of(assignment: Assignment) -> Status:
    return statuses(assignment.course.assignments.filter(pk=assignment.pk))[0]
