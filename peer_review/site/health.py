from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from peer_review.models import Job


def healthz(request: HttpRequest) -> HttpResponse:
    """200 once the database answers and has its tables."""
    try:
        Job.objects.exists()
    except DatabaseError:
        return HttpResponse("The database is not ready.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
