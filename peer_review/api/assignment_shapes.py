"""What callers say of assignments and rubrics, and what they are told."""

from datetime import datetime
from typing import Annotated

from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from consensus_grading import Blank
from consensus_grading.consensus.methods import METHODS
from peer_review.api.paging import PageQuery
from peer_review.api.shapes import CourseId, Id, Input, Moment, Name, Text
from peer_review.domain.assignments.editing import MAX_CRITERIA
from peer_review.models.assignments import MAX_LEVELS, Assignment, AssignmentState
from peer_review.models.base import bounds_of
from peer_review.models.grading import RunState


def _within(name: str, description: str) -> Meta:
    low, high = bounds_of(Assignment, name)
    return Meta(ge=low, le=high, description=description)


Method = Annotated[Name, Meta(extra_json_schema={"enum": list(METHODS)})]
MinRatings = Annotated[int, _within("min_ratings", "Work with fewer reviews is held. The default is 2.")]
WaitDays = Annotated[int, _within("longest_wait_days", "After this, held work is graded on the reviews it has.")]
Minutes = Annotated[int, _within("rolling_minutes", "Grade this often while the assignment is open.")]
BlankMeans = Annotated[
    Blank, Meta(description="A criterion without a score holds the work, is its lowest score, or does not apply.")
]
AutoRelease = Annotated[bool, Meta(description="Release each new grade at once. Released grades never move by it.")]


class Level(Input):
    points: float
    label: Annotated[Text, Meta(min_length=1)]


class RubricLine(Input):
    key: Annotated[Name, Meta(description="What ratings call this criterion.")]
    low: Annotated[float, Meta(description="With `high`, its scale. Both are 0 if it takes comments only.")]
    high: float
    weight: float = 1
    title: Annotated[Name | None, Meta(description="The default is the key.")] = None
    description: Text = ""
    levels: Annotated[list[Level], Meta(max_length=MAX_LEVELS, description="Each with different points.")] = []
    comment_required: bool = False
    by_staff: Annotated[bool, Meta(description="Staff mark it, and peers do not. Work is held until they have.")] = (
        False
    )


class Settings(Input, kw_only=True):
    low: Annotated[float, Meta(description="With `high`, the scale of a single score.")] | UnsetType = UNSET
    high: float | UnsetType = UNSET
    criteria: (
        Annotated[list[RubricLine], Meta(min_length=1, max_length=MAX_CRITERIA, description="Or else a rubric.")]
        | UnsetType
    ) = UNSET
    instructions: Text | UnsetType = UNSET
    closes_at: Annotated[Moment, Meta(description="Grading closes by itself then.")] | UnsetType | None = UNSET
    method: Method | UnsetType = UNSET
    min_ratings: MinRatings | UnsetType = UNSET
    longest_wait_days: WaitDays | UnsetType | None = UNSET
    blank_means: BlankMeans | UnsetType = UNSET
    auto_release: AutoRelease | UnsetType = UNSET
    rolling_minutes: Minutes | UnsetType | None = UNSET

    def __post_init__(self) -> None:
        if (self.low is UNSET) != (self.high is UNSET) or (self.low is not UNSET and self.criteria is not UNSET):
            raise ValueError(_("Give either `low` and `high`, or `criteria`."))


class NewAssignment(Settings, kw_only=True):
    external_id: Id
    title: Name

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low is UNSET and self.criteria is UNSET:
            raise ValueError(_("Give either `low` and `high`, or `criteria`."))


class AssignmentChange(Settings, kw_only=True):
    title: Name | UnsetType = UNSET


class Closing(Input):
    counts_unfinished: Annotated[
        bool | None,
        Meta(description="Whether reviews that were not yet due count as missing. Required where reviewing is graded."),
    ] = None


class Reopening(Input):
    closes_at: Moment | None = None


class AssignmentQuery(PageQuery):
    course: CourseId | UnsetType = UNSET
    external_id: Name | UnsetType = UNSET
    state: AssignmentState | UnsetType = UNSET


class RunInfo(Struct):
    number: int
    state: RunState
    stage: Annotated[str, Meta(description="waiting, reading, fitting, saving or finished.")]
    method: str
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class AssignmentInfo(Struct):
    id: int
    external_id: str
    course: str
    title: str
    state: AssignmentState
    low: Annotated[float, Meta(description="With `high`, the scale of the grade: the weighted sum of the criteria.")]
    high: float
    criteria: list[RubricLine]
    instructions: str
    closes_at: datetime | None
    method: str
    min_ratings: int
    longest_wait_days: int | None
    blank_means: Blank
    auto_release: bool
    rolling_minutes: int | None
    feedback_only: Annotated[bool, Meta(description="A round that never has runs or grades, even once `graded`.")]
    closed_at: datetime | None
    released_at: datetime | None
    run: Annotated[RunInfo | None, Meta(description="The newest grading run.")]
