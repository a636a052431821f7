"""The rubric editor: one small form for each criterion."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from peer_review.domain.assignments.editing import MAX_CRITERIA
from peer_review.errors import Refused
from peer_review.models import Criterion
from peer_review.models.base import MAX_TEXT
from peer_review.views.forms import Form, field_of
from peer_review.views.numbers import NumberField, with_decimal_point, write_number
from peer_review.views.reviewing.fields import TextArea
from peer_review.views.touched import fingerprint

LEVEL = re.compile(r"(?P<points>-?\d{1,7}(?:[.,]\d{1,6})?)(?:\s*[:=)–—-]\s*|\.?\s+)(?P<label>\S.*)")
# As in "9-10: Excellent" or "9 to 10 Excellent", which LEVEL would read as 9 points.
RANGE = re.compile(r"-?[\d.,]+(?:\s*[-–—~]\s*|\s+(?:to|or|a|até|ou)\s+|\s*\.\.+\s*)-?\d", re.IGNORECASE)
SCORING = ("kind", "low", "high", "weight")


def parse_levels(text: str) -> list[dict[str, Any]]:
    levels = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        if RANGE.match(line):
            message = _(
                "“%(line)s”: a level has one number of points, followed by a colon. "
                "For ranges, choose “Points” and describe the ranges under what reviewers should look for."
            )
            raise forms.ValidationError(message, params={"line": line[:60]})
        if not (found := LEVEL.fullmatch(line)):
            raise forms.ValidationError(
                _("“%(line)s”: start each line with its points, then describe the level."), params={"line": line[:60]}
            )
        levels.append({"points": float(with_decimal_point(found["points"])), "label": found["label"]})
    if not levels:
        raise forms.ValidationError(forms.Field.default_error_messages["required"])
    return levels


class CriterionForm(Form):
    use_required_attribute = False

    key = forms.CharField(widget=forms.HiddenInput, required=False, strip=False)
    title = field_of(Criterion, "title", label=_("Name"))
    description = TextArea(
        label=_("What reviewers should look for"), rows=2, longest=MAX_TEXT, indented=True, required=False
    )
    kind = forms.ChoiceField(
        label=_("Scoring"),
        choices=[("points", _("Points")), ("levels", _("Described levels")), ("comments", _("Comments only"))],
        initial="points",
    )
    low = NumberField(label=_("From"), initial=0, required=False)
    high = NumberField(label=_("To"), initial=10, required=False)
    weight = NumberField(label=_("Weight"), initial=1)
    levels = TextArea(
        label=_("Levels"),
        help_text=_("One on each line: its points, then what earns them."),
        initial=_("3: Excellent\n2: Good\n1: Needs work\n0: Missing"),
        rows=4,
        longest=MAX_TEXT,
        required=False,
    )
    comment_required = forms.BooleanField(label=_("Require a comment on this criterion"), required=False)
    by_staff = forms.BooleanField(label=_("Staff mark this, and peers do not"), required=False)

    def __init__(self, data: QueryDict | None, prefix: str, stored: Criterion | None, frozen: bool) -> None:
        initial = {}
        if stored:
            initial = {
                name: getattr(stored, name) for name in ("key", "title", "description", "comment_required", "by_staff")
            }
            initial |= {name: getattr(stored, name) for name in ("low", "high", "weight")}
        if stored and not stored.takes_score:
            initial["kind"] = "comments"
        if stored and stored.levels:
            lines = (f"{write_number(level['points'])}: {level['label']}" for level in stored.levels)
            initial |= {"kind": "levels", "levels": "\n".join(lines)}
        super().__init__(data, prefix=prefix, initial=initial)
        self.stored, self.frozen = stored, frozen and stored is not None
        for name in SCORING:
            self.fields[name].disabled = self.frozen

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.frozen and self.stored:
            # A page sends these only if it was opened before the rubric was first used.
            for name in (name for name in SCORING if self.add_prefix(name) in self.data):
                field = self.base_fields[name]
                if field.has_changed(field.to_python(self[name].initial), self[name].data):
                    self.add_error(name, _("Scores came in while you were editing, so this can no longer change."))
            values |= {name: getattr(self.stored, name) for name in ("low", "high", "weight")}
        if values.get("kind") == "comments":
            values |= {"low": 0, "high": 0, "levels": [], "by_staff": False}
        elif values.get("kind") != "levels":
            values["levels"] = []
            for name in ("low", "high"):
                if name in values and values[name] is None:
                    self.add_error(name, self.fields[name].error_messages["required"])
        elif "levels" in values:
            try:
                values["levels"] = parse_levels(values["levels"])
            except forms.ValidationError as error:
                self.add_error("levels", error)
            else:
                points = [level["points"] for level in values["levels"]]
                values |= {"low": min(points), "high": max(points)}
        # As a range, 0 to 0 would mean comments only.
        if not self.errors and values["kind"] != "comments" and values["low"] == values["high"]:
            self.add_error("levels" if values["levels"] else "high", _("The highest score must be above the lowest."))
        return values


class RubricEditor:
    """The criteria are those that the page lists under `criterion`, in its order.

    `borrowed` ones are shown in place of the assignment's own, with which what is sent back is still matched.
    """

    def __init__(
        self,
        data: QueryDict | None,
        criteria: Sequence[Criterion],
        *,
        frozen: bool = False,
        borrowed: Sequence[Criterion] | None = None,
    ) -> None:
        self.frozen = frozen
        self.blank = CriterionForm(None, "new", None, frozen)
        if data is None:
            self.forms = _showing(borrowed or criteria, frozen)
            # The fingerprint of the rubric that was stored when the page was opened.
            self.shown = _fingerprint(_showing(criteria, frozen))
            return
        self.shown = data.get("shown_rubric", "")
        stored = {line.key: line for line in criteria}
        # A page without scripts always holds the blank form, which counts only once something is typed in it.
        untouched = not CriterionForm(data, "new", None, frozen).has_changed()
        self.forms = [
            # A prefix of its own, so that the blank form can be offered again beside it.
            CriterionForm(*_renamed(data, prefix, f"c{n}"), stored.get(data.get(f"{prefix}-key", "")), frozen)
            for n, prefix in enumerate(data.getlist("criterion")[: MAX_CRITERIA + 1])
            if not (prefix == "new" and untouched)
        ]

    @cached_property
    def is_touched(self) -> bool:
        return _fingerprint(self.forms) != self.shown

    def refuse_if_overtaken(self, stored: Sequence[Criterion]) -> None:
        """Two people's changes to a rubric cannot be joined. Once told so, the later one can save over the earlier."""
        shown, self.shown = self.shown, _fingerprint(_showing(stored, self.frozen))
        if self.shown not in (shown, _fingerprint(self.forms)):
            raise Refused(
                gettext(
                    "The rubric was changed elsewhere while you were editing. "
                    "Open Settings in a new tab to see it, or save again to replace it with yours."
                )
            )

    def is_valid(self) -> bool:
        return all([form.is_valid() for form in self.forms])  # noqa: C419  (every form is to show its errors)

    def criteria(self) -> list[Criterion]:
        """Files name a criterion by its key, so a reworded one takes its new name as key until the rubric is used."""
        criteria = []
        for form in self.forms:
            values = {name: value for name, value in form.cleaned_data.items() if name not in ("key", "kind")}
            criteria.append(Criterion(key=self._key(form), **values))
        return criteria

    def former_keys(self) -> dict[str, str]:
        return {self._key(form): form.stored.key for form in self.forms if form.stored}

    def _key(self, form: CriterionForm) -> str:
        title, stored = str(form.cleaned_data["title"]), form.stored
        taken = stored and any(other.cleaned_data["title"] == stored.key for other in self.forms if other is not form)
        return stored.key if stored and (self.frozen or (stored.title == title and not taken)) else title


def _showing(criteria: Sequence[Criterion], frozen: bool) -> list[CriterionForm]:
    return [CriterionForm(None, f"c{n}", line, frozen) for n, line in enumerate(criteria)]


def _fingerprint(lines: Sequence[CriterionForm]) -> str:
    """Levels count only where they are chosen: otherwise their box holds an example, in the reader's language."""
    return fingerprint(
        field for line in lines for field in line if field.name != "levels" or line["kind"].value() == "levels"
    )


def _renamed(data: QueryDict, old: str, new: str) -> tuple[QueryDict, str]:
    own = QueryDict(mutable=True)
    for name in CriterionForm.base_fields:
        if f"{old}-{name}" in data:
            own[f"{new}-{name}"] = str(data[f"{old}-{name}"])
    return own, new
