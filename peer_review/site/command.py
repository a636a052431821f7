"""The `peer-review` command: `manage.py` for an installed copy."""

import os
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack

import django
from django.core.management import call_command, execute_from_command_line
from django.db import connection

SUPERVISED = "PEER_REVIEW_SUPERVISED"
DEMO = "PEER_REVIEW_IS_DEMO"
# Django's own commands that an operator may run before the first `serve`.
NEED_TABLES = ("createsuperuser", "changepassword")


def _exit_with_parent() -> None:
    # `serve` holds the other end of standard input, which closes however it dies.
    os.read(0, 1)
    os._exit(0)


def _isolate_demo(folder: str) -> None:
    """The demo must never touch a real site's database, broker, key or mail server."""
    for name in list(os.environ):
        if name.startswith(("PEER_REVIEW_", "CELERY_")) or name in ("DATABASE_URL", "EMAIL_URL"):
            del os.environ[name]
    os.environ.update(
        {"PEER_REVIEW_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "peer_review.site.settings", DEMO: folder}
    )


def _make_tables() -> None:
    """Only in an empty database: a site that is running must not be migrated from the side."""
    django.setup()
    if not connection.introspection.table_names():
        call_command("migrate", verbosity=0)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peer_review.site.settings")
    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with ExitStack() as cleanup:
        if sys.argv[1:2] == ["demo"]:
            _isolate_demo(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="consensus-grading-demo-")))
        if sys.argv[1:] and sys.argv[1] in NEED_TABLES:
            _make_tables()
        execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
