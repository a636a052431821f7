"""The settings that a peer review has beside those of every assignment."""

from datetime import datetime

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.domain.assignments.handouts import limits_of_handouts
from peer_review.domain.reviewing.progress import count_cut_short
from peer_review.models import Assignment
from peer_review.models.base import MAX_TEXT
from peer_review.models.reviewing import DATED, Plan
from peer_review.views.assignments.forms import SettingsForm
from peer_review.views.forms import MomentField, field_of
from peer_review.views.reviewing.fields import TextArea
from peer_review.views.reviewing.writing_forms import FilesField, FilesInput

DEADLINE_FIELDS = ("submit_by", "review_by", "accepts_late_work", "percent_per_day", "grace_minutes", "max_percent")


class PlanForm(SettingsForm):
    instructions = TextArea(
        label=_("Instructions for students"),
        help_text=_("Here and in the rubric you can use Markdown, and maths such as $x^2$."),
        rows=4,
        longest=MAX_TEXT,
        indented=True,
        required=False,
    )
    uploads = FilesField(label=_("Attach files"), required=False, widget=FilesInput)
    remove = forms.TypedMultipleChoiceField(
        label=_("Tick any file that you want to remove"),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    feedback_only = forms.BooleanField(
        label=_("For feedback only, with no grade"),
        help_text=_(
            "Nothing goes to a gradebook, and the rubric needs no points. Authors read the reviews at the close."
        ),
        required=False,
    )
    early_feedback = forms.BooleanField(
        label=_("Share comments early"),
        help_text=_("Authors read each comment as soon as it is screened and their own reviews are done."),
        required=False,
    )
    revises = forms.ModelChoiceField(
        Assignment.objects.none(),
        label=_("This is a revision of"),
        help_text=_(
            "Authors say what they changed. Reviewers, the same ones where possible, "
            "see the earlier version and its comments."
        ),
        required=False,
    )
    submit_by = MomentField(label=_("Work is due"))
    review_by = MomentField(label=_("Reviews are due"))
    reviews_each = field_of(Plan, "reviews_each", help_text=_("More reviews make steadier grades, and more work."))
    accepts_text = forms.BooleanField(label=_("Text"), required=False)
    accepts_link = forms.BooleanField(label=_("A link"), required=False)
    accepts_files = forms.BooleanField(label=_("Files"), required=False)
    opens_at = MomentField(
        label=_("Opens to students"), help_text=_("Leave this empty to open it at once."), required=False
    )
    accepts_late_work = forms.BooleanField(
        label=_("Accept late work"),
        help_text=_("Until grading closes. It is marked as late, and still gets reviewers."),
        required=False,
    )
    comment_required = forms.BooleanField(label=_("Require an overall comment in each review"), required=False)
    min_comment_words = field_of(Plan, "min_comment_words", help_text=_("Leave this empty to accept any length."))
    self_assessment = forms.BooleanField(
        label=_("Students also assess their own work"), help_text=_("It never counts for the grade."), required=False
    )
    within_sections = forms.BooleanField(label=_("Students review only their own section"), required=False)

    def prepare_fields(self) -> None:
        self.fields["uploads"].help_text = limits_of_handouts()
        self.fields["remove"].choices = [(each.pk, each.name) for each in self.handouts]  # type: ignore[attr-defined]
        earlier = self.course.assignments.filter(plan__kind=DATED).order_by("-created_at")
        self.revisable = earlier.exclude(pk=self.assignment.pk) if self.assignment else earlier
        self.fields["revises"].queryset = self.revisable  # type: ignore[attr-defined]

    def left_out(self) -> set[str]:
        names, assignment = super().left_out() | {"due_at"}, self.assignment
        if assignment and not assignment.is_open and not assignment.feedback_only and count_cut_short(assignment.plan):
            names.remove("counts_unfinished")
        return names if self.revisable.exists() else names | {"revises"}

    def clean_submit_by(self) -> datetime:
        moment: datetime = self.cleaned_data["submit_by"]
        if self.assignment is None and moment < timezone.now():
            raise forms.ValidationError(_("That time has passed."))
        return moment


class DatedForm(PlanForm):
    heading = _("New peer review")
    dates_note = _(
        "Reviewing starts when the work is due. "
        "Reviews that are missing at their deadline are offered to other students until grading closes."
    )
    without = ("expected_reviews",)

    closes_at = MomentField(label=_("Grading closes"), required=False)
