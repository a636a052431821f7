"""An assignment's scale and grading settings."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from consensus_grading.consensus.methods import PLAIN_METHODS
from peer_review.models import Assignment
from peer_review.views.forms import Form, MomentField, field_of
from peer_review.views.numbers import NumberField


def method_label(method: str) -> str:
    plain = {"consensus": _("Consensus (recommended)"), "mean": _("Plain average"), "median": _("Median")}
    if method in plain:
        return str(plain[method])
    _paper, bias, *easiness = method.split("-")
    biases = {
        "none": _("no bias"),
        "additive": _("additive bias"),
        "multiplicative": _("multiplicative bias"),
        "both": _("additive and multiplicative bias"),
        "weighted": _("weighted bias"),
    }
    wording = _("Research model: %(bias)s, with item easiness") if easiness else _("Research model: %(bias)s")
    return wording % {"bias": biases[bias]}


class DeadlineForm(Form):
    title = field_of(Assignment, "title")
    closes_at = MomentField(
        label=_("Grading closes"), help_text=_("Leave this empty to close it yourself."), required=False
    )


class NewAssignmentForm(DeadlineForm):
    field_order = ["title", "low", "high"]

    low = NumberField(label=_("Lowest possible score"), initial=0)
    high = NumberField(label=_("Highest possible score"), initial=10)


class SettingsForm(DeadlineForm):
    method = forms.ChoiceField(label=_("Grading method"), help_text=_("Research models are under “Compare methods”."))
    min_ratings = field_of(Assignment, "min_ratings", help_text=_("Work with fewer is held for staff to grade."))
    longest_wait_days = field_of(
        Assignment,
        "longest_wait_days",
        help_text=_(
            "After this, held work is graded on the reviews it has. Work with none stays held. "
            "Leave this empty to wait for staff."
        ),
    )
    blank_means = field_of(
        Assignment,
        "blank_means",
        required=False,
        help_text=_("For imported ratings, where a rubric has several criteria."),
    )
    auto_release = forms.BooleanField(
        label=_("Release grades automatically"),
        help_text=_("Students see new grades without a preview by you. A released grade never changes by itself."),
        required=False,
    )
    rolling_minutes = field_of(
        Assignment,
        "rolling_minutes",
        help_text=_("For self-paced courses. Leave this empty to grade once, when grading closes."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offered = dict.fromkeys([*PLAIN_METHODS, self.initial["method"]])
        self.fields["method"].choices = [(method, method_label(method)) for method in offered]  # type: ignore[attr-defined]

    def clean_blank_means(self) -> str:
        return str(self.cleaned_data["blank_means"] or self.initial["blank_means"])
