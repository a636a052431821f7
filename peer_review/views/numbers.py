"""Numbers as people type them, with a decimal point or a decimal comma.

The boxes are plain text. In an `<input type="number">`, Chromium silently drops a comma unless the browser's own
language uses one, so "6,5" would be sent as 65.
"""

import re
from typing import Any

from django import forms
from django.utils.formats import get_format
from django.utils.translation import gettext as _

MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")


def write_number(number: float) -> str:
    """With the page's decimal mark and every digit, so that it is read back as it was."""
    return str(number).removesuffix(".0").replace(".", get_format("DECIMAL_SEPARATOR"))


def with_decimal_point(typed: str, *, whole: bool = False) -> str:
    """The number as Python reads it. "1,500" is refused, unless the comma is the page's own decimal mark."""
    text = typed.strip().replace("\N{MINUS SIGN}", "-")
    found = MAYBE_THOUSANDS.fullmatch(text)
    if found and (whole or found["mark"] != get_format("DECIMAL_SEPARATOR")):
        thousands = int(text.replace(found["mark"], ""))
        readings = {"decimal": write_number(thousands / 1000), "thousands": thousands}
        message = _("“%(typed)s” could mean %(decimal)s or %(thousands)s. Type the one that you mean.")
        raise forms.ValidationError(message, "ambiguous", {"typed": text, **readings})
    return text.replace(",", ".")


class NumberBox(forms.TextInput):
    def format_value(self, value: Any) -> str | None:
        return write_number(value) if isinstance(value, int | float) else super().format_value(value)


class WholeNumberField(forms.IntegerField):
    widget = NumberBox
    whole = True

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str):
            value = with_decimal_point(value, whole=self.whole)
        return super().to_python(value)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        attrs = {"class": "number", "autocomplete": "off"}
        # An iPhone's number pad has no minus sign.
        if isinstance(self.min_value, int | float) and self.min_value >= 0:
            attrs["inputmode"] = "numeric" if self.whole else "decimal"
        return attrs


class NumberField(WholeNumberField, forms.FloatField):
    whole = False
