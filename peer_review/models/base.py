"""What several models share."""

from typing import Any, NoReturn, TypeVar

from django.db import models

ID_LENGTH = 255

Row = TypeVar("Row", bound=models.Model)


def one_of(name: str, field: str, choices: type[models.TextChoices]) -> models.CheckConstraint:
    return models.CheckConstraint(name=f"peer_review_{name}", condition=models.Q(**{f"{field}__in": choices.values}))


def check(name: str, condition: models.Q) -> models.CheckConstraint:
    return models.CheckConstraint(name=f"peer_review_{name}", condition=condition)


def unique(name: str, *fields: str, where: models.Q | None = None) -> models.UniqueConstraint:
    return models.UniqueConstraint(name=f"peer_review_{name}", fields=fields, condition=where)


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
