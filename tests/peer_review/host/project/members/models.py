import uuid

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import PermissionsMixin
from django.db import models


class Member(AbstractBaseUser, PermissionsMixin):
    """Has no username, email address or integer key."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    number = models.CharField(max_length=20, unique=True)
    is_staff = models.BooleanField(default=False)
    grade = models.FloatField(null=True)

    USERNAME_FIELD = "number"
