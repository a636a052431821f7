from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, transaction
from django.utils import timezone

from peer_review.models import Assignment, Job
from peer_review.site.celery import app
from peer_review.site.health import storage_problem

PATIENCE = timedelta(minutes=10)


class Command(BaseCommand):
    help = "Fails unless the disk and the database take writes, the broker answers, and background work is being done."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if problem := storage_problem():
            raise CommandError(problem)
        try:
            # Only a write shows a database server's full disk. /healthz makes none, since it would wait for a writer.
            with transaction.atomic():
                Job.objects.create(name="probe", key=uuid4().hex).delete()
        except DatabaseError as error:
            raise CommandError(f"The database cannot be written to: {error}") from error
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
        now = timezone.now()
        if Assignment.objects.filter(state=Assignment.State.OPEN, closes_at__lt=now - PATIENCE).exists():
            raise CommandError("An assignment is past its deadline and still open. Is the scheduler running?")
        busy = Job.objects.filter(leased_until__gt=now).exists()
        if not busy and Job.objects.filter(run_after__lt=now - PATIENCE).exists():
            raise CommandError("Work is waiting and none is being done. Is a worker running?")
        self.stdout.write("ok")
