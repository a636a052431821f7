"""How pages and mail write a date and time."""

from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import pgettext


def spell_moment(local: datetime) -> str:
    form = pgettext("a format of Django's date filter", "D j M Y, H:i")
    return f"{date_format(local, form)} {local.tzname()}"
