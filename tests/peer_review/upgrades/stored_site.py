"""A small simulated site, as each release stored it.

python -m tests.peer_review.upgrades.stored_site keep      when releasing: writes VERSION.zip and VERSION.json here
python -m tests.peer_review.upgrades.stored_site waiting   the same, for a site stopped with a grading run waiting
python -m tests.peer_review.upgrades.stored_site read      prints what the site in PEER_REVIEW_DATA_DIR holds
python -m tests.peer_review.upgrades.stored_site finish    the same, and what came of its waiting run
"""

import inspect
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
WAITING = "-waiting"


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


def open_everything():
    """Each waiting job fits its function, and staff can open each assignment."""
    from peer_review.domain.job_names import function_named
    from peer_review.models import Course, Job
    from tests.peer_review.cast import signed_in

    for job in Job.objects.all():
        inspect.signature(function_named(job.name)).bind(**job.arguments)
    course = Course.objects.get()
    teacher, pages = signed_in(course.raters.get(role="instructor")), [course.get_absolute_url()]
    pages += [each.get_absolute_url() + part for each in course.assignments.all() for part in ("", "grades/")]
    for address in pages:
        assert teacher.get(address, follow=True, SERVER_NAME="localhost").status_code == 200, address


def finish():
    from peer_review import host
    from peer_review.models import Assignment
    from tests.peer_review.cast import run_jobs

    before = Assignment.objects.get(title="Waiting")
    run_jobs()
    after = Assignment.objects.get(title="Waiting")
    host.release_grades(after)
    grades = after.grades.filter(value__isnull=False).count()
    return {"states": [before.state, after.state], "grades": grades, "released": len(host.released_grades(after))}


def keep(waiting):
    from peer_review import host
    from tests.peer_review.cast import make_cast
    from tests.peer_review.page_data import make_page_data

    cast = make_cast()
    if waiting:
        cast.released("Released")
        host.close_assignment(cast.rated("Waiting"))
    else:
        make_page_data(cast)
    name = version("consensus-grading") + (WAITING if waiting else "")
    call_command("backup", HERE / f"{name}.zip")
    (HERE / f"{name}.json").write_text(json.dumps(contents(), indent=1) + "\n")


if __name__ == "__main__":
    action = sys.argv[1]
    keeping = action in ("keep", "waiting")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DJANGO_SETTINGS_MODULE"] = "peer_review.site.settings"
        if keeping:
            os.environ.update(PEER_REVIEW_DATA_DIR=scratch, DATABASE_URL="", CELERY_BROKER_URL="")
            os.environ.update(PEER_REVIEW_SECRET_KEY="", PEER_REVIEW_ALLOWED_PRIVATE_HOSTS="127.0.0.1")
        django.setup()
        call_command("migrate", verbosity=0)
        if keeping:
            keep(action == "waiting")
        else:
            found = contents()
            open_everything()
            print(json.dumps(found | ({"finished": finish()} if action == "finish" else {})))
