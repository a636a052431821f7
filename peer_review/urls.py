"""Include these under any prefix: `path("peer/", include("peer_review.urls"))`."""

from django.urls import include, path

from peer_review.once import each_once

app_name = "peer_review"
urlpatterns = [
    *each_once([path("", include("peer_review.views.urls"))]),
    path("api/v1/", include("peer_review.api.urls")),
    path("lti/", include("peer_review.lti.urls")),
]
