"""The settings of a self-paced peer review."""

from django.utils.translation import gettext_lazy as _

from peer_review.models.reviewing import NO_DEADLINES, Plan
from peer_review.views.forms import MomentField, field_of
from peer_review.views.reviewing.plan_forms import DEADLINE_FIELDS, PlanForm


class SelfPacedForm(PlanForm):
    heading = _("New self-paced peer review")
    lead = _(
        "There are no deadlines. Each student hands in, reviews at once, and gets a grade when their own reviews are "
        "done and enough have come in. Grades are released by themselves."
    )
    without = (*DEADLINE_FIELDS, "feedback_only", "revises", "expected_reviews")
    fixed = {**NO_DEADLINES}

    closes_at = MomentField(label=_("Grading closes"), help_text=_("Leave this empty to keep it open."), required=False)
    attempts = field_of(Plan, "attempts", help_text=_("With more than one, a student who fails can hand in again."))
    pass_percent = field_of(Plan, "pass_percent", help_text=_("It only decides who can hand in again."))
