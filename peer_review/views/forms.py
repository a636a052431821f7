"""What every form shares."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    """Set on our own forms, so that a host's FORM_RENDERER neither changes them nor is changed."""

    form_template_name = "peer_review/forms/form.html"
    field_template_name = "peer_review/forms/field.html"


class Form(forms.Form):
    default_renderer = Renderer

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("label_suffix", "")
        super().__init__(*args, **kwargs)


class MomentField(forms.DateTimeField):
    """A date and time in the course's time zone."""

    widget = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
