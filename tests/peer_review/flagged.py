"""A class whose comments raise known flags."""

from peer_review.domain.grading.explanation import explain_to_student
from tests.consensus_grading.comments.classes import INSULT, PRAISE, changed, commented_class


def flagged_table():
    """work-1 has an insult, work-7 a mismatch that the others corroborate, and work-4 two empty comments."""
    table = changed(commented_class(8), 3, comment=f"{INSULT} <script>alert(1)</script>")
    table = changed(table, 21, score=0.0, comment=PRAISE)
    return changed(changed(table, 12, comment="ok"), 13, comment="n/a")


def comments_read_by(student, assignment):
    explanation = explain_to_student(assignment, student)
    return [comment.text for review in explanation.reviews for comment in review.comments]
