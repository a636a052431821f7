"""As in Celery's own tutorial, which does not make the app the default for other threads."""

from celery import Celery

app = Celery("campus")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
