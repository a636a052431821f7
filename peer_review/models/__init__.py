"""The core models. Each feature's own are imported from its module, such as `peer_review.models.flags`."""

from peer_review.models import (
    accounts,
    comparisons,
    essays,
    feedback,
    flags,
    imports,
    integrations,
    lti,
    reviewing,
    statistics,
)
from peer_review.models.assignments import Assignment, Criterion
from peer_review.models.audit import SYSTEM, Actor, AuditEntry
from peer_review.models.courses import Course, OutsideId, Rater, Role
from peer_review.models.grades import Grade, GradeVersion, Override
from peer_review.models.jobs import Job
from peer_review.models.rater_results import RaterResult
from peer_review.models.ratings import Authorship, Comment, Rating, Review, Submission
from peer_review.models.runs import GradingRun, Result

__all__ = [
    "SYSTEM",
    "Actor",
    "Assignment",
    "AuditEntry",
    "Authorship",
    "Comment",
    "Course",
    "Criterion",
    "Grade",
    "GradeVersion",
    "GradingRun",
    "Job",
    "OutsideId",
    "Override",
    "Rater",
    "RaterResult",
    "Rating",
    "Result",
    "Review",
    "Role",
    "Submission",
    "accounts",
    "comparisons",
    "essays",
    "feedback",
    "flags",
    "imports",
    "integrations",
    "lti",
    "reviewing",
    "statistics",
]
