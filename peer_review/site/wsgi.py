import os

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.urls import reverse


def _ready_application() -> WSGIHandler:
    """With the pages and the abuse model loaded, so that the first request is as quick and as complete as any."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peer_review.site.settings")
    handler = get_wsgi_application()
    from peer_review.domain.flags.screening import load_model

    reverse("admin:index")  # The first address that is looked up imports every page.
    load_model()
    return handler


application = _ready_application()
