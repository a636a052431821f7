"""Fields that several of these forms share."""

from typing import Any

from django import forms

MAX_CHARACTERS = 10_000


def long_text(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 6})
    return forms.CharField(label=label, help_text=help_text, max_length=MAX_CHARACTERS, widget=widget)
