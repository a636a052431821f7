"""What students type: their work and their reviews."""

from typing import Any

from django import forms
from django.core.validators import URLValidator
from django.template.defaultfilters import filesizeformat
from django.utils.html import format_html
from django.utils.translation import gettext as _

from peer_review.conf import options
from peer_review.domain.reviewing.attachments import MAX_FILES, too_large_message
from peer_review.domain.reviewing.drafts import Values
from peer_review.domain.reviewing.verdicts import Topic, Verdict
from peer_review.domain.reviewing.work import Content
from peer_review.domain.reviewing.writing import required_comments, why_too_short
from peer_review.models import Assignment, Criterion, Submission
from peer_review.models.reviewing import Plan
from peer_review.views.assignments.instructions import formatted, formatted_line
from peer_review.views.forms import Form
from peer_review.views.numbers import NumberField, write_number
from peer_review.views.reader.fields import PassagesField, as_value
from peer_review.views.reviewing.fields import TextArea, as_typed

LONGEST_WORK = 200_000
LONGEST_COMMENT = 20_000
# A whole-number scale up to this wide is a row of buttons.
WIDEST_ROW = 10


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, upload) for upload in data] if data else super().clean(None) or []


class WorkForm(Form):
    """A kind of content that the plan stopped accepting stays editable for those who handed it in."""

    def __init__(
        self, *args: Any, plan: Plan, work: Submission | None, is_revision: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if plan.accepts_text or (work and work.text):
            self.fields["text"] = TextArea(label=_("Text"), rows=10, longest=LONGEST_WORK, required=False)
        if plan.accepts_link or (work and work.link):
            self.fields["link"] = forms.URLField(
                label=_("Link"),
                help_text=_("Check that anyone with the link can open it, and that the page does not show your name."),
                validators=[URLValidator(["http", "https"])],
                assume_scheme="https",
                max_length=2000,
                required=False,
                widget=forms.TextInput(attrs={"inputmode": "url"}),
            )
        if work and (files := list(work.attachments.all())):
            self.fields["remove"] = forms.TypedMultipleChoiceField(
                label=_("Tick any file that you want to remove"),
                choices=[(each.pk, each.name) for each in files],
                coerce=int,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
            # A double click names files that its first half has removed.
            self.fields["remove"].valid_value = lambda value: value.isdecimal() and len(value) < 19  # type: ignore[attr-defined]
        if plan.accepts_files:
            most = options().MAX_UPLOAD_BYTES
            self.fields["files"] = FilesField(
                label=_("Files"),
                help_text=_(
                    "Up to %(count)s files, %(size)s in all. Files are renamed for reviewers, "
                    "except code and its data. A name written inside a file stays visible."
                )
                % {"count": MAX_FILES, "size": filesizeformat(most)},
                required=False,
                widget=FilesInput(attrs={"data-most-bytes": most, "data-too-large": too_large_message()}),
            )
        self.alternatives = tuple(self.fields)
        if len(self.fields) == 1:
            next(iter(self.fields.values())).required = "remove" not in self.fields
        if is_revision:
            self.fields["changes"] = TextArea(
                label=_("What did you change, and why?"),
                help_text=_("Your reviewers read this, and see the earlier version with its feedback."),
                rows=4,
                longest=LONGEST_COMMENT,
            )

    def content(self) -> Content:
        values = self.cleaned_data
        return Content(
            values.get("text", ""),
            values.get("link", ""),
            values.get("files", ()),
            values.get("remove", ()),
            values.get("changes", ""),
        )


def score_name(line: Criterion) -> str:
    return f"score_{line.pk}"


def _comment_name(about: Criterion | None) -> str:
    return f"comment_{about.pk}" if about else "comment"


def score_field(line: Criterion, *, typed: bool = False) -> forms.Field:
    """A choice among levels or whole points, where the rubric has few and the score is not to be `typed`."""
    label = line.title if line.weight == 1 else f"{line.title} (× {write_number(line.weight)})"
    shared: dict[str, Any] = {"label": label, "help_text": formatted(line.description, line.assignment)}
    if line.levels and not typed:
        choices = [
            (as_typed(level["points"]), formatted_line(f"{write_number(level['points'])} · {level['label']}"))
            for level in line.levels
        ]
        widget = forms.RadioSelect(attrs={"class": "levels"})
    elif not typed and line.low % 1 == line.high % 1 == 0 and 2 <= line.high - line.low <= WIDEST_ROW:
        choices = [(str(points), str(points)) for points in range(int(line.low), int(line.high) + 1)]
        widget = forms.RadioSelect(attrs={"class": "points"})
    else:
        span = _("From %(low)s to %(high)s.") % {"low": write_number(line.low), "high": write_number(line.high)}
        levels = " ".join(f"{write_number(level['points'])} · {level['label']}." for level in line.levels)
        shared["help_text"] = format_html("{}{}", shared["help_text"], formatted_line(f"{span} {levels}".strip()))
        return NumberField(min_value=line.low, max_value=line.high, **shared)
    return forms.TypedChoiceField(choices=choices, coerce=float, widget=widget, **shared)


class ReviewForm(Form):
    """A student's form follows the `plan`. Staff pass none, and need write no comment."""

    def __init__(self, *args: Any, assignment: Assignment, plan: Plan | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rubric = list(filter(self.asks_for, assignment.criteria.all()))
        self.scored = [line for line in self.rubric if line.takes_score]
        self.plan = plan
        self.required = required_comments(plan, self.rubric) if plan else []
        self.topics: list[Criterion | None] = [*self.rubric, None] if self.rubric[1:] else [None]
        for line in self.scored:
            self.fields[score_name(line)] = score_field(line)
        for about in self.topics:
            self.fields[_comment_name(about)] = TextArea(
                label=_("Comment on “%(criterion)s”") % {"criterion": about.title} if about else _("Overall comment"),
                rows=3 if about else 5,
                longest=LONGEST_COMMENT,
                required=about in self.required,
            )
        self.fields["passages"] = PassagesField()
        for line in set(self.rubric) - set(self.scored):
            field = self.fields[_comment_name(line)]
            field.label, field.help_text = line.title, formatted(line.description, assignment)
        if plan:
            self.fields["comment"].help_text = _("Say what works, and what would make it better.")
            if least := why_too_short(plan, ""):
                for about in self.required:
                    field = self.fields[_comment_name(about)]
                    field.help_text = format_html("{} {}", field.help_text, least)

    def clean(self) -> None:
        super().clean()
        for name in map(_comment_name, self.required):
            if self.plan and name in self.cleaned_data and (why := why_too_short(self.plan, self.cleaned_data[name])):
                self.add_error(name, why)

    def comment_field(self, about: Topic) -> forms.BoundField:
        return self[about if isinstance(about, str) else _comment_name(about)]

    @staticmethod
    def asks_for(line: Criterion) -> bool:
        return not line.by_staff

    @property
    def lines(self) -> list[tuple[forms.BoundField | None, forms.BoundField | None]]:
        """Each criterion's score and its own comment, where it has them."""
        return [
            (
                self[score_name(line)] if line.takes_score else None,
                self[_comment_name(line)] if line in self.topics else None,
            )
            for line in self.rubric
        ]

    @staticmethod
    def values_of(verdict: Verdict) -> Values:
        scores = {score_name(line): as_typed(score) for line, score in verdict.scores.items()}
        passages = {"passages": as_value(verdict.passages)} if verdict.passages else {}
        return scores | passages | {_comment_name(about): text for about, text in verdict.comments.items()}

    def verdict(self) -> Verdict:
        values = self.cleaned_data
        return Verdict(
            {line: score for line in self.scored if (score := values[score_name(line)]) not in (None, "")},
            {about: text for about in self.topics if (text := values[_comment_name(about)])},
            values["passages"],
        )
