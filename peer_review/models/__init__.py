"""The core models. Each feature's own are imported from its module, such as `peer_review.models.flags`."""

from peer_review.models import (
    api_tokens,
    appeals,
    counts,
    essays,
    exports,
    flags,
    import_history,
    imports,
    long_actions,
    lti,
    mail,
    privacy,
    pull_sources,
    reader,
    receipts,
    reviewing,
    reviewing_grades,
    self_paced,
    shared,
    talks,
    teams,
    webhooks,
)
from peer_review.models.assignments import Assignment, Criterion
from peer_review.models.audit import SYSTEM, Actor, AuditEntry
from peer_review.models.courses import Course, OutsideId, Rater, Role
from peer_review.models.grades import Grade, GradeVersion, Override
from peer_review.models.grading import GradingRun, Result
from peer_review.models.jobs import Job
from peer_review.models.rater_reports import RaterResult
from peer_review.models.ratings import Authorship, Comment, Rating, Review, Submission
from peer_review.models.student_grades import StudentGrade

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
    "StudentGrade",
    "Submission",
    "api_tokens",
    "appeals",
    "counts",
    "essays",
    "exports",
    "flags",
    "import_history",
    "imports",
    "long_actions",
    "lti",
    "mail",
    "privacy",
    "pull_sources",
    "reader",
    "receipts",
    "reviewing",
    "reviewing_grades",
    "self_paced",
    "shared",
    "talks",
    "teams",
    "webhooks",
]
