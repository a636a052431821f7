"""The rules for an assignment's settings that depend on the clock, or on its peer review's plan."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peer_review import signals
from peer_review.domain.validation import change
from peer_review.errors import InvalidValues, Refused
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED

# Pages take whole minutes, and a caller's "now" is a moment old when it arrives.
JUST_NOW = timedelta(minutes=1)


def change_settings(assignment: Assignment, settings: Mapping[str, Any]) -> list[str]:
    """Check and save them, and return the names of those that changed. The caller holds the transaction."""
    changed = change(assignment, settings)
    if "closes_at" in changed and assignment.closes_at and assignment.closes_at < timezone.now() - JUST_NOW:
        raise InvalidValues({"closes_at": [_("That time has passed.")]}, {"closes_at": _("Grading closes")})
    if changed and (plan := Plan.objects.filter(assignment=assignment).first()):
        check_against_plan(assignment, plan, changed)
        if "closes_at" in changed:
            _check_extensions(assignment, plan)
        if "min_ratings" in changed:
            Plan.objects.filter(pk=plan.pk).update(min_ratings_wanted=None)
        signals.settings_changed.send(Assignment, assignment=assignment, names=changed)
    return changed


def _check_extensions(assignment: Assignment, plan: Plan) -> None:
    """No deadline outlasts the close, so an earlier close would take back time that a student was given."""
    if assignment.closes_at is None:
        return
    standing = assignment.extensions.filter(standing_days__gt=0, student__active=True).select_related("student")
    if longest := standing.order_by("standing_days", "pk").last():
        # The plan's dates may just have moved, and the extension follows them only afterwards.
        review_by = plan.review_by.astimezone(ZoneInfo(assignment.course.time_zone))
        if assignment.closes_at < review_by + timedelta(days=longest.standing_days or 0):
            message = _("This would cut short the extra days of %(name)s: %(days)s after the reviews are due.")
            raise InvalidValues({"closes_at": [message % {"name": longest.student, "days": longest.standing_days}]})
    later = Q(submit_by__gte=assignment.closes_at) | Q(review_by__gt=assignment.closes_at)
    cut = assignment.extensions.filter(later, standing_days=None, student__active=True).select_related("student")
    if first := cut.order_by("pk").first():
        message = ngettext(
            "This would cut short %(count)s extension, that of %(name)s. Shorten it first, under Progress.",
            "This would cut short %(count)s extensions, such as that of %(name)s. Shorten them first, under Progress.",
            count := cut.count(),
        )
        raise InvalidValues({"closes_at": [message % {"count": count, "name": first.student}]})


def require_grades(assignment: Assignment) -> None:
    if assignment.feedback_only:
        raise Refused(_("This round is for feedback only. It has no grade."))


def check_against_plan(assignment: Assignment, plan: Plan, names: Collection[str]) -> None:
    errors = {}
    closes_at = assignment.closes_at if plan.has_deadlines else None
    if "closes_at" in names and closes_at and closes_at < plan.review_by:
        errors["closes_at"] = [_("Grading cannot close before the reviews are due.")]
    if "min_ratings" in names and assignment.min_ratings > plan.reviews_each:
        message = _("Reviews per student is set to %(count)s, so asking for more would hold every grade.")
        errors["min_ratings"] = [message % {"count": plan.reviews_each}]
    if "rolling_minutes" in names and plan.kind == SELF_PACED and not assignment.rolling_minutes:
        errors["rolling_minutes"] = [_("A self-paced peer review is graded while it is open, so this needs a value.")]
    if errors:
        raise InvalidValues(errors)
