"""What a score may be."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _


@dataclass(frozen=True)
class Scale:
    """The lowest and the highest possible score."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not (self.low < self.high and math.isfinite(self.span)):
            raise InputError(
                _("A scale must run from a lower number to a higher one, not from %(low)g to %(high)g.")
                % {"low": self.low, "high": self.high}
            )

    @property
    def span(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Criterion:
    """One line of a rubric. It adds `weight` times its score to the grade."""

    name: str
    low: float
    high: float
    weight: float = 1.0
    by_staff: bool = False  # Staff mark it, and peers do not.

    def __post_init__(self) -> None:
        Scale(self.low, self.high)
        if not 0 < self.weight < math.inf:
            raise InputError(_("The weight of “%(name)s” must be above zero.") % {"name": self.name})

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high)


class Blank(StrEnum):
    """What it means when a criterion has no score."""

    HOLD = "hold"  # Nothing: work that nobody scored on it has no grade.
    ZERO = "zero"  # Its lowest score.
    SKIP = "skip"  # It does not apply: the work is graded on the other criteria.


@dataclass(frozen=True)
class Rubric:
    """Criteria whose weighted scores add up to a grade."""

    criteria: tuple[Criterion, ...]
    blank: Blank = Blank.HOLD

    def __post_init__(self) -> None:
        if self.blank not in set(Blank):
            raise InputError(_("What a blank means is one of: %(names)s.") % {"names": ", ".join(Blank)})
        names = [criterion.name for criterion in self.criteria]
        if not names or len(set(names)) < len(names):
            raise InputError(_("A rubric needs at least one criterion, and each needs a name of its own."))

    @property
    def scale(self) -> Scale:
        """The range of the grade."""
        return Scale(
            sum(criterion.weight * criterion.low for criterion in self.criteria),
            sum(criterion.weight * criterion.high for criterion in self.criteria),
        )


# One range for every criterion, one rubric for every assignment, or a rubric for each assignment's id.
Rubrics = Scale | Rubric | Mapping[Any, Rubric]
