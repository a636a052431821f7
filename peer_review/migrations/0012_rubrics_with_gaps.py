from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_released_grades(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A criterion that nobody scored used to be left out. Where students have seen such grades, that stays so."""
    assignments = apps.get_model("peer_review", "Assignment").objects.using(schema_editor.connection.alias)
    assignments.filter(released_at__isnull=False).update(blank_means="skip")


class Migration(migrations.Migration):
    dependencies = [
        ("peer_review", "0011_pull_previews"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="criterion",
            name="peer_review_criterion_scale",
        ),
        migrations.AddField(
            model_name="assignment",
            name="blank_means",
            field=models.CharField(
                choices=[
                    ("hold", "Hold work that nobody scored on a criterion"),
                    ("zero", "It counts as the lowest score"),
                    ("skip", "It does not apply: grade the work on the other criteria"),
                ],
                default="hold",
                max_length=4,
                verbose_name="when a criterion has no score",
            ),
        ),
        migrations.AddField(
            model_name="criterion",
            name="by_staff",
            field=models.BooleanField(default=False, verbose_name="staff mark this, and peers do not"),
        ),
        migrations.AddField(
            model_name="result",
            name="staff_part",
            field=models.FloatField(db_default=0),
        ),
        migrations.AddConstraint(
            model_name="criterion",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("low__lt", models.F("high")), ("weight__gt", 0)),
                    models.Q(("by_staff", False), ("high", 0), ("low", 0)),
                    _connector="OR",
                ),
                name="peer_review_criterion_scale",
            ),
        ),
        migrations.RunPython(keep_released_grades, migrations.RunPython.noop),
    ]
