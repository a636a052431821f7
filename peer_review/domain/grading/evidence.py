"""The evidence behind a grade, as staff see it."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from peer_review.domain.assignments.gaps import peer_criteria
from peer_review.domain.audit import with_actor_names
from peer_review.domain.grading.explanation import reviewer_numbers
from peer_review.models import (
    AuditEntry,
    Comment,
    Criterion,
    GradeVersion,
    RaterResult,
    Result,
    Review,
    StudentGrade,
    Submission,
)
from peer_review.models.audit import REISSUES
from peer_review.models.grading import CountedReview


@dataclass(frozen=True)
class ReviewEvidence:
    """`counted` is None for a review that the result did not use. `scores` are then its present ones."""

    review: Review
    counted: CountedReview | None
    scores: list[tuple[Criterion, float | None]]
    comments: list[Comment]
    habits: RaterResult | None
    # As its authors know a peer review.
    number: int | None
    # The work was graded without it. Before the first grading, that cannot be said of any review.
    is_left_out: bool

    @property
    def total(self) -> float | None:
        if self.counted:
            return self.counted.score
        given = [line.weight * score for line, score in self.scores if score is not None]
        return sum(given) if len(given) == len(self.scores) else None

    @property
    def high(self) -> float:
        return sum(line.weight * line.high for line, _score in self.scores)

    @property
    def correction(self) -> float | None:
        return self.counted.corrected - self.counted.score if self.counted else None


def evidence_for(submission: Submission, result: Result | None) -> list[ReviewEvidence]:
    """Every handed-in review of the work, the counted ones first, from the highest score down."""
    counted = {review.review_id: review for review in result.counted_reviews} if result else {}
    reviews = [
        review
        for review in submission.reviews.select_related("rater").prefetch_related("ratings", "comments__criterion")
        if review.pk in counted or review.state in (Review.State.SUBMITTED, Review.State.EXCLUDED)
    ]
    known = RaterResult.objects.filter(assignment=submission.assignment_id, rater__in=[r.rater_id for r in reviews])
    habits = {row.rater_id: row for row in known}
    rubric = list(submission.assignment.criteria.all())
    evidence, numbers = [], reviewer_numbers(submission)
    for review in reviews:
        used = counted.get(review.pk)
        scores = dict(used.scores if used else ((rating.criterion_id, rating.score) for rating in review.ratings.all()))
        is_staffs = review.kind == Review.Kind.SPOT_CHECK
        lines = (
            [line for line in rubric if line.pk in scores]
            if is_staffs
            else peer_criteria(rubric, result if used else None)
        )
        evidence.append(
            ReviewEvidence(
                review,
                used,
                [(line, scores.get(line.pk)) for line in lines],
                list(review.comments.all()),
                habits.get(review.rater_id or 0) if used else None,
                numbers.get(review.pk),
                is_left_out=result is not None and used is None and not is_staffs,
            )
        )
    return sorted(evidence, key=lambda each: (each.counted is None, -(each.total or 0), each.number or 0))


@dataclass(frozen=True)
class Event:
    """`value` is the grade or staff score that the event set, if any."""

    entry: AuditEntry
    title: str
    actor: str
    value: float | None


def _titles() -> dict[str, str]:
    return {
        "release": _("Grade released"),
        "override": _("Grade overridden"),
        "remove_override": _("Override removed"),
        "spot_check": _("Graded by staff"),
        "exclude_review": _("A review was excluded"),
        "restore_review": _("A review was counted again"),
        "void_review": _("A review was withdrawn"),
        "reopen_review": _("A review was reopened"),
        "remove_authors": _("An author was removed"),
        "dismiss_flag": _("A flag was dismissed"),
        "hide_comment": _("A comment was hidden"),
        "show_comment": _("A comment was shown"),
        "undo_flag": _("A decision on a flag was undone"),
        "dismiss_report": _("A report on a review was dismissed"),
        "set_reviewing_grade": _("Reviewing grade set by the instructor"),
        "choose_work": _("The work that counts was chosen"),
        "decide_missing": _("Decision on missing work"),
        "waive_penalty": _("Late penalty waived"),
        "restore_penalty": _("A waiver was taken back"),
        "report_unreadable": _("A reviewer could not read the work"),
        "hand_in_for": _("Staff handed in the work for its authors"),
        "give_back": _("The work was given back to its authors"),
        "appeal": _("Appeal made"),
        "answer_appeal": _("Appeal answered, with this grade for the work"),
    }


def _events(
    entries: QuerySet[AuditEntry], values: dict[int, float | None], titles: dict[str, str], *, name_students: bool
) -> list[Event]:
    return [
        Event(
            entry,
            (titles if entry.pk in values else _titles()).get(
                entry.action, entry.action.replace("_", " ").capitalize()
            ),
            actor,
            values.get(entry.pk, entry.details.get("after", entry.details.get("total"))),
        )
        for entry, actor in with_actor_names(entries.order_by("pk"), name_students=name_students)
    ]


def history_of(submission: Submission) -> list[Event]:
    """What happened to the work and its own grade. A version that only tells platforms of an author's is left out."""
    versions = GradeVersion.objects.filter(grade__submission=submission).order_by("version")
    moves: dict[int, float | None] = {}
    last = None
    for entry, value in versions.values_list("entry_id", "value"):
        if value != last:
            moves[entry] = last = value
    entries = submission.audit_entries.all() | AuditEntry.objects.filter(pk__in=moves)
    return _events(entries, moves, _titles(), name_students=True)


def student_history(own: StudentGrade, submission: Submission | None) -> list[Event]:
    """What happened to the work, and to the student's grade. A version gives the final grade. No student is named."""
    released = own.versions.exclude(entry__action__in=REISSUES)
    versions = dict(released.filter(merged_from=0).values_list("entry_id", "value"))
    about = Q(pk__in=versions) | Q(assignment=own.assignment_id, submission=None, details__person=own.rater_id)
    titles = _titles() | {
        "override": _("Grade after an override"),
        "remove_override": _("Grade after an override was removed"),
        "set_reviewing_grade": _("Grade after the reviewing grade was set by the instructor"),
        "update_reviewing_grades": _("Grade after the reviewing grades were updated"),
        "waive_penalty": _("Grade after the late penalty was waived"),
    }
    entries = AuditEntry.objects.filter(about | Q(submission=submission) if submission else about)
    events = _events(entries, versions, titles, name_students=False)
    elsewhere = _("Grade shown before a second entry for this student was merged")
    for version in released.exclude(merged_from=0).select_related("entry").order_by("pk"):
        [(entry, actor)] = with_actor_names([version.entry], name_students=False)
        events.append(Event(entry, elsewhere, actor, version.value))
    return sorted(events, key=lambda event: event.entry.pk)
