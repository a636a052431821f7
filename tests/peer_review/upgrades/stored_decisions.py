"""Stores flags, reports, voided reviews and a rater's figures as version 0.1.0 did, and migrates them.

python -m tests.peer_review.upgrades.stored_decisions
"""

import json
import os
from datetime import timedelta

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

# The review's state, its comment's visibility, its flag's state and its report's.
CASES = {
    "dismissed": ("submitted", "shown", "dismissed", "dismissed"),
    "hidden": ("submitted", "hidden", "hidden", "hidden"),
    "left out": ("excluded", "held", "excluded", "excluded"),
    "counted again": ("submitted", "shown", "open", "excluded"),
    "shown by an undo": ("submitted", "shown", "dismissed", "hidden"),
    "voided": ("void", "held", "open", "open"),
}


def store(apps):
    def create(model, **values):
        return apps.get_model("peer_review", model).objects.create(**values)

    course, now = create("Course", slug="old", title="Old"), timezone.now()
    assignment = create("Assignment", course=course, title="Essay", low=0, high=10)
    create("Plan", assignment=assignment, submit_by=now, review_by=now + timedelta(days=1))
    rater, author = (create("Rater", course=course, external_id=name) for name in ("rater", "author"))
    figures = dict.fromkeys(("ratings", "bias", "bias_low", "bias_high", "competence"), 1)
    details = {"gap": -0.25, "agreement": None, "erratic": True, "changed": False, "surprising": 2}
    create("RaterResult", assignment=assignment, rater=rater, details=details, **figures)
    for name, (state, visibility, flagged, reported) in CASES.items():
        work = create("Submission", assignment=assignment, external_id=name)
        review = create("Review", assignment=assignment, submission=work, rater=rater, state=state, submitted_at=now)
        comment = create("Comment", review=review, text="You idiot.", visibility=visibility)
        about = {"assignment": assignment, "review": review, "comment": comment}
        create("Flag", **about, reason="insulting", evidence=[{"reason": "insulting"}], priority=90, state=flagged)
        create("Report", review=review, student=author, text="Rude.", state=reported)
        if state == "void":
            entry = {"action": "void_review", "actor_kind": "person", "actor_key": 1, "details": {"review": review.pk}}
            create("AuditEntry", course=course, assignment=assignment, **entry)


def contents():
    from peer_review.domain.reviewing.progress import review_counts
    from peer_review.models import Assignment, Comment, RaterResult
    from peer_review.models.flags import Flag

    found = {
        name: [seen] for name, seen in Comment.objects.values_list("review__submission__external_id", "visibility")
    }
    for flag in Flag.objects.with_state().order_by("reason"):
        found[flag.review.submission.external_id].append(flag.state)
    found["report"] = {name: value for name, value in RaterResult.objects.get().details.items() if value is not None}
    return found | {"asked and done": review_counts(Assignment.objects.get()).select("asked", "done").row(0)}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "peer_review.site.settings"
    django.setup()
    executor = MigrationExecutor(connection)
    before = [("peer_review", "0001_initial")]
    executor.migrate(before)
    store(executor.loader.project_state(before).apps)
    call_command("migrate", verbosity=0)
    print(json.dumps(contents()))
