"""What every form shares."""

from typing import Any

from django import forms
from django.db import models
from django.forms.renderers import DjangoTemplates
from django.http import HttpRequest

from peer_review.models.base import bounds_of
from peer_review.views.numbers import NumberField, WholeNumberField


class Renderer(DjangoTemplates):
    """Set on our own forms, so that a host's FORM_RENDERER neither changes them nor is changed."""

    form_template_name = "peer_review/forms/form.html"
    field_template_name = "peer_review/forms/field.html"


class Form(forms.Form):
    default_renderer = Renderer
    # Fields of which some must be filled in, so that none is labelled as optional.
    alternatives: tuple[str, ...] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("label_suffix", "")
        super().__init__(*args, **kwargs)


def field_of(model: type[models.Model], name: str, **options: Any) -> forms.Field:
    """A model's field with its label, length and bounds, so that a form repeats none of them."""
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field)
    if isinstance(field, models.IntegerField):
        options["min_value"], options["max_value"] = bounds_of(model, name)
        options.setdefault("form_class", WholeNumberField)
    elif isinstance(field, models.FloatField):
        options.setdefault("form_class", NumberField)
    made = field.formfield(**options)
    assert made is not None
    return made


class MomentField(forms.DateTimeField):
    """A date and time in the course's time zone."""

    widget = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")


MAX_CHARACTERS = 10_000


def long_text(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 6})
    return forms.CharField(label=label, help_text=help_text, max_length=MAX_CHARACTERS, widget=widget)


def posted_key(request: HttpRequest, button: str) -> int | None:
    text = request.POST[button]
    return int(text) if text.isdecimal() and len(text) < 19 else None
