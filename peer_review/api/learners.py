"""Learners."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from peer_review.api.endpoint import Call
from peer_review.api.people import person_named
from peer_review.domain.grading.explanation import AnonymousReview, explain_to_student
from peer_review.models import Assignment, Comment
from peer_review.models.places import Place
from peer_review.models.student_grades import GradeState


class Step(Struct):
    kind: str
    title: str
    note: str
    points: Annotated[float, Meta(description="The first step's is where the grade starts. The others add to it.")]


class PeerComment(Struct):
    criterion: str | None
    text: str
    place: Place | None = None


class PeerReview(Struct):
    score: float
    scores: Annotated[dict[str, float | None], Meta(description="By criterion key.")]
    comments: list[PeerComment]


class LearnerView(Struct):
    learner: str
    released: Annotated[bool, Meta(description="Until this is true, the rest is null or empty.")]
    grade: Annotated[float | None, Meta(description="What a gradebook records for this learner.")] = None
    state: Annotated[GradeState | None, Meta(description="`missing` is a zero. `excused` has no grade.")] = None
    version: int = 0
    submission: str | None = None
    attempt: int | None = None
    released_at: datetime | None = None
    steps: list[Step] = []
    reviews: Annotated[list[PeerReview], Meta(description="Without names, and in order of score.")] = []
    staff_comments: list[PeerComment] = []
    criteria: dict[str, float] = {}
    own_scores: Annotated[dict[str, float], Meta(description="How the learner scored their own work.")] = {}


def _comments(comments: list[Comment]) -> list[PeerComment]:
    return [PeerComment(each.criterion.key if each.criterion else None, each.text, each.where) for each in comments]


def _show(review: AnonymousReview) -> PeerReview:
    return PeerReview(
        float(review.score),
        {line.key: score for line, score in review.scores},
        _comments(review.comments),
    )


def read_learner(call: Call, assignment: Assignment, learner: str) -> LearnerView:
    """Read one learner's grade as they may see it.

    It holds only what is released, names no rater, and leaves out hidden comments. You can show all of it to them.
    """
    student = person_named(assignment.course, learner)
    seen = explain_to_student(assignment, student)
    if seen is None:
        own = student.grades.filter(assignment=assignment).first()
        if own and own.released_state == GradeState.EXCUSED:
            return LearnerView(
                learner, True, state=GradeState.EXCUSED, version=own.version, released_at=own.released_at
            )
        return LearnerView(learner, released=False, version=own.version if own else 0)
    work = seen.own.released_submission
    return LearnerView(
        learner,
        released=True,
        grade=float(seen.value),
        state=GradeState(seen.own.released_state),
        version=seen.own.version,
        submission=work.external_id if work else None,
        attempt=work.attempt if work else None,
        released_at=seen.own.released_at,
        steps=[Step(step.kind, step.title, step.note, float(step.points)) for step in seen.steps],
        reviews=sorted(map(_show, seen.reviews), key=lambda review: -review.score),
        staff_comments=_comments(seen.staff_comments),
        criteria={line.key: score for line, score in seen.criteria},
        own_scores={line.key: score for line, score in seen.own_scores},
    )
