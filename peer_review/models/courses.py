"""Courses and the people in them."""

from functools import cache
from uuid import uuid4
from zoneinfo import available_timezones

from django.conf import settings
from django.conf.locale import LANG_INFO
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peer_review.models.base import ID_LENGTH, between, check, one_of, unique, without_erased_ids

LANGUAGES = sorted(code for code in LANG_INFO if "-" not in code)
# Listing the zones reads hundreds of files.
time_zones = cache(available_timezones)


def validate_time_zone(zone: str) -> None:
    if zone not in time_zones():
        raise ValidationError(_("“%(zone)s” is not a time zone such as Europe/Lisbon."), params={"zone": zone})


def validate_language(code: str) -> None:
    if code not in LANGUAGES:
        raise ValidationError(_("“%(code)s” is not a language code such as en or pt."), params={"code": code})


class Course(models.Model):
    slug = models.SlugField(_("short name"), max_length=80, unique=True)
    title = models.CharField(_("title"), max_length=200)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC", validators=[validate_time_zone])
    language = models.CharField(
        _("language that students write in"), max_length=12, default="en", validators=[validate_language]
    )
    drop_lowest = models.PositiveSmallIntegerField(_("lowest grades to drop"), default=0, validators=between(0, 100))
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    # New whenever its people may have changed.
    edition = models.UUIDField(default=uuid4, editable=False)

    class Meta:
        verbose_name = _("course")
        verbose_name_plural = _("courses")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("peer_review:course", args=[self.slug])


class Role(models.TextChoices):
    INSTRUCTOR = "instructor", _("Instructor")
    ASSISTANT = "assistant", _("Assistant")
    STUDENT = "student", _("Student")


class Rater(models.Model):
    """A person in a course, in any role, with or without an account."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="raters", db_index=False, verbose_name=_("course"))
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.STUDENT)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="peer_review_raters",
        verbose_name=_("account"),
    )
    external_id = models.CharField(_("id"), max_length=ID_LENGTH)
    name = models.CharField(_("name"), max_length=200, blank=True)
    # Lower case, so that an index can match it.
    email = models.EmailField(_("email"), blank=True)
    section = models.CharField(_("section"), max_length=100, blank=True)
    # As the roster names it. An assignment takes its teams from here when its instructor says so.
    team = models.CharField(_("team"), max_length=100, blank=True)
    # False for someone known only as an id in a ratings file.
    enrolled = models.BooleanField(default=False)
    # False once they have left the course. Their ratings still count.
    active = models.BooleanField(_("active"), default=True)
    # Raising it ends every sign-in link and session given out so far.
    pass_version = models.PositiveIntegerField(default=0, editable=False)
    # For lists. `domain/people/names.py` keeps them.
    sort_name = models.CharField(max_length=ID_LENGTH, default="", editable=False)
    search_text = models.TextField(default="", editable=False)

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")
        constraints = [
            unique("rater_id", "course", "external_id"),
            unique("rater_account", "course", "user", where=Q(user__isnull=False)),
            check("rater_has_id", ~Q(external_id="")),
            one_of("rater_role", "role", Role),
        ]
        indexes = [
            models.Index(fields=["course", "email"]),
            models.Index(fields=["course", "role", "sort_name", "id"]),
            models.Index(fields=["course", "sort_name", "id"]),
            models.Index(fields=["course", "section", "sort_name", "id"]),
            models.Index(fields=["course", "search_text", "id"]),
            models.Index(fields=["course", "role"], condition=~Q(team=""), name="peer_review_in_teams"),
        ]

    def __str__(self) -> str:
        return self.name or without_erased_ids(self.external_id)


class OutsideId(models.Model):
    """What another system calls a person. Each source is its own namespace."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="outside_ids")
    source = models.CharField(max_length=ID_LENGTH, blank=True)
    value = models.CharField(max_length=ID_LENGTH)

    class Meta:
        constraints = [unique("outside_id", "course", "source", "value")]


class JoinLink(models.Model):
    """Whoever has the code can join the course as a new student."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="join_link")
    code = models.CharField(max_length=40, unique=True)


class Overview(models.Model):
    """What needs attention in a course that is too large to count while a page waits. It holds only our own keys."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="+")
    counts = models.JSONField()
    made_at = models.DateTimeField()
