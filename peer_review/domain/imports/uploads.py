"""Keeping a file for as long as someone looks at its preview."""

from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from consensus_grading.files.limits import check_size
from peer_review.conf import options
from peer_review.domain import jobs
from peer_review.models import Assignment, Course
from peer_review.models.imports import Upload

KEPT = timedelta(hours=2)
# Fewer than the command takes, since a web process serves other people meanwhile.
MAX_CELLS = 10_000_000


@transaction.atomic
def keep_upload(course: Course, kind: str, file: UploadedFile, assignment: Assignment | None = None) -> Upload:
    check_size(file.size or 0, options().MAX_UPLOAD_BYTES)
    upload = Upload.objects.create(
        course=course, assignment=assignment, kind=kind, name=file.name or "", content=file.read()
    )
    jobs.enqueue(forget_upload, course.pk, priority=jobs.BACKGROUND, run_after=timezone.now() + KEPT, upload=upload.pk)
    return upload


def forget_upload(upload: int) -> None:
    Upload.objects.filter(pk=upload).delete()
