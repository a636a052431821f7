from django.urls import include, path

FEATURES = (
    "courses",
    "people",
    "assignments",
    "ratings",
    "imports",
    "exports",
    "long_actions",
    "grades",
    "reviewing",
    "self_paced",
    "reader",
    "teams",
    "talks",
    "spot_checks",
    "rater_reports",
    "flags",
    "essays",
    "research",
    "appeals",
    "reviewing_grades",
    "lti",
    "webhooks",
    "api_tokens",
    "privacy",
)

urlpatterns = [path("", include(f"peer_review.views.{feature}.urls")) for feature in FEATURES]
