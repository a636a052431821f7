from django.urls import path

from peer_review.views.integrations import pages

urlpatterns = [
    path("courses/<slug:course>/connections/", pages.course_connections, name="integrations"),
    path("courses/<slug:course>/connections/webhooks/<int:webhook>/", pages.course_deliveries, name="deliveries"),
    path("api-platforms/", pages.platforms, name="api_platforms"),
    path("api-platforms/<int:api_platform>/", pages.platform_connections, name="api_platform"),
    path(
        "api-platforms/<int:api_platform>/webhooks/<int:webhook>/",
        pages.platform_deliveries,
        name="api_platform_deliveries",
    ),
]
