"""The one form for an assignment's settings. Each kind of peer review adds its own to it."""

from copy import copy
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.utils.functional import Promise, cached_property
from django.utils.translation import gettext_lazy as _

from consensus_grading.consensus.methods import PLAIN_METHODS
from peer_review.domain.mail.sending import can_send_mail
from peer_review.models import Assignment, Course
from peer_review.models.assignments import Policy
from peer_review.models.reviewing import Handout
from peer_review.models.student_grades import LateRule
from peer_review.models.teams import TeamRule
from peer_review.views.assignments.folds import FOLDS, Fold
from peer_review.views.forms import Form, MomentField, field_of
from peer_review.views.touched import fingerprint

# These carry no setting.
NOT_SETTINGS = ("shown", "uploads", "remove")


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


class SettingsForm(Form):
    """As it stands, for an assignment whose ratings are made elsewhere. `assignment` is None for a new one."""

    heading: ClassVar[str | Promise] = _("New empty assignment")
    lead: ClassVar[str | Promise] = ""
    dates_note: ClassVar[str | Promise] = ""
    # The fields that mean nothing for this kind.
    without: ClassVar[tuple[str, ...]] = ()
    # What a new one has in place of those, and where it starts with other values than the models' own.
    fixed: ClassVar[dict[str, Any]] = {}
    defaults: ClassVar[dict[str, Any]] = {}

    shown = forms.CharField(widget=forms.HiddenInput, required=False)
    title = field_of(Assignment, "title")
    closes_at = MomentField(
        label=_("Grading closes"), help_text=_("Leave this empty to close it yourself."), required=False
    )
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
        help_text=_("For imported ratings, where a rubric has several criteria."),
    )
    auto_release = forms.BooleanField(
        label=_("Release grades automatically"),
        help_text=_("Students see new grades without a preview by you. A released grade never falls by itself."),
        required=False,
    )
    rolling_minutes = field_of(
        Assignment,
        "rolling_minutes",
        help_text=_("For self-paced courses. Leave this empty to grade once, when grading closes."),
    )
    appeal_days = field_of(
        Policy,
        "appeal_days",
        help_text=_("Counted from the release of each grade. With 0 there are no appeals."),
    )
    appeal_can_lower = forms.BooleanField(
        label=_("An appeal can lower the grade"),
        help_text=_("Students are told before they appeal. Appeals already made keep their terms."),
        required=False,
    )
    reviewing_weight = field_of(
        Policy,
        "reviewing_weight",
        help_text=_(
            "Rewards finishing the reviews, telling stronger work from weaker, and being helpful. "
            "10 to 20 is usual. With 0, only the work counts."
        ),
    )
    expected_reviews = field_of(
        Policy,
        "expected_reviews",
        help_text=_("For the reviewing grade. With 0, nobody loses marks for a missing review."),
    )
    counts_unfinished = forms.BooleanField(
        label=_("Reviews that the early close cut short count as missing"),
        help_text=_("Otherwise a student who wrote none of them gets full marks for reviewing."),
        required=False,
    )
    sends_mail = forms.BooleanField(
        label=_("Email students before deadlines, and when their grade or feedback is ready"), required=False
    )
    percent_per_day = field_of(
        LateRule,
        "percent_per_day",
        help_text=_("Of full marks. Each day that has begun counts. With 0 there is no penalty."),
    )
    grace_minutes = field_of(LateRule, "grace_minutes", help_text=_("Work that comes within this time is not late."))
    max_percent = field_of(LateRule, "max_percent")
    due_at = MomentField(
        label=_("Work was due"),
        help_text=_("This works only if your platform says when each piece of work was handed in."),
        required=False,
    )
    rates_teammates = field_of(TeamRule, "rates_teammates")
    strength = field_of(
        TeamRule,
        "strength",
        help_text=_(
            "At 50, a student who did a fifth less than an equal share loses a tenth of the team's grade. "
            "At 0, you see the ratings and no grade moves."
        ),
    )
    max_loss = field_of(TeamRule, "max_loss", help_text=_("Of the team's grade."))
    max_gain = field_of(TeamRule, "max_gain", help_text=_("No grade goes above full marks."))

    def __init__(
        self, *args: Any, course: Course, assignment: Assignment | None, handouts: list[Handout], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.course, self.assignment, self.handouts = course, assignment, handouts
        self.fields["title"].widget.attrs["autofocus"] = assignment is None
        self.fields["closes_at"].disabled = assignment is not None and not assignment.is_open
        offered = dict.fromkeys([*PLAIN_METHODS, self.initial["method"]])
        self.fields["method"].choices = [(method, method_label(method)) for method in offered]  # type: ignore[attr-defined]
        self.prepare_fields()
        left_out = self.left_out()
        self.fields = {name: field for name, field in self.fields.items() if name not in left_out}
        editable = [name for name, field in self.fields.items() if name not in NOT_SETTINGS and not field.disabled]
        self._stored = {name: fingerprint([self[name]], as_stored=True) for name in editable}
        self.initial["shown"] = urlencode(self._stored)

    def prepare_fields(self) -> None:
        """For a kind to fill in its own fields' choices."""

    def left_out(self) -> set[str]:
        names = {*self.without, "counts_unfinished", *([] if can_send_mail() else ["sends_mail"])}
        if self.assignment and self.assignment.feedback_only:
            names |= {name for fold in FOLDS if fold.about_grades for name in fold.fields}
            names |= {"strength", "max_loss", "max_gain"}
        return names

    @cached_property
    def _shown(self) -> dict[str, str]:
        return dict(parse_qsl(self["shown"].value() or ""))

    @cached_property
    def touched(self) -> list[str]:
        """The settings that differ from what the page showed."""
        return [name for name, was in self._shown.items() if name in self.fields and fingerprint([self[name]]) != was]

    def full_clean(self) -> None:
        if self.is_bound and self.assignment:
            # The page did not offer these, so it sends nothing for them.
            for name in self.fields.keys() - {*self._shown, *NOT_SETTINGS}:
                self.fields[name].disabled = True
        super().full_clean()

    def clean(self) -> None:
        if self.assignment is None:
            return
        for name in self.errors.keys() - {*self.touched, *NOT_SETTINGS}:
            del self.errors[name]
        if not self._shown:
            self.add_error(None, _("This page is out of date. Open it again."))
        if "closes_at" in self.touched and not self.assignment.is_open:
            self.add_error("closes_at", _("Grading closed while you were editing. Reopen it to set a new time."))
        self._refuse_overtaken()

    def _refuse_overtaken(self) -> None:
        """Where two people changed one setting, the later is told so, and can then save over the earlier."""
        known = {name: was for name, was in self._shown.items() if name in self._stored}
        for name in known.keys() & self.touched:
            if self._stored[name] not in (known[name], fingerprint([self[name]])):
                known[name] = self._stored[name]
                self.add_error(
                    name,
                    _(
                        "This was changed elsewhere while you were editing. "
                        "Open Settings in a new tab to see it, or save again to replace it with yours."
                    ),
                )
        self.data = copy(self.data)
        self.data["shown"] = urlencode(known)  # type: ignore[index]

    def settings(self) -> dict[str, Any]:
        """What is to be stored: of an assignment that exists, only what was touched."""
        names = self.touched if self.assignment else self.fields
        return {name: self.cleaned_data[name] for name in names if name not in NOT_SETTINGS}

    @property
    def dates(self) -> list[forms.BoundField]:
        return [self[name] for name in ("submit_by", "review_by", "closes_at") if name in self.fields]

    def folds(self) -> list[tuple[Fold, list[forms.BoundField], bool]]:
        """Each with its fields, and whether it holds an error or a change that is not saved."""
        pending = {*self.errors, *self.touched} if self.is_bound else set()
        return [
            (fold, fields, not pending.isdisjoint(fold.fields))
            for fold in FOLDS
            if (fields := [self[name] for name in fold.fields if name in self.fields])
        ]
