"""What becomes of two people's grades when they turn out to be one person."""

from collections.abc import Iterable

from django.db.models import F, Q

from peer_review.domain import audit
from peer_review.domain.grades.publishing import amend, released_side
from peer_review.domain.reviewing_grades.scoring import score_afresh
from peer_review.models import SYSTEM, Assignment, AuditEntry, Rater, StudentGrade
from peer_review.models.student_grades import GradeState, StudentGradeVersion


def merge_grades(kept: Rater, duplicate: Rater) -> list[Assignment]:
    """Call before their other rows move. Of two released grades the better stays, so a merge lowers none.

    The caller holds every lock in the course. Returns the assignments to `announce_merge` in afterwards.
    """
    released = []
    for theirs in duplicate.grades.select_related("assignment").order_by("assignment"):
        assignment = theirs.assignment
        own = kept.grades.filter(assignment=assignment).first()
        takes_over = _worth(theirs) > _worth(own)
        if theirs.released_state != GradeState.NONE:
            released.append(assignment)
        if own:
            _absorb(*((theirs, own) if takes_over else (own, theirs)))
        if takes_over and theirs.released_reviewing_weight:
            # The other row holds the parts of the reviewing grade that they were shown.
            kept.reviewing_grades.filter(assignment=assignment).delete()
        for entry in assignment.audit_entries.filter(submission=None, details__person=duplicate.pk):
            AuditEntry._base_manager.filter(pk=entry.pk).update(details=entry.details | {"person": kept.pk})
    for row in duplicate.reviewing_grades.exclude(by_hand=None):
        kept.reviewing_grades.filter(assignment=row.assignment_id, by_hand=None).update(by_hand=row.by_hand)
    # The work may be under one name and the reviews under the other.
    for assignment in Assignment.objects.filter(reviewing_grades__rater=duplicate).order_by("pk"):
        score_afresh(assignment)
    return released


def announce_merge(kept: Rater, assignments: Iterable[Assignment]) -> None:
    """Other systems hold a grade under each of the two ids. A new version tells them which one stands."""
    for assignment in assignments:
        own = kept.grades.filter(assignment=assignment)
        written = Q(submission__in=kept.authorships.values("submission"))
        works = assignment.grades.filter(written | Q(submission__in=own.values("released_submission")))
        entry = audit.record("merge", assignment, SYSTEM)
        amend(assignment, entry, released_side(own), announce=works)


def _worth(grade: StudentGrade | None) -> tuple[int, float]:
    """Any work's grade goes before an excuse, and that before a zero for missing work."""
    states = (GradeState.NONE, GradeState.MISSING, GradeState.EXCUSED, GradeState.GRADED)
    return (states.index(grade.released_state), grade.released_value or 0) if grade else (0, 0)


def _absorb(staying: StudentGrade, going: StudentGrade) -> None:
    """Keep the history of the row that goes, and what an instructor decided on it."""
    versions = StudentGradeVersion._base_manager.filter(grade=going)
    versions.filter(merged_from=0).update(merged_from=F("grade"))
    versions.update(grade=staying)
    staying.penalty_waived |= going.penalty_waived
    if staying.if_missing == GradeState.NONE:
        staying.if_missing = going.if_missing
    # A receiver keeps the highest version that it has seen of either.
    staying.version = max(staying.version, going.version)
    staying.save(update_fields=["penalty_waived", "if_missing", "version"])
    going.delete()
