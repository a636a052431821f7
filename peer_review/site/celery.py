"""The stand-alone site's Celery app."""

import os
import sqlite3
from contextlib import closing
from typing import Any

from celery import Celery
from celery.signals import setup_logging, task_postrun
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peer_review.site.settings")

app = Celery("peer_review")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Otherwise the web server's other threads would send through Celery's fallback app.
app.set_default()


@setup_logging.connect
def keep_the_sites_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone if this signal has a receiver."""


def _broker_is_embedded() -> bool:
    return bool(settings.CELERY_BROKER_URL.endswith(str(settings.EMBEDDED_BROKER)))


def prepare_embedded_broker() -> None:
    """Workers that start together would race to create its tables and its queue."""
    if _broker_is_embedded():
        with app.connection_for_write() as broker:
            broker.SimpleQueue(app.conf.task_default_queue).close()


@task_postrun.connect
def prune_embedded_broker(**kwargs: Any) -> None:
    """The SQL transport marks a message as consumed and never deletes it."""
    if _broker_is_embedded():
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
