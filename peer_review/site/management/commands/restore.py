import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError

from peer_review.site.backups import DATABASE, restore
from peer_review.site.revocations import carry_over_revocations


class Command(BaseCommand):
    help = "Restores the embedded site from a backup. What was there is kept in a folder beside it."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            aside = restore(file)
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error.strerror}.") from error
        call_command("migrate", verbosity=0)
        try:
            if aside:
                carry_over_revocations(aside / DATABASE)
        except sqlite3.DatabaseError:
            self.stderr.write("The earlier database cannot be read. Repeat any revocation or erasure since the backup.")
        call_command("after_restore", stdout=self.stdout)
        self.stdout.write("Restored." + (f" The earlier site is in {aside}" if aside else ""))
