"""What a person can tell us about their file, and what is known of the rubric before it is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from consensus_grading.consensus.scale import Rubric, Scale
from consensus_grading.errors import InputError
from consensus_grading.files.headings import criterion_in, simplified
from consensus_grading.files.limits import MAX_CELLS
from consensus_grading.translation import gettext as _

Scales = Scale | Rubric | Mapping[str, Scale | Rubric]
# An option's name and value, such as ("column", "rater=Email"). The command, the page and the API all speak in these.
Choice = tuple[str, str]
MISSING = "missing"


class Assume(StrEnum):
    """Answers to the questions that no column's role can settle."""

    HEADINGS = "headings"
    NO_HEADINGS = "no-headings"
    SELF_RATINGS = "self-ratings"
    NO_SELF_RATINGS = "no-self-ratings"
    LAST_COUNTS = "last-counts"
    DECIMAL_COMMAS = "decimal-commas"
    NO_DECIMAL_COMMAS = "no-decimal-commas"
    HEADING_RANGES = "heading-ranges"
    GIVEN_RANGES = "given-ranges"
    NAME_FIRST = "name-first"
    NAME_LAST = "name-last"
    ONE_REVIEW_PER_ROW = "one-review-per-row"
    THIS_ASSIGNMENT = "this-assignment"


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left out is recognised, or asked about."""

    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Role to headings. No headings: no such column.
    labels: Mapping[str, float | None] = field(default_factory=dict)  # Such as {"Good": 4}. None is a missing score.
    grid: bool | None = None  # Whether the score columns are raters or submissions, rather than criteria.
    max_cells: int = MAX_CELLS
    ignored: Sequence[str] = ()  # Headings.
    assumed: frozenset[Assume] = frozenset()

    def choosing(self, choices: Iterable[Choice]) -> "ReadOptions":
        options = self
        for name, value in choices:
            options = options._choosing(name, value)
        return options

    def _choosing(self, name: str, value: str) -> "ReadOptions":
        if name == "column" and "=" in value:
            role, heading = value.split("=", 1)
            role = role.strip().lower()
            headings = list(dict.fromkeys(filter(None, [*self.columns.get(role, ()), heading])))
            return replace(self, columns={**self.columns, role: headings})
        if name == "label":
            return replace(self, labels={**self.labels, **_label(value)})
        if name == "ignore":
            return replace(self, ignored=(*self.ignored, value))
        if name == "grid":
            return replace(self, grid=value == "true")
        if name == "assume" and value in set(Assume):
            return replace(self, assumed=self.assumed | {Assume(value)})
        if name == "column":
            raise InputError(_("Write a column as ROLE=HEADING, such as rater=Email."))
        raise InputError(_("What can be assumed is one of: %(names)s.") % {"names": ", ".join(Assume)})


def _label(text: str) -> dict[str, float | None]:
    try:
        label, points = text.rsplit("=", 1)
        return {label: None if points.strip().lower() in ("", MISSING) else float(points)}
    except ValueError:
        raise InputError(_("Write a label as LABEL=POINTS, such as Good=4, or as LABEL=missing.")) from None


@dataclass(frozen=True)
class Expected:
    ranges: Mapping[str, Scale] = field(default_factory=dict)  # Of the criteria that are known by name.
    scale: Scale | None = None  # Of any other. Without it, `ranges` is the whole rubric.
    staff: bool = False  # Whether the scores are staff's, who need no ids.

    def has_criterion(self, heading: str) -> bool:
        spellings = {simplified(heading), simplified(criterion_in(heading))} if self.ranges else ()
        return any(simplified(name) in spellings for name in self.ranges)

    @classmethod
    def of(cls, scales: Scales, *, staff: bool = False) -> "Expected":
        each = list(scales.values()) if isinstance(scales, Mapping) else [scales]
        criteria = [criterion for rubric in each if isinstance(rubric, Rubric) for criterion in rubric.criteria]
        single = [s if isinstance(s, Scale) else s.criteria[0].scale for s in each if _is_single(s)]
        widest = Scale(min(s.low for s in single), max(s.high for s in single)) if single else None
        return cls({criterion.name: criterion.scale for criterion in criteria if criterion.name}, widest, staff)


def _is_single(scale: Scale | Rubric) -> bool:
    return isinstance(scale, Scale) or len(scale.criteria) == 1
