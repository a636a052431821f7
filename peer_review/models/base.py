"""What several models share."""

import re
from string import ascii_lowercase
from typing import Any, NoReturn, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

ID_LENGTH = 255
MAX_TEXT = 100_000
# How the random id of an erased person, or of their work, begins.
ERASED = "erased-"
_ERASED_ID = re.compile(rf"\b{ERASED}[a-z]{{12}}\b")

Row = TypeVar("Row", bound=models.Model)


def new_erased_id() -> str:
    return ERASED + get_random_string(12, ascii_lowercase)


def without_erased_ids(names: str) -> str:
    return _ERASED_ID.sub(lambda _id: _("Erased person"), names)


def one_of(name: str, field: str, choices: type[models.TextChoices]) -> models.CheckConstraint:
    return models.CheckConstraint(name=f"peer_review_{name}", condition=models.Q(**{f"{field}__in": choices.values}))


def check(name: str, condition: models.Q) -> models.CheckConstraint:
    return models.CheckConstraint(name=f"peer_review_{name}", condition=condition)


def unique(name: str, *fields: str, where: models.Q | None = None) -> models.UniqueConstraint:
    return models.UniqueConstraint(name=f"peer_review_{name}", fields=fields, condition=where)


def between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def bounds_of(model: type[models.Model], name: str) -> tuple[Any, Any]:
    """A number field's lowest and highest value, so that a form and the API's schema can show them."""
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field)
    limits = {type(rule): getattr(rule, "limit_value", None) for rule in field.validators}
    return limits.get(MinValueValidator), limits.get(MaxValueValidator)


def relations_to(model: type[models.Model]) -> list[models.ForeignObjectRel]:
    """Every foreign key that points at the model."""
    fields = model._meta.get_fields(include_hidden=True)
    return [field for field in fields if isinstance(field, models.ForeignObjectRel) and not field.many_to_many]


class JSONText(models.JSONField):
    """JSON that no query looks into. PostgreSQL would otherwise take it apart and convert each number."""

    def get_internal_type(self) -> str:
        return "TextField"


class ImmutableError(TypeError):
    """A record of what happened was about to be rewritten."""


class AppendOnlyQuerySet(models.QuerySet[Row]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise ImmutableError(f"{self.model.__name__} rows never change")


class AppendOnly(models.Model):
    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ImmutableError(f"{type(self).__name__} rows never change")
        super().save(*args, **kwargs)
