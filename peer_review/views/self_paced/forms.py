"""Setting up a self-paced peer review."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from peer_review.models.reviewing import Plan
from peer_review.views.forms import field_of
from peer_review.views.reviewing.setup import PlanForm


class SelfPacedForm(PlanForm):
    submit_by = review_by = accepts_late_work = feedback_only = revises = None  # type: ignore[assignment]
    attempts = field_of(Plan, "attempts", help_text=_("With more than one, a learner who fails can hand in again."))
    pass_percent = field_of(Plan, "pass_percent", help_text=_("It only decides who can hand in again."))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["closes_at"].help_text = _("Leave this empty to keep it open.")
