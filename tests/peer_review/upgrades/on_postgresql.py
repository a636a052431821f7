"""Fills the empty database at DATABASE_URL as the release that wrote the backup in PEER_REVIEW_DATA_DIR would have.

python -m tests.peer_review.upgrades.on_postgresql
"""

import os

import django
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder


def copy_stored_site():
    stored = {"ENGINE": "django.db.backends.sqlite3", "NAME": settings.DATA_DIR / "site.sqlite3"}
    connections.settings["stored"] = connections.configure_settings({"default": stored})["default"]
    applied = MigrationRecorder(connections["stored"]).applied_migrations()
    state = MigrationExecutor(connection).migrate(list(dict(sorted(applied)).items()))
    models = state.apps.get_models(include_auto_created=True)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            for row in model._base_manager.using("stored"):
                row.save_base(using="default", raw=True, force_insert=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "peer_review.site.settings"
    django.setup()
    copy_stored_site()
