"""A small simulated site, as each release stored it.

python -m tests.peer_review.upgrades.stored_site keep    when releasing: writes VERSION.zip and VERSION.json here
python -m tests.peer_review.upgrades.stored_site read    prints what the site in PEER_REVIEW_DATA_DIR holds
"""

import json
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import django
from django.apps import apps
from django.core.management import call_command

HERE = Path(__file__).parent


def contents():
    """What users would miss, read as the product reads it."""
    from peer_review.domain.grading.explanation import explain_to_student
    from peer_review.models import Assignment
    from peer_review.models.reviewing import Attachment
    from peer_review.models.secrets import decrypt
    from peer_review.models.webhooks import Webhook

    released = Assignment.objects.filter(released_at__isnull=False).earliest("pk")
    grades = {}
    for student in released.course.raters.filter(role="student"):
        seen = explain_to_student(released, student)
        grades[student.external_id] = {
            "grade": str(seen.value),
            "steps": {step.kind: str(step.points) for step in seen.steps},
            "comments": sorted(comment.text for review in seen.reviews for comment in review.comments),
        }
    counts = {model.__name__: model.objects.count() for model in apps.get_app_config("peer_review").get_models()}
    return {
        "rows": {name: count for name, count in counts.items() if count},
        "grades": grades,
        "files": [attachment.file.read().hex() for attachment in Attachment.objects.order_by("pk")],
        "secret lengths": [len(decrypt(hook.encrypted_secret)) for hook in Webhook.objects.order_by("pk")],
    }


def keep():
    from tests.peer_review.cast import make_cast
    from tests.peer_review.page_data import make_page_data

    make_page_data(make_cast())
    release = version("consensus-grading")
    call_command("backup", HERE / f"{release}.zip")
    (HERE / f"{release}.json").write_text(json.dumps(contents(), indent=1) + "\n")


if __name__ == "__main__":
    keeping = sys.argv[1] == "keep"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DJANGO_SETTINGS_MODULE"] = "peer_review.site.settings"
        if keeping:
            os.environ.update(PEER_REVIEW_DATA_DIR=scratch, DATABASE_URL="", CELERY_BROKER_URL="")
            os.environ.update(PEER_REVIEW_SECRET_KEY="", PEER_REVIEW_ALLOWED_PRIVATE_HOSTS="127.0.0.1")
        django.setup()
        call_command("migrate", verbosity=0)
        if keeping:
            keep()
        else:
            print(json.dumps(contents()))
