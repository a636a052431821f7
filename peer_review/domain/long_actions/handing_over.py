"""Leaving an action to a worker. Until it ends, the course releases no grade, since it may change any of them."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from consensus_grading.errors import GradingError
from peer_review.domain import jobs
from peer_review.domain.grades.release import is_changing, resume_automatic_release
from peer_review.domain.long_actions.kinds import carry_out
from peer_review.errors import Refused
from peer_review.models import Assignment
from peer_review.models.errands import UNDER_WAY
from peer_review.models.long_actions import LongAction

KEPT = timedelta(days=1)


@transaction.atomic
def hand_over(action: LongAction) -> LongAction:
    """Returns the saved action, or after a second click the first one's. It waits for none of a worker's locks."""
    actions, subject = action.course.long_actions, {"kind": action.kind, "assignment_key": action.assignment_key}
    values = {field.attname: getattr(action, field.attname) for field in LongAction._meta.fields}
    saved, is_new = actions.filter(state__in=UNDER_WAY).get_or_create(defaults=values)
    if is_new:
        actions.filter(state=LongAction.State.FAILED, **subject).delete()
        jobs.enqueue(see_through, action.course_id, action_id=saved.pk)
    elif any(getattr(saved, name) != values[name] for name in (*subject, "options")):
        raise _must_wait()
    return saved


def do_at_once(action: LongAction) -> list[str]:
    refuse_to_overtake(action.course_id)
    return carry_out(action)


def refuse_to_overtake(course_id: int) -> None:
    """A small change does not overtake a large one, which would then overwrite it with older scores."""
    if is_changing(course_id):
        raise _must_wait()


def finish_import_into(assignment: Assignment) -> None:
    """For a caller that cannot be told to try again. It waits for the worker, or does the import in its place.

    Call it before taking any lock.
    """
    importing = LongAction.objects.filter(course=assignment.course_id, kind="import", state__in=UNDER_WAY)
    for key, targets in importing.values_list("pk", "options__previewed__assignments"):
        if assignment.pk in targets:
            see_through(key)
            assignment.refresh_from_db()


def _must_wait() -> Refused:
    return Refused(_("Another large change is under way in this course. Try again when it has finished."))


@transaction.atomic
def _finish(action_id: int, *, giving_up: bool) -> None:
    """The change and the word that it was made are one transaction, so it happens once or not at all."""
    action = LongAction.objects.select_for_update().filter(pk=action_id, state__in=UNDER_WAY).first()
    if action is None:
        return
    action.state = LongAction.State.FAILED
    if not giving_up:
        try:
            with translation.override(action.language), transaction.atomic():
                action.outcome, action.state = carry_out(action), LongAction.State.READY
        except GradingError as error:
            action.problem = str(error)
    action.options = {}
    action.save()
    jobs.enqueue(forget_action, None, priority=jobs.BACKGROUND, run_after=timezone.now() + KEPT, action_id=action_id)


def _end(action_id: int, *, giving_up: bool = True) -> None:
    _finish(action_id, giving_up=giving_up)
    if action := LongAction.objects.filter(pk=action_id).first():
        resume_automatic_release(action.course_id)


@jobs.on_giving_up(_end)
def see_through(action_id: int) -> None:
    LongAction.objects.filter(pk=action_id, state=LongAction.State.WAITING).update(state=LongAction.State.RUNNING)
    _end(action_id, giving_up=False)


def forget_action(action_id: int) -> None:
    LongAction.objects.filter(pk=action_id).delete()
