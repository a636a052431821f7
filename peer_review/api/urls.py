from django.urls import path

from peer_review.api import reference
from peer_review.api.routes import ROUTES

urlpatterns = [
    *ROUTES,
    path("schema/", reference.schema, name="api_schema"),
    path("docs/", reference.docs, name="api_docs"),
    path("<path:address>", reference.unknown, name="api_unknown"),
]
