"""Version 0.1.0 stored a waiting job under its function's path."""

import hashlib
import json
from typing import Any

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


def _key(name: str, arguments: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()


def rename_jobs(tables: dict[str, Any]) -> None:
    for job in tables["Job"].filter(name__in=NAMES).iterator():
        job.name = NAMES[job.name]
        job.key = _key(job.name, job.arguments)
        job.save(update_fields=["name", "key"])


def queue(tables: dict[str, Any], course_id: int, name: str, **arguments: Any) -> None:
    tables["Job"].create(course_id=course_id, name=name, arguments=arguments, key=_key(name, arguments))
