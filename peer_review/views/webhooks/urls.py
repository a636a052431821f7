from django.urls import path

from peer_review.views.prefixes import COURSE
from peer_review.views.webhooks import pages

urlpatterns = [
    path(COURSE + "connections/webhooks/<int:webhook>/", pages.course_deliveries, name="webhook_deliveries"),
    path(
        "api-platforms/<int:api_platform>/webhooks/<int:webhook>/",
        pages.platform_deliveries,
        name="platform_webhook_deliveries",
    ),
]
