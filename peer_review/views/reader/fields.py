"""The form field in which passages.js keeps a review's comments on passages, so that they are drafted with the rest."""

from collections.abc import Iterable
from typing import Any

import msgspec
from django import forms
from django.utils.translation import gettext as _

from peer_review.domain.reader.passages import MAX_PASSAGES, Passage, in_order
from peer_review.views.reviewing.fields import plain_text

LONGEST_PASSAGE_COMMENT = 5_000


def as_value(passages: Iterable[Passage]) -> str:
    return msgspec.json.encode(in_order(passages)).decode()


class PassagesField(forms.Field):
    widget = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(label=_("Comments on passages"), required=False)

    def to_python(self, value: Any) -> frozenset[Passage]:
        try:
            sent = msgspec.json.decode(value or "[]", type=list[Passage])
        except (msgspec.DecodeError, RecursionError):
            raise forms.ValidationError(_("The comments on passages could not be read.")) from None
        return frozenset(Passage(each.place, text) for each in sent if (text := plain_text(each.text)))

    def validate(self, value: frozenset[Passage]) -> None:
        if len(value) > MAX_PASSAGES or any(len(each.text) > LONGEST_PASSAGE_COMMENT for each in value):
            message = _("A review takes up to %(count)s comments on passages, each of up to %(length)s characters.")
            raise forms.ValidationError(message % {"count": MAX_PASSAGES, "length": LONGEST_PASSAGE_COMMENT})

    def in_words(self, value: str) -> str:
        """A draft's value, for its writer to read."""
        try:
            return "\n\n".join(f"{each.place}\n{each.text}" for each in in_order(self.to_python(value)))
        except forms.ValidationError:
            return ""
