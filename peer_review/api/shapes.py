"""The types that several resources share. They validate requests and describe them in the schema."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec
import polars as pl
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.models.base import ID_LENGTH, MAX_TEXT

MAX_ROWS = 10_000
# PostgreSQL cannot store a NUL.
NO_NUL = r"^[^\u0000]*$"

Name = Annotated[str, Meta(min_length=1, max_length=ID_LENGTH, pattern=NO_NUL)]
Text = Annotated[str, Meta(max_length=MAX_TEXT, pattern=NO_NUL)]
Reason = Annotated[str, Meta(max_length=2000, pattern=NO_NUL)]
Key = Annotated[int, Meta(ge=0, le=2**63 - 1)]
# A number as an id means its digits. Platforms that keep scores as decimals send them as text.
Id = Name | Key
Score = float | Annotated[str, Meta(pattern=r"^-?[0-9]{1,15}(\.[0-9]{1,30})?$")]
CourseId = Annotated[Name, Meta(description="The course's id, for a platform's token.")]
Moment = Annotated[datetime, Meta(tz=True)]


class Input(Struct, forbid_unknown_fields=True):
    """A misspelt field is refused, since ignoring it could store or reveal the wrong thing."""

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in msgspec.structs.asdict(self).items() if value is not UNSET}


class CourseQuery(Input):
    course: CourseId | UnsetType = UNSET


class Count(Struct):
    count: int


def check_moment(moment: datetime | UnsetType | None) -> None:
    """Years at the calendar's ends overflow when they change time zone."""
    if isinstance(moment, datetime) and not 1 < moment.year < 9999:
        raise ValueError(_("This date is too far away."))


def table_of(rows: Sequence[Input], shape: type[Input]) -> pl.DataFrame:
    """`score` becomes a number, and every other field text."""

    def column(name: str) -> pl.Series:
        convert, kind = (float, pl.Float64) if name == "score" else (str, pl.String)
        values = (getattr(row, name) for row in rows)
        return pl.Series(name, [None if value is None or value is UNSET else convert(value) for value in values], kind)

    return pl.DataFrame([column(name) for name in shape.__struct_fields__])
