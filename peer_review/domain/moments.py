"""How pages and mail write a date and time."""

from datetime import datetime

from django.utils.formats import date_format


def spell_moment(local: datetime) -> str:
    return f"{date_format(local, 'D j M Y, H:i')} {local.tzname()}"
