"""Telling what someone changed on a page from what the page only showed them.

What is stored may have changed since, in another tab. So the page carries a fingerprint of each value that it showed.
"""

import hashlib
from collections.abc import Iterable

from django import forms


def fingerprint(fields: Iterable[forms.BoundField], *, as_stored: bool = False) -> str:
    """The same for fields as they were shown, and as a browser sends them back untouched."""
    return hashlib.sha256(repr([_reading(each, as_stored) for each in fields]).encode()).hexdigest()[:16]


def _reading(bound: forms.BoundField, as_stored: bool) -> str:
    field = bound.field
    if as_stored:
        value = field.prepare_value(bound.initial)
    else:
        # A field that is disabled by now may have been typed in before.
        value = bound.data if bound.html_name in bound.form.data else bound.value()
    try:
        return str(field.prepare_value(field.to_python(field.prepare_value(value))))
    except forms.ValidationError:
        return str(field.widget.format_value(value))
