"""Assignments that were pulled earlier, and have no column yet, must not get a second one unasked either."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

PULLED = r"^[^/]+/(assignments|workshop)/[0-9]+$"


def ask(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    database = editor.connection.alias
    assignments = apps.get_model("peer_review", "Assignment").objects.using(database)
    settings = apps.get_model("peer_review", "LtiPassback").objects.using(database)
    for key in assignments.filter(external_id__regex=PULLED, lti_columns=None).values_list("pk", flat=True):
        settings.get_or_create(assignment_id=key)
        settings.filter(assignment_id=key, paused=False).update(question="pulled")


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0018_lms_questions_and_retries")]

    operations = [migrations.RunPython(ask, migrations.RunPython.noop)]
