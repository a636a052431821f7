"""What becomes of two people's grades when they turn out to be one person."""

from django.db.models import F

from peer_review.db.locks import lock_assignment
from peer_review.domain.reviewing_grades.scoring import score_afresh
from peer_review.models import Assignment, AuditEntry, Rater, StudentGrade
from peer_review.models.student_grades import GradeState, StudentGradeVersion


def merge_grades(kept: Rater, duplicate: Rater) -> None:
    """Call before their other rows move. Of two grades, that of `kept` stays, unless only the other has been seen."""
    for theirs in duplicate.grades.select_related("assignment").order_by("assignment"):
        assignment = theirs.assignment
        lock_assignment(assignment)
        own = kept.grades.filter(assignment=assignment).first()
        takes_over = _is_seen(theirs) and not (own and _is_seen(own))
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


def _is_seen(grade: StudentGrade) -> bool:
    return grade.released_state != GradeState.NONE


def _absorb(staying: StudentGrade, going: StudentGrade) -> None:
    """Keep the history of the row that goes, and what an instructor decided on it."""
    versions = StudentGradeVersion._base_manager.filter(grade=going)
    versions.filter(merged_from=0).update(merged_from=F("grade"))
    versions.update(grade=staying)
    staying.penalty_waived |= going.penalty_waived
    if staying.if_missing == GradeState.NONE:
        staying.if_missing = going.if_missing
    staying.save(update_fields=["penalty_waived", "if_missing"])
    going.delete()
