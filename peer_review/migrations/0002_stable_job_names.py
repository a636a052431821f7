"""Waiting jobs were stored under their function's path."""

import hashlib
import json

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

NAMES = {
    "feedback.attention.count_course": "courses.count",
    "deletion.purge_course": "courses.purge",
    "essays.learning.form_opinion": "essays.learn",
    "flags.analysis.start": "flags.start",
    "flags.analysis.divide": "flags.divide",
    "flags.analysis.read_chunk": "flags.read",
    "flags.analysis.conclude": "flags.conclude",
    "grading.execute_run": "grading.run",
    "importing.pulls.run_pull": "imports.pull",
    "importing.pulls.forget_pull": "imports.forget_pull",
    "importing.uploads.forget_upload": "imports.forget_upload",
    "lti.passback.plan": "lti.plan",
    "lti.passback.join_people": "lti.join_people",
    "lti.roster.sync": "lti.sync_roster",
    "lti.sending.send": "lti.send",
    "notices.occasions.announce_release": "mail.announce_release",
    "notices.occasions.remind": "mail.remind",
    "notices.sending.send_waiting": "mail.send",
    "comparisons.compare_methods": "rater_reports.compare",
    "reviewing.allocation.allocate_reviews": "reviewing.allocate",
    "feedback.reviewing_grades.score_reviewers": "reviewing_grades.score",
    "webhooks.delivery.deliver": "webhooks.deliver",
}


def rename_jobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("peer_review", "Job").objects.using(schema_editor.connection.alias)
    for job in jobs.filter(name__in=NAMES).iterator():
        job.name = NAMES[job.name]
        job.key = hashlib.sha256(json.dumps([job.name, job.arguments], sort_keys=True).encode()).hexdigest()
        job.save(update_fields=["name", "key"])


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0001_initial")]
    operations = [migrations.RunPython(rename_jobs)]
