"""A large course's exports, which a worker makes and keeps for the person who asked."""

import hashlib
import json
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone, translation

from consensus_grading.errors import GradingError
from peer_review.domain import jobs
from peer_review.domain.exports.kinds import write_export
from peer_review.domain.exports.receivers import delete_files
from peer_review.models import Actor, Assignment, Course
from peer_review.models.exports import FOLDER, Export

# Up to this many people, the slowest file takes about a second.
MAX_PEOPLE_AT_ONCE = 5000
KEPT = timedelta(hours=2)
MAX_READINGS = 3
# These go on all day in a large course, and make nothing in a file untrue. Any other action outdates it.
HARMLESS = (
    "add_ratings",
    "appeal",
    "join",
    "give_sign_in_link",
    "give_sign_in_links",
    "export_essays",
    "export_person",
)
# So does the arrival of new students from a platform.
ARRIVALS = Q(action="enrol", details__updated=0, actor_kind__in=("system", "token"))


def needs_worker(course: Course) -> bool:
    return course.raters.all()[MAX_PEOPLE_AT_ONCE:].exists()


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def wanted(course: Course, assignment: Assignment | None, kind: str, options: dict[str, Any], by: Actor) -> Export:
    """Not saved. `write_export` makes its file at once, and `prepare` leaves that to a worker."""
    language = translation.get_language()
    key = _digest(assignment and assignment.pk, kind, options, language)
    which = {"assignment": assignment, "kind": kind, "options": options, "language": language, "key": key}
    return Export(course=course, actor_kind=by.kind, actor_key=by.key, **which)


def exports_of(course: Course, by: Actor) -> QuerySet[Export]:
    return course.exports.filter(actor_kind=by.kind, actor_key=by.key, asked_at__gt=timezone.now() - KEPT)


def _stamp(export: Export) -> str:
    """Whatever changes a pending grade raises its assignment's revision, and a release or an erasure is in the log."""
    assignments, log = (
        export.course.assignments.all(),
        export.course.audit_entries.exclude(Q(action__in=HARMLESS) | ARRIVALS),
    )
    if key := export.assignment_id:
        assignments, log = assignments.filter(pk=key), log.filter(Q(assignment=key) | Q(assignment=None))
    return _digest(
        list(assignments.order_by("pk").values_list("pk", "revision")), log.aggregate(Count("pk"), Max("pk"))
    )


def is_outdated(export: Export) -> bool:
    return export.stamp != _stamp(export)


def is_stored(export: Export) -> bool:
    """A restored site has the row without the file."""
    return bool(export.file.name) and default_storage.exists(export.file.name)


def is_ready(export: Export) -> bool:
    return is_stored(export) and not is_outdated(export)


@transaction.atomic
def prepare(export: Export, *, afresh: bool = False) -> None:
    """Have a worker make it, unless it is under way. One that is ready stays too, unless it is wanted `afresh`.

    Whoever asks again for a file that they have downloaded wants the reviews and students that have come since.
    """
    # Not `lock_course`, which would have every page count the class again.
    Course.objects.select_for_update(no_key=True).get(pk=export.course_id)
    earlier = exports_of(export.course, export.by).filter(key=export.key).first()
    if earlier and (earlier.is_under_way or (not afresh and not earlier.downloaded and is_ready(earlier))):
        return
    export.course.exports.filter(actor_kind=export.actor_kind, actor_key=export.actor_key, key=export.key).delete()
    export.save()
    token = str(export.token)
    jobs.enqueue(make_export, export.course_id, token=token)
    # Under no course, so that it also finds a file that a dying worker stored for a course that is gone.
    jobs.enqueue(forget_export, None, run_after=export.asked_at + KEPT, token=token)


def forget_export(token: str) -> None:
    Export.objects.filter(token=token).delete()
    delete_files(token)


def hand_over(export: Export) -> IO[bytes]:
    file: IO[bytes] = export.file.open("rb")
    Export.objects.filter(pk=export.pk).update(downloaded=True)
    return file


def _fail(token: str, problem: str = "") -> None:
    Export.objects.filter(token=token).update(state=Export.State.FAILED, problem=problem)


@jobs.on_giving_up(_fail)
def make_export(token: str) -> None:
    row = Export.objects.filter(token=token, state__in=(Export.State.WAITING, Export.State.RUNNING))
    for reading in range(1, MAX_READINGS + 1):
        if not (export := row.first()):
            return
        stamp, read_at = _stamp(export), timezone.now()
        with TemporaryFile() as file:
            try:
                _write(row, file)
            except GradingError as error:
                _fail(token, str(error))
                return
            # Grades that moved meanwhile may be half in the file. After the last try, its page calls it outdated.
            if reading == MAX_READINGS or stamp == _stamp(export):
                name = default_storage.save(f"{FOLDER}/{token}/{uuid4().hex}", File(file))
                if not row.update(state=Export.State.READY, percent_done=100, file=name, stamp=stamp, read_at=read_at):
                    default_storage.delete(name)
                return


def _write(row: QuerySet[Export], file: IO[bytes]) -> None:
    def report(share: float) -> None:
        row.update(state=Export.State.RUNNING, percent_done=5 + round(90 * share))

    report(0)
    # Fetched after the stamp was taken, so that its course and assignment are no older than that.
    if export := row.select_related("course", "assignment").first():
        with translation.override(export.language):
            write_export(export, file, report)
