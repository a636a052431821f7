"""What an instructor must say about a ratings file: the title and scale of new assignments, and what labels mean."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from consensus_grading import Criterion, Rubric
from consensus_grading.errors import InputError
from consensus_grading.files.ranges import Stated
from peer_review.domain.assignments.editing import MAX_CRITERIA
from peer_review.domain.imports.ratings import Target
from peer_review.views.forms import Form
from peer_review.views.imports.reading import field_name
from peer_review.views.numbers import NumberField

LABELS_ASKED = 30


class ScalesForm(Form):
    def __init__(
        self,
        *args: Any,
        targets: Sequence[Target],
        stated: Stated,
        labels: Sequence[str],
        ask_title: bool,
        ask_sharing: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._new = [target for target in targets if target.needs_scale]
        criteria = list(dict.fromkeys(name for target in self._new for name in target.criteria if name))
        # Ranges differ either between criteria or, where there is only one, between assignments.
        self.by_criterion = len(criteria) > 1
        parts = criteria if self.by_criterion else [target.name for target in self._new]
        self._parts = parts if 1 < len(parts) <= MAX_CRITERIA else []
        # More than these are no labels but mistakes, which the import then lists by row.
        self._labels = labels if len(labels) <= LABELS_ASKED else []
        if ask_title:
            self.fields["title"] = forms.CharField(label=_("Title"), max_length=200)
        if self._new:
            self.fields["low"] = NumberField(label=_("Lowest score"))
            self.fields["high"] = NumberField(label=_("Highest score"))
        for part in self._parts:
            own = {"low": _("%(name)s: from"), "high": _("%(name)s: to")}
            own |= {"weight": _("%(name)s: weight")} if self.by_criterion else {}
            for prefix, label in own.items():
                self.fields[field_name(prefix, part)] = NumberField(label=label % {"name": part}, required=False)
        self._start_from(stated)
        for label in self._labels:
            self.fields[field_name("label", label)] = NumberField(label=label[:80], required=False)
            self.fields[field_name("missing", label)] = forms.BooleanField(label=_("No score"), required=False)
        if ask_sharing:
            self.fields["for_authors"] = forms.BooleanField(
                label=_("The comments were written for the authors to read"),
                help_text=_("Otherwise only staff see them. You can change this later."),
                required=False,
            )

    def _start_from(self, stated: Stated) -> None:
        """Offers the ranges that the headings state."""
        names = {name for target in self._new for name in target.criteria}
        for end in ("low", "high"):
            values = {name: getattr(stated[name], end) if name in stated else None for name in names}
            is_shared = len(set(values.values())) == 1
            for name, value in values.items():
                field = end if is_shared else field_name(end, name)
                if value is not None and field in self.fields:
                    self.initial.setdefault(field, value)
                    # With a range for every criterion, the common one is not needed.
                    self.fields[end].required = is_shared or None in values.values()

    @property
    def own_ranges(self) -> list[tuple[str, list[forms.BoundField]]]:
        prefixes = ("low", "high", "weight") if self.by_criterion else ("low", "high")
        return [(part, [self[field_name(prefix, part)] for prefix in prefixes]) for part in self._parts]

    @property
    def has_own_ranges(self) -> bool:
        return any(field.value() for _part, fields in self.own_ranges for field in fields)

    @property
    def label_fields(self) -> list[list[forms.BoundField]]:
        return [[self[field_name(prefix, label)] for prefix in ("label", "missing")] for label in self._labels]

    def labels(self) -> dict[str, float | None]:
        given = {label: self.cleaned_data[field_name("label", label)] for label in self._labels}
        missing = [label for label in self._labels if self.cleaned_data[field_name("missing", label)]]
        return {label: points for label, points in given.items() if points is not None} | dict.fromkeys(missing)

    def rubrics(self) -> dict[str, Rubric]:
        if any(len(target.criteria) > MAX_CRITERIA for target in self._new):
            raise InputError(_("A rubric needs 1 to %(most)s criteria.") % {"most": MAX_CRITERIA})
        return {
            target.name: Rubric(
                tuple(self._criterion(target, name) for name in [*filter(None, target.criteria)] or [""])
            )
            for target in self._new
        }

    def _criterion(self, target: Target, name: str) -> Criterion:
        def value(prefix: str) -> float:
            own = self.cleaned_data.get(field_name(prefix, name if self.by_criterion else target.name))
            if own is None and (own := self.cleaned_data.get(prefix, 1)) is None:
                raise InputError(_("Give “%(name)s” its range.") % {"name": name})
            return float(own)

        return Criterion(name, value("low"), value("high"), value("weight"))
