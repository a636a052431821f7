"""Whether the site can serve, and store what it is given."""

import tempfile
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse

from peer_review.models import Job

# More than a small transaction writes, since a full disk often has a few blocks left.
PROBE = bytes(256 * 1024)


def storage_problem() -> str | None:
    """Reading works on a full or read-only disk, so this writes. Uploads pass through the temporary folder."""
    folders = {"data": Path(settings.DATA_DIR), "uploads": Path(settings.MEDIA_ROOT), "temporary": None}
    if connection.vendor == "sqlite":
        folders["database"] = Path(connection.settings_dict["NAME"]).parent
    for name, folder in folders.items():
        try:
            if folder is None or folder.exists():
                with tempfile.TemporaryFile(dir=folder) as probe:
                    probe.write(PROBE)
        except OSError as error:
            return f"The {name} folder cannot be written to: {error.strerror}."
    return None


def healthz(request: HttpRequest) -> HttpResponse:
    """200 once the database answers and has its tables, and while the disk has room."""
    problem = storage_problem()
    try:
        Job.objects.exists()
    except DatabaseError:
        problem = problem or "The database is not ready."
    return HttpResponse(f"{problem or 'ok'}\n", "text/plain", status=503 if problem else 200)
