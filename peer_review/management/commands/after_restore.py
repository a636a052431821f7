from typing import Any

from django.core.management.base import BaseCommand

from peer_review.domain.grades.restoring import reissue_grades, skip_lost_keys


class Command(BaseCommand):
    help = "Run this after restoring the database from a backup. Webhooks and LMSs get every released grade again."

    def handle(self, *args: Any, **options: Any) -> None:
        skip_lost_keys()
        if count := reissue_grades():
            self.stdout.write(f"Connected platforms will be sent the released grades again. Assignments: {count}.")
