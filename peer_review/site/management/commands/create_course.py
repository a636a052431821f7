from argparse import ArgumentParser
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError

from peer_review.domain.courses.editing import create_course


class Command(BaseCommand):
    help = "Creates a course, migrating first if needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the course's name in addresses: letters, digits, - and _")
        parser.add_argument("--title")
        parser.add_argument("--instructor", metavar="USERNAME", help="an existing account")

    def handle(self, *args: Any, slug: str, title: str | None, instructor: str | None, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        account = get_user_model().objects.filter(username=instructor).first()
        if instructor and not account:
            raise CommandError(f"There is no account named {instructor}.")
        try:
            create_course(title or slug, slug=slug, instructor=account)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(f"Created the course {slug}.")
