"""Holding a row to its model's rules. Every way in reaches them through here, so none has rules of its own."""

from collections.abc import Collection, Mapping
from copy import copy
from datetime import datetime
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review.errors import InvalidValues


def validate(row: models.Model, names: Collection[str] | None = None) -> None:
    """Check these fields, or all, and then the rules between fields. What is stored and untouched is never refused."""
    fields = {field.name: field for field in row._meta.fields if not field.is_relation and not field.primary_key}
    errors: dict[str, list[str]] = {}
    for name, field in fields.items():
        if field.editable and (names is None or name in names):
            try:
                setattr(row, name, _cleaned(field, row))
            except ValidationError as error:
                errors[name] = error.messages
    try:
        if not errors:
            row.validate_unique(exclude=None if names is None else fields.keys() - set(names))
            row.clean()
    except ValidationError as error:
        errors = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
    if errors:
        raise InvalidValues(errors, {name: capfirst(str(field.verbose_name)) for name, field in fields.items()})


def _cleaned(field: "models.Field[Any, Any]", row: models.Model) -> Any:
    """Adds what Django leaves to forms."""
    value = field.to_python(getattr(row, field.attname))
    if value is None and not field.null:
        raise ValidationError(field.error_messages["null"])
    if isinstance(value, str) and not value.strip() and not field.blank:
        raise ValidationError(field.error_messages["blank"])
    if isinstance(value, str) and "\0" in value:
        raise ValidationError(_("Null characters are not allowed."))
    if isinstance(value, datetime) and timezone.is_naive(value):
        raise ValidationError(_("Give the time with its time zone."))
    # Years at the calendar's ends overflow when they change time zone.
    if isinstance(value, datetime) and not 1 < value.year < 9999:
        raise ValidationError(_("This date is too far away."))
    return value if value in field.empty_values and (field.blank or field.null) else field.clean(value, row)


def require_settings(model: type[models.Model], names: Collection[str]) -> None:
    """Refuse a misspelt name, and what only the product may set."""
    allowed = [f.name for f in model._meta.fields if f.editable and not f.is_relation and not f.primary_key]
    if unknown := [name for name in names if name not in allowed]:
        message = _("“%(name)s” is not a setting. These are: %(names)s.")
        raise InputError([message % {"name": name, "names": ", ".join(allowed)} for name in unknown])


def change(row: models.Model, values: Mapping[str, Any]) -> list[str]:
    """Check and save the values that differ, and return their names. A refusal leaves the row as it was."""
    require_settings(type(row), values)
    changed = [name for name, value in values.items() if getattr(row, name) != value]
    draft = copy(row)
    for name in changed:
        setattr(draft, name, values[name])
    validate(draft, None if row._state.adding else changed)
    for name in changed:
        setattr(row, name, getattr(draft, name))
    row.save(update_fields=None if row._state.adding else changed)
    return changed
