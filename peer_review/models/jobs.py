"""Background work. The row is the record; a Celery message only wakes a worker."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.base import unique
from peer_review.models.courses import Course


class Job(models.Model):
    """Waiting while it has no lease, and deleted once it is done or given up."""

    # None for the work of the site itself.
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="+", verbose_name=_("course"))
    # A name from `domain.job_names`, and the function's keyword arguments.
    name = models.CharField(_("name"), max_length=120)
    arguments = models.JSONField(_("arguments"), default=dict)
    # A digest of the two. Asking again for work that has not started adds nothing.
    key = models.CharField(_("key"), max_length=64)
    priority = models.IntegerField(_("priority"), default=0)
    run_after = models.DateTimeField(_("runs after"), default=timezone.now)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    leased_until = models.DateTimeField(_("leased until"), null=True)

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        constraints = [unique("job_once", "key", where=Q(attempts=0))]
        indexes = [models.Index(fields=["priority", "run_after"]), models.Index(fields=["run_after"])]
