import os
import secrets
from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError

from peer_review.domain.people.sign_in import sign_in_path
from peer_review.site.command import DEMO
from peer_review.site.demo import build_demo
from peer_review.site.serving import listen, serve


class Command(BaseCommand):
    help = "Serves a simulated course on loopback, from a folder that is deleted when it stops."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        if DEMO not in os.environ:
            raise CommandError("Run it as `peer-review demo`, which keeps it apart from any real site.")
        listener = listen("127.0.0.1", port)
        self.stderr.write("Simulating a course…", style_func=str)
        call_command("migrate", verbosity=0)
        password = secrets.token_urlsafe(9)
        demo = build_demo(password)
        site = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.stdout.write(
            f"\nThe demo is at {site}/ and everything in it is simulated. Stop it with Ctrl+C.\n\n"
            f"As the instructor:  {site}{sign_in_path(demo.instructor)}\n"
            f"As a student:       {site}{sign_in_path(demo.students[0])}\n\n"
            f"To create courses or open /admin/, sign in with the username instructor and the password {password}\n"
        )
        self.stdout.flush()
        serve(listener, workers=1)
