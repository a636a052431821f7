from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "peer_review.site"
    label = "peer_review_site"

    def ready(self) -> None:
        import_module("peer_review.site.celery")
        import_module("peer_review.site.receivers")
