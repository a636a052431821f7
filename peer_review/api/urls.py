from django.urls import path, re_path

from peer_review.api import reference
from peer_review.api.routes import ROUTES

urlpatterns = [
    *ROUTES,
    path("schema/", reference.schema, name="api_schema"),
    path("docs/", reference.docs, name="api_docs"),
    # Django's own `path` would not match a line break.
    re_path(r"^(?P<address>[\s\S]+)$", reference.unknown, name="api_unknown"),
]
