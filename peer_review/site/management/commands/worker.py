import os
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from kombu.transport import sqlalchemy

from peer_review.site.celery import app
from peer_review.site.memory import end_worker_after_use


class Command(BaseCommand):
    help = "Runs one Celery worker. Start as many as you have cores to spare."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--end-after-use", action="store_true", help="free its memory, where something restarts it")

    def handle(self, *args: Any, end_after_use: bool, **options: Any) -> None:
        if end_after_use:
            end_worker_after_use()
        # The checks would import every page, which takes 40 MB and doubles the time to start.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # The embedded broker is polled, by default only once a second, and takes no option for it.
        sqlalchemy.Transport.polling_interval = 0.2
        # One job at a time, in this process: the numerical libraries' thread pools do not survive a fork.
        app.worker_main(
            ["--quiet", "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        )
