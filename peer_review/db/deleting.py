"""Deleting a whole class's rows by their keys alone. Django would build an instance of most of them."""

from typing import Any

import polars as pl
from django.db import connection, models, transaction
from django.db.models.deletion import Collector
from django.db.models.signals import post_delete, pre_delete

from peer_review.db.bulk import delete_matching, in_parts, read_matching, stream_frame
from peer_review.models.base import relations_to

KEY = {"key": ("pk", pl.Int64)}


@transaction.atomic
def delete_rows(rows: models.QuerySet[Any]) -> None:
    """As `rows.delete()`, except that it is the database that refuses a restricted row, at the commit."""
    _delete(rows.model, stream_frame(rows, **KEY)["key"])


def _needs_instances(model: type[models.Model]) -> bool:
    """A receiver is given each row, and a host's model may have any kind of key."""
    return model._meta.app_label != "peer_review" or any(
        each.has_listeners(model) for each in (pre_delete, post_delete)
    )


def _delete(model: type[models.Model], keys: pl.Series) -> None:
    if keys.is_empty():
        return
    if _needs_instances(model):
        for part in in_parts(model._base_manager.all(), "pk", keys):
            part.delete()
        return
    for relation in relations_to(model):
        field, rule = relation.field, relation.on_delete
        pointing = field.model._base_manager.all()
        if rule is models.CASCADE and not _needs_instances(field.model):
            _delete(field.model, read_matching(pointing, field.attname, keys, **KEY)["key"])
        elif rule not in (models.DO_NOTHING, models.RESTRICT):
            for part in filter(models.QuerySet.exists, in_parts(pointing, field.attname, keys)):
                collector = Collector(connection.alias)
                rule(collector, field, part, connection.alias)
                collector.delete()
    delete_matching(model._base_manager.all(), keys)
