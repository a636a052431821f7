from django.urls import path

from peer_review.views.api_tokens import pages
from peer_review.views.prefixes import COURSE

urlpatterns = [
    path(COURSE + "connections/", pages.course_connections, name="api_tokens"),
    path("api-platforms/", pages.platforms, name="api_token_platforms"),
    path("api-platforms/<int:api_platform>/", pages.platform_connections, name="api_token_platform"),
]
