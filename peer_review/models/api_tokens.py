"""API tokens, and the platforms that may own them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from peer_review.models.base import ID_LENGTH, check, unique
from peer_review.models.courses import Course

NAME_LENGTH = 100
ONE_OWNER = Q(course__isnull=True, platform__isnull=False) | Q(course__isnull=False, platform__isnull=True)


class ApiPlatform(models.Model):
    """Another system that makes courses through the API. Its tokens reach those courses and no others."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)

    def __str__(self) -> str:
        return self.name


class PlatformCourse(models.Model):
    platform = models.ForeignKey(ApiPlatform, models.CASCADE, related_name="places", db_index=False)
    course = models.OneToOneField(Course, models.CASCADE, related_name="api_place")
    external_id = models.CharField(max_length=ID_LENGTH)

    class Meta:
        constraints = [unique("platform_course_id", "platform", "external_id")]


Owner = Course | ApiPlatform


class ApiToken(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="api_tokens")
    platform = models.ForeignKey(ApiPlatform, models.CASCADE, null=True, related_name="api_tokens")
    name = models.CharField(max_length=NAME_LENGTH)
    digest = models.CharField(max_length=64, unique=True)
    # The last few characters, by which its holder can recognise it.
    ending = models.CharField(max_length=4)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [check("token_has_one_owner", ONE_OWNER)]

    @property
    def owner(self) -> Owner:
        owner = self.course or self.platform
        assert owner
        return owner
