"""A Moodle Workshop's assessment form, as `mod_workshop_get_assessment_form_definition` gives it."""

import html
import re
from typing import Any

from django.utils.html import strip_tags

from peer_review.clients.lms import Aspect, one_line


def plain_text(markup: str) -> str:
    return html.unescape(strip_tags(re.sub(r"<br ?/?>|</(?:p|li|div)>", "\n", markup))).strip()


class AssessmentForm:
    """One filled-in form. Its fields are named after each aspect's place: `grade__idx_0` is the first one's score."""

    def __init__(self, definition: dict[str, Any]) -> None:
        self._fields, self._given = (
            {one["name"]: one["value"] for one in definition[part]} for part in ("fields", "current")
        )
        self._places = {str(self._fields[f"dimensionid__idx_{n}"]): n for n in range(definition["dimenssionscount"])}
        self._scales = {str(one["id"]): one for one in definition["dimensionsinfo"]}

    def _span(self, id_: str) -> float:
        """0 for an aspect that does not count."""
        scale = self._scales.get(id_)
        return float(scale["max"]) - float(scale["min"]) if scale and float(scale["weight"]) else 0

    def aspects(self, strategy: str, maximum: float) -> list[Aspect]:
        """Weighted to add up to the workshop's grade as Moodle computes it.

        A rubric adds its points. The accumulative strategy averages each aspect's share, by the aspect's weight.
        """
        spans = {id_: span for id_ in self._places if (span := self._span(id_))}
        parts = spans if strategy == "rubric" else {id_: float(self._scales[id_]["weight"]) for id_ in spans}
        return [
            Aspect(id_, self._title(id_), span, maximum * parts[id_] / sum(parts.values()) / span)
            for id_, span in spans.items()
        ]

    def _title(self, id_: str) -> str:
        return one_line(plain_text(self._fields[f"description__idx_{self._places[id_]}"] or "")) or id_

    def scores(self) -> dict[str, float]:
        """Counted from each aspect's lowest score, which Moodle takes as nothing."""
        points = {
            value: self._fields[name.replace("levelid", "grade")]
            for name, value in self._fields.items()
            if name.startswith("levelid__idx_")
        }
        given = {
            id_: self._given.get(f"grade__idx_{place}", points.get(self._given.get(f"chosenlevelid__idx_{place}")))
            for id_, place in self._places.items()
            if self._span(id_)
        }
        return {id_: float(one) - float(self._scales[id_]["min"]) for id_, one in given.items() if one is not None}

    def comments(self) -> dict[str, str]:
        """These are typed in a plain box, and so hold no markup."""
        texts = {id_: (self._given.get(f"peercomment__idx_{n}") or "").strip() for id_, n in self._places.items()}
        return {id_: text for id_, text in texts.items() if text}
