"""The rubric that --scale, --range, --weight, --staff-marks and --blank describe."""

from collections.abc import Mapping, Sequence

import click

from consensus_grading.consensus.scale import Blank, Criterion, Rubric, Rubrics, Scale
from consensus_grading.errors import InputError
from consensus_grading.files.headings import simplified
from consensus_grading.files.options import Expected, ReadOptions
from consensus_grading.files.problems import listing
from consensus_grading.files.ranges import ranges_within
from consensus_grading.files.ratings import RatingsFile, RawRatings, arrange_ratings, check_ratings
from consensus_grading.files.sheet import Sheet


class RubricOptions:
    def __init__(
        self,
        scale: tuple[float, float] | None,
        ranges: Sequence[tuple[str, float, float]],
        weights: Sequence[tuple[str, float]],
        staff_marks: Sequence[str],
        blank: str,
    ) -> None:
        if not scale and not ranges:
            raise click.UsageError("Give --scale LOW HIGH. The scale is never guessed from the scores.")
        self.scale = Scale(*scale) if scale else None
        self.ranges = {name: Scale(low, high) for name, low, high in ranges}
        self.weights, self.staff_marks, self.blank = dict(weights), staff_marks, Blank(blank)

    def read(self, sheet: Sheet, options: ReadOptions) -> RatingsFile:
        # One range alone is more likely short of a --scale than a whole rubric.
        known = self.ranges if self.scale or len(self.ranges) > 1 else {}
        raw = arrange_ratings(sheet, options, Expected(known, self.scale))
        is_plain = not (self.ranges or self.weights or self.staff_marks) and self.blank == Blank.HOLD
        return check_ratings(raw, self.scale if self.scale and is_plain else self._rubrics(raw))

    def simplest(self, rubrics: Mapping[str, Rubric]) -> Rubrics:
        """A Scale if --scale says all; else a Rubric, or one per assignment if they differ."""
        first, *others = set(rubrics.values())
        criteria = [criterion for rubric in (first, *others) for criterion in rubric.criteria]
        scale = self.scale if self.blank == Blank.HOLD else None
        if scale and all(each == Criterion(each.name, scale.low, scale.high) for each in criteria):
            return scale
        return rubrics if others else first

    def _rubrics(self, raw: RawRatings) -> dict[str, Rubric]:
        named = [*(name for names in raw.criteria.values() for name in names), *self.staff_marks]
        present = {simplified(name): name for name in named}
        if not any(present) and (self.ranges or self.weights):
            raise InputError("It has one score and no criteria. Give --scale, without --range or --weight.")
        if unknown := [name for name in (*self.ranges, *self.weights) if simplified(name) not in present]:
            raise InputError(f"It has no criterion {listing(unknown)}. Its criteria are {listing(present.values())}.")
        return {assignment: self._rubric(names, raw) for assignment, names in raw.criteria.items()}

    def _rubric(self, names: Sequence[str], raw: RawRatings) -> Rubric:
        range_of = {simplified(name): scale for name, scale in self.ranges.items()}
        weight_of = {simplified(name): weight for name, weight in self.weights.items()}
        by_staff = set(map(simplified, self.staff_marks))
        # Beside staff's criteria, the peers' one score needs a name.
        names = sorted(filter(None, names)) or ["Peers" if by_staff else ""]
        names += [name for name in dict.fromkeys(self.staff_marks) if simplified(name) not in map(simplified, names)]
        ranges = {name: range_of[simplified(name)] for name in names if simplified(name) in range_of}
        if rest := [name for name in names if name not in ranges]:
            if self.scale is None:
                raise InputError(f"The criterion {listing(rest[:1])} has no range. Give it a --range, or give --scale.")
            ranges |= ranges_within(self.scale, rest, raw.stated, raw.options.assumed)
        criteria = [
            Criterion(name, ranges[name].low, ranges[name].high, weight_of.get(key, 1.0), key in by_staff)
            for name, key in zip(names, map(simplified, names), strict=True)
        ]
        return Rubric(tuple(criteria), self.blank)
