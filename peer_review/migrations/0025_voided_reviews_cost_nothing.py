"""Staff who voided a review were told that it would never count for or against its writer.

Such a review is now left out, which would make it owed and not done. As an optional one it is neither.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def excuse_writers(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    reviews, optional, entries = (
        apps.get_model("peer_review", name).objects.using(schema_editor.connection.alias)
        for name in ("Review", "OptionalReview", "AuditEntry")
    )
    voided = entries.filter(action="void_review", actor_kind="person", assignment__plan__isnull=False)
    for details in voided.values_list("details", flat=True):
        for review in reviews.filter(pk=details.get("review"), kind="peer", state="excluded"):
            optional.get_or_create(review=review)


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0024_self_paced_queue")]

    operations = [migrations.RunPython(excuse_writers, migrations.RunPython.noop)]
