from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand

from peer_review.site.accounts.first_account import VALID_HOURS, offer_link
from peer_review.site.serving import listen, serve, serve_pages


class Command(BaseCommand):
    help = "Migrates, then runs the web server, the workers and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
        parser.add_argument("--workers", type=int, default=2, help="worker processes (default: 2)")
        parser.add_argument("--web-only", action="store_true", help="where workers and a scheduler run elsewhere")

    def handle(self, *args: Any, host: str, port: int, workers: int, web_only: bool, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        listener = listen(host, port)
        port = listener.getsockname()[1]
        self.stdout.write(f"Serving on http://{host}:{port}/")
        if path := offer_link():
            # Without a public address, the site answers to loopback's names alone.
            site = settings.SITE_URL or f"http://{'[::1]' if ':' in host else '127.0.0.1'}:{port}"
            self.stdout.write(f"Make the first account at {site}{path} (it works once, within {VALID_HOURS} hours)")
        self.stdout.flush()
        if web_only:
            serve_pages(listener)
        else:
            serve(listener, workers)
