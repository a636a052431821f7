"""Fields that several of these forms share."""

from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator
from django.http import Http404

from peer_review.domain.reviewing.deadlines import plan_of
from peer_review.models import Assignment
from peer_review.models.reviewing import Plan


def plan_or_404(assignment: Assignment) -> Plan:
    if (plan := plan_of(assignment)) is None:
        raise Http404
    return plan


def plain_text(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def as_typed(number: float) -> str:
    return format(number, ".12g")


class TextArea(forms.CharField):
    """Has no `maxlength`, with which a browser would cut pasted text short without a word."""

    def __init__(self, *, rows: int, longest: int, indented: bool = False, **options: Any) -> None:
        self.indented = indented
        widget = forms.Textarea(attrs={"rows": rows})
        super().__init__(widget=widget, strip=False, validators=[MaxLengthValidator(longest)], **options)

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        text = plain_text(typed)
        # The first line of an `indented` text may be code.
        indent = typed[: len(typed) - len(typed.lstrip())].rpartition("\n")[2]
        return indent + text if text and self.indented else text
