"""The name under which each job is stored, so that its function can move while rows wait.

A name, and the arguments that go with it, change only with a migration. A module is imported when its job first runs.
"""

from collections.abc import Callable

from django.utils.module_loading import import_string

PACKAGE = "peer_review.domain."
PATHS = {
    "courses.count": "courses.attention.count_attention",
    "courses.purge": "courses.deletion.purge_course",
    "courses.recount": "courses.counting.recount_course",
    "essays.learn": "essays.learning.form_opinion",
    "exports.make": "exports.prepared.make_export",
    "exports.forget": "exports.prepared.forget_export",
    "flags.start": "flags.analysis.start",
    "flags.divide_screening": "flags.screening.divide_screening",
    "flags.screen": "flags.screening.screen",
    "flags.divide": "flags.analysis.divide",
    "flags.read": "flags.analysis.read_chunk",
    "flags.conclude": "flags.analysis.conclude",
    "grades.refresh": "grades.upgrading.refresh_after_upgrade",
    "grading.run": "grading.runs.execute_run",
    "imports.pull": "imports.pulls.run_pull",
    "imports.forget_pull": "imports.pulls.forget_pull",
    "imports.forget_upload": "imports.uploads.forget_upload",
    "long_actions.see_through": "long_actions.handing_over.see_through",
    "long_actions.forget": "long_actions.handing_over.forget_action",
    "lti.plan": "lti.passback.plan",
    "lti.join_people": "lti.passback.join_people",
    "lti.sync_roster": "lti.roster.sync",
    "lti.send": "lti.sending.send",
    "mail.announce_release": "mail.announcements.announce_release",
    "mail.remind": "mail.reminders.remind",
    "mail.reset": "mail.resets.send_reset",
    "mail.send": "mail.sending.send_waiting",
    "rater_reports.compare": "rater_reports.comparisons.compare_methods",
    "reader.prepare": "reader.renditions.prepare",
    "reviewing.allocate": "reviewing.allocation.allocate_reviews",
    "reviewing_grades.score": "reviewing_grades.scoring.score_reviewers",
    "self_paced.announce_work": "self_paced.announcements.announce_work",
    "self_paced.recount": "self_paced.upkeep.recount_queue",
    "webhooks.deliver": "webhooks.delivery.deliver",
}
_NAMES = {PACKAGE + path: name for name, path in PATHS.items()}


def name_of(function: Callable[..., None]) -> str:
    return _NAMES[f"{function.__module__}.{function.__name__}"]


def function_named(name: str) -> Callable[..., None]:
    function: Callable[..., None] = import_string(PACKAGE + PATHS[name])
    return function
