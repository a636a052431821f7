from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from peer_review.domain.api_tokens.issuing import create_token
from peer_review.models import SYSTEM, Course
from peer_review.models.api_tokens import NAME_LENGTH, ApiPlatform, Owner


class Command(BaseCommand):
    help = "Prints a new API token for one course, or for a platform that makes its own courses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        owner = parser.add_mutually_exclusive_group(required=True)
        owner.add_argument("slug", nargs="?", help="the course's name in addresses")
        owner.add_argument("--platform", metavar="NAME", help="a platform, which is added if it is new")
        parser.add_argument("--name", default="Command line", help="what the Connections page calls the token")
        parser.add_argument("--read-only", action="store_true")

    def handle(self, *args: Any, slug: str | None, platform: str | None, name: str, **options: Any) -> None:
        if max(len(name), len(platform or "")) > NAME_LENGTH:
            raise CommandError(f"A name has at most {NAME_LENGTH} characters.")
        if Course._meta.db_table not in connection.introspection.table_names():
            raise CommandError("The database is empty. Run create_course or migrate first.")
        owner: Owner | None = (
            ApiPlatform.objects.get_or_create(name=platform)[0]
            if platform
            else Course.objects.filter(slug=slug).first()
        )
        if owner is None:
            raise CommandError(f"There is no course named {slug}.")
        self.stdout.write(create_token(owner, name, by=SYSTEM, read_only=options["read_only"]))
