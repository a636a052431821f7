"""The one thing that a member of staff should do next in an assignment."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from consensus_grading.consensus.methods import DEFAULT_METHOD
from peer_review.domain.assignments.phases import Phase, Status
from peer_review.permissions import Access


@dataclass(frozen=True)
class Step:
    """`page` names the address that it leads to. Without one, it is done on the assignment's overview."""

    label: str | Promise
    page: str = ""
    query: str = ""
    for_assistants: bool = True
    of_course: bool = False


STEPS = {
    "choose": Step(_("Choose how it runs"), for_assistants=False),
    "await_choice": Step(_("Wait for an instructor to choose how it runs")),
    "await_ratings": Step(_("Wait for the ratings")),
    "add_students": Step(_("Invite students"), "invite", for_assistants=False, of_course=True),
    "form_teams": Step(_("Form the teams"), "teams", for_assistants=False),
    "preview": Step(_("Preview as a student"), "preview"),
    "await_work": Step(_("See who is left"), "review_progress", "?show=no_work"),
    "start_reviewing": Step(_("Start reviewing now"), for_assistants=False),
    "await_reviews": Step(_("See who is left"), "review_progress", "?show=owing"),
    "follow": Step(_("See the progress"), "review_progress"),
    "unstick": Step(_("See who is waiting"), "review_progress", "?show=stuck"),
    "add_talks": Step(_("Add talks"), "talks_speakers", for_assistants=False),
    "next_talk": Step(_("Open the next talk")),
    "show_code": Step(_("Show the QR code"), "talks_code"),
    "close": Step(_("Close and grade"), for_assistants=False),
    "close_round": Step(_("Close the round"), for_assistants=False),
    "wait": Step(_("Wait for the grades")),
    "retry": Step(_("Try again")),
    "reopen": Step(_("Reopen grading"), for_assistants=False),
    "check": Step(_("Grade a few yourself"), "spot_checks_next"),
    "check_more": Step(_("Grade a few more"), "spot_checks_next"),
    "release": Step(_("Preview and release"), "release", for_assistants=False),
    "lms_question": Step(_("Decide whether these grades go to the LMS"), "lti_gradebook", for_assistants=False),
    "appeals": Step(_("Answer the appeals"), "appeals"),
    "reports": Step(_("Look at the reported reviews"), "flags"),
    "decide": Step(_("Choose which work counts"), "student_grades", "?show=undecided", for_assistants=False),
    "grade_held": Step(_("Grade the held work"), "spot_checks"),
    "grades": Step(_("See the grades"), "grades"),
    "revise": Step(_("Set up a revision"), "create_peer_review", "?revises={key}", False, of_course=True),
    "export": Step(_("Export the grades"), "export"),
    "export_feedback": Step(_("Export the feedback"), "export"),
}


@dataclass(frozen=True)
class NextStep:
    key: str
    label: str | Promise
    address: str


def next_step(status: Status, access: Access) -> NextStep:
    """The most pressing step that this person may take."""
    key = next(key for key in _steps(status, access) if access.is_instructor or STEPS[key].for_assistants)
    step, pk = STEPS[key], status.assignment.pk
    arguments = [access.course.slug] if step.of_course else [access.course.slug, str(pk)]
    address = reverse(f"peer_review:{step.page}", args=arguments) + step.query.format(key=pk) if step.page else ""
    return NextStep(key, step.label, address)


def _steps(status: Status, access: Access) -> Iterator[str]:
    """The most pressing first. The last is always open to an assistant."""
    phase, has = status.phase, status.has
    if phase == Phase.GRADING or status.has_failed:
        yield "retry" if status.has_failed else "wait"
    if status.releasable:
        if status.checks_come_first:
            yield "check_more" if status.checks else "check"
        yield "release"
    if has.lms_question and status.assignment.released_at:
        yield "lms_question"
    # An assistant drafts an answer, and only an instructor can send it.
    if has.appeals if access.is_instructor else has.undrafted_appeals:
        yield "appeals"
    if status.assignment.is_open:
        yield from _while_open(status)
    else:
        yield from _after_close(status)
    yield "follow" if status.plan else "await_ratings"


def _while_open(status: Status) -> Iterator[str]:
    phase, has, assignment = status.phase, status.has, status.assignment
    close = "close_round" if assignment.feedback_only else "close"
    if status.plan and not has.students:
        yield "add_students"
    lacks_teams = has.team_ratings and not (has.teams or has.self_formed_teams)
    if lacks_teams and status.plan and status.plan.has_deadlines and phase in (Phase.UPCOMING, Phase.SUBMITTING):
        yield "form_teams"
    match phase:
        case Phase.BLANK if not has.program:
            yield from ("choose", "await_choice")
        case Phase.LISTING:
            yield from ("add_talks", "preview")
        case Phase.UPCOMING:
            yield "preview"
        case Phase.SUBMITTING if has.students_without_work:
            yield "await_work" if has.work else "preview"
        case Phase.SUBMITTING if has.work:
            yield "start_reviewing"
        case Phase.REVIEWING if has.owed_reviews:
            yield "await_reviews"
        case Phase.REVIEWING if has.peer_reviews and not has.optional_reviews:
            yield close
        case Phase.CATCHING_UP:
            yield from (close, "await_reviews") if has.owed_reviews else (close,)
        case Phase.SELF_PACED if has.stuck:
            yield "unstick"
        case Phase.PRESENTING:
            yield "next_talk" if has.waiting_talks else "show_code" if has.open_talks else close
        case Phase.COLLECTING if has.peer_reviews:
            if status.is_graded_while_open and assignment.released_at:
                yield "grades"
            # With a time set, or a grading every so often, nobody has to close it.
            if not assignment.closes_at and not assignment.rolling_minutes:
                yield close
            if assignment.method == DEFAULT_METHOD and not assignment.feedback_only:
                yield "check_more" if has.spot_checks else "check"


def _after_close(status: Status) -> Iterator[str]:
    phase, has, plan = status.phase, status.has, status.plan
    waiting = {"decide": has.undecided, "grade_held": has.held, "reports": has.reports}
    yield from (key for key, waits in waiting.items() if waits)
    match phase:
        case Phase.SHARED:
            if plan and plan.has_deadlines and not has.revision:
                yield "revise"
            yield "export_feedback"
        case Phase.EMPTY:
            yield "reopen"
        case Phase.RELEASED:
            yield "export"
        case _:
            yield "grades"
