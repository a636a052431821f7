from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext, gettext_lazy

from consensus_grading.translation import use_translator

# The features that react to the events in `signals`.
REACTING = (
    "people",
    "flags",
    "essays",
    "webhooks",
    "lti",
    "reviewing",
    "reader",
    "reviewing_grades",
    "mail",
    "exports",
)


class PeerReviewConfig(AppConfig):
    name = "peer_review"
    verbose_name = gettext_lazy("Peer review")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        use_translator(gettext)
        import_module("peer_review.system_checks")
        import_module("peer_review.db.cached_counts")
        import_module("peer_review.db.planner_hints")
        for feature in REACTING:
            import_module(f"peer_review.domain.{feature}.receivers")
