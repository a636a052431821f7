"""Where in the work a comment points."""

from typing import Annotated

import msgspec
from django.utils.translation import gettext as _

MAX_QUOTE = 1_000
TYPED_TEXT = "text"

Count = Annotated[int, msgspec.Meta(ge=0, le=100_000_000)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """A passage has a `quote`, a spot has `x` and `y`, and a moment has `seconds`."""

    # TYPED_TEXT, or an attachment's key and the number of one of its parts, as in "12.0".
    part: Annotated[str, msgspec.Meta(pattern=r"\A(text|[0-9]{1,18}\.[0-9]{1,4})\Z")]
    quote: Annotated[str, msgspec.Meta(max_length=MAX_QUOTE, pattern=r"\A[^\x00]*\Z")] = ""
    # How far into the part's text it is. That tells equal passages apart, and orders the comments.
    start: Count = 0
    page: Count | None = None
    line: Count | None = None
    # Which of the part's pages or pictures, from 0.
    surface: Count | None = None
    x: Percent | None = None
    y: Percent | None = None
    seconds: Count | None = None

    @property
    def order(self) -> tuple[float, ...]:
        part = (0, 0) if self.part == TYPED_TEXT else map(int, self.part.split("."))
        return (*part, self.start, self.y or 0, self.seconds or 0)

    @property
    def label(self) -> str:
        if self.seconds is not None:
            return _("At %(time)s") % {"time": f"{self.seconds // 60}:{self.seconds % 60:02}"}
        if self.page:
            return _("Page %(number)s") % {"number": self.page}
        if self.line:
            return _("Line %(number)s") % {"number": self.line}
        return "" if self.surface is None else _("Picture %(number)s") % {"number": self.surface + 1}

    @property
    def as_json(self) -> str:
        return msgspec.json.encode(self).decode()

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.label, self.quote and f"“{' '.join(self.quote.split())}”"]))
