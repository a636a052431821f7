from typing import Any

from django.core.management.base import BaseCommand
from kombu.transport import sqlalchemy

from peer_review.site.celery import app


class Command(BaseCommand):
    help = "Runs one Celery worker. Start as many as you have cores to spare."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        # The embedded broker is polled, by default only once a second, and takes no option for it.
        sqlalchemy.Transport.polling_interval = 0.2
        # One job at a time, in this process: the numerical libraries' thread pools do not survive a fork.
        app.worker_main(
            ["--quiet", "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        )
