"""Taking back an import or a submission, until students have seen grades that rest on it."""

from collections.abc import Mapping, Sequence

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peer_review.db.bulk import in_parts, read_frame, write_frame
from peer_review.db.deleting import delete_rows
from peer_review.db.locks import lock_course, lock_with_plan
from peer_review.domain import audit
from peer_review.domain.assignments.imported_rubrics import give_rubric_back
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.grading.runs import ratings_changed
from peer_review.domain.people.names import name_work
from peer_review.domain.ratings.authors import announce_authors, mark_changed
from peer_review.domain.ratings.import_history import keys_of, names_any
from peer_review.domain.ratings.reviews import void_review
from peer_review.domain.reviewing.removed_reviews import credit_reviews
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Authorship, Comment, Rater, Rating, Review, Role, Submission
from peer_review.models.import_history import Import, ReplacedComment, ReplacedScore
from peer_review.signals import authors_changed


def is_removable(submission: Submission) -> bool:
    seen = Q(grade__released_value__isnull=False) | Q(released_grades__isnull=False)
    return not Submission.objects.filter(seen, pk=submission.pk).exists()


def remove_submission(submission: Submission, *, by: Actor, reason: str = "") -> None:
    remove_submissions(submission.assignment, {submission: reason}, by=by)


@transaction.atomic
def remove_submissions(assignment: Assignment, reasons: Mapping[Submission, str], *, by: Actor) -> None:
    """Delete each with its reviews, which still count as done."""
    lock_course(assignment.course_id)
    lock_with_plan(assignment)
    former_authors = []
    for submission, reason in reasons.items():
        if not is_removable(submission):
            message = _("The grade of “%(submission)s” has been released, so it stays on record. Override it instead.")
            raise Refused(message % {"submission": submission})
        authors = list(submission.authorships.values_list("rater", flat=True))
        audit.record("remove_submission", assignment, by, reason, submission=submission.pk, people=authors)
        credit_reviews(submission)
        Submission.objects.filter(pk=submission.pk).delete()
        former_authors += authors
    if reasons:
        _regrade(assignment, former_authors)


def _regrade(assignment: Assignment, former_authors: Sequence[int]) -> None:
    # First, so that automatic release waits for the run.
    ratings_changed(assignment)
    refresh_pending(assignment)
    announce_authors(former_authors, assignment)
    authors_changed.send(Assignment, assignment=assignment)


def why_not_undoable(done: Import) -> str:
    if not done.can_undo:
        return _("This pull also changed or removed reviews. Put them right in your LMS, and pull again.")
    assignment, since = done.assignment, Q(released_at__gt=done.entry.created_at)
    works, students = assignment.grades.filter(since), assignment.student_grades.filter(since)
    if names_any(done, works, "submission__pk") or names_any(done, students, "released_submission__pk"):
        return _("Grades that rest on this import have been released, so it cannot be undone.")
    later = assignment.imports.filter(pk__gt=done.pk, undone_at=None, of_staff_grades=done.of_staff_grades)
    named = set(keys_of(done, "named") if later else ())
    in_the_way = [each for each in later if not named.isdisjoint(keys_of(each, "named"))]
    if not all(each.can_undo for each in in_the_way):
        return _("A later pull changed some of the same work, and cannot be undone. So this cannot be either.")
    return _("A later import is about some of the same work. Undo that one first.") if in_the_way else ""


@transaction.atomic
def undo_import(done: Import, *, by: Actor) -> None:
    """Take out what it added, and put back what it replaced. What people have done since stays."""
    assignment = done.assignment
    lock_course(assignment.course_id)
    lock_with_plan(assignment)
    done.refresh_from_db(fields=["undone_at"])
    if done.undone_at:
        return
    if refusal := why_not_undoable(done):
        raise Refused(refusal)
    done.undone_at = timezone.now()
    done.save(update_fields=["undone_at"])
    audit.record("undo_import", assignment, by, entry=done.entry_id)
    if done.of_staff_grades:
        _undo_staff_grades(done, by)
        return
    # A review that its rater has reopened, or handed in again, is theirs now.
    imported = assignment.reviews.filter(submitted_at__lte=done.entry.created_at).exclude(state__in=Review.UNFINISHED)
    _put_back(done, imported)
    raters: set[int] = set()
    for part in in_parts(imported, "pk", keys_of(done, "reviews")):
        raters.update(part.values_list("rater", flat=True))
        delete_rows(part)
    for part in in_parts(imported.exclude(state=Review.State.VOID), "pk", keys_of(done, "finished")):
        part.update(state=Review.State.DRAFT, submitted_at=None)
    authors = _undo_authorships(done)
    _delete_bare_work(done)
    give_rubric_back(assignment, by=by)
    _regrade(assignment, authors)
    _delete_strangers(sorted(raters.union(authors)))


def _undo_staff_grades(done: Import, by: Actor) -> None:
    checks = done.assignment.reviews.select_related("assignment", "submission")
    earlier = checks.filter(pk__in=keys_of(done, "voided"))
    for review in checks.filter(pk__in=keys_of(done, "reviews"), state=Review.State.SUBMITTED):
        void_review(review, by=by)
        earlier.filter(submission=review.submission_id).update(state=Review.State.SUBMITTED)


def _put_back(done: Import, reviews: QuerySet[Review]) -> None:
    pair = ("review_id", "criterion_id")
    scores = ReplacedScore.objects.filter(replaced_by=done)
    same = scores.filter(review=OuterRef("review"), criterion=OuterRef("criterion"), score=None)
    Rating.objects.filter(Exists(same), review__in=reviews.filter(pk__in=scores.values("review"))).delete()
    before = read_frame(
        scores.filter(review__in=reviews, score__isnull=False),
        **{name: (name, pl.Int64) for name in pair},
        score=("score", pl.Float64),
        low=("criterion__low", pl.Float64),
        high=("criterion__high", pl.Float64),
    )
    write_frame(Rating, before, update_on=pair)
    scores.delete()

    comments = ReplacedComment.objects.filter(replaced_by=done)
    since = done.assignment.audit_entries.filter(pk__gt=done.entry_id)
    choice = since.filter(action__in=("share_comments", "withhold_comments")).last()
    for old in comments.filter(review__in=reviews).iterator():
        about = {name: getattr(old, name) for name in pair}
        Comment.objects.filter(**about, place__isnull=True).delete()
        if old.text:
            # It is screened again, unless staff had hidden it.
            hidden = old.visibility == Comment.Visibility.HIDDEN
            visibility = old.visibility if hidden else Comment.Visibility.PENDING
            for_author = old.for_author if choice is None else choice.action == "share_comments"
            Comment.objects.create(text=old.text, for_author=for_author, visibility=visibility, **about)
    comments.delete()


def _undo_authorships(done: Import) -> list[int]:
    """Returns the people who are authors no longer."""
    ties: list[tuple[int, int]] = []
    for part in in_parts(Authorship.objects.all(), "pk", keys_of(done, "authorships")):
        ties += part.values_list("submission", "rater")
        same = part.filter(submission=OuterRef("submission"), rater=OuterRef("rater"))
        done.assignment.reviews.filter(Exists(same), kind=Review.Kind.SELF).update(kind=Review.Kind.PEER)
        delete_rows(part)
    works = pl.Series([work for work, _person in ties], dtype=pl.Int64).unique()
    name_work(works)
    mark_changed(works)
    return [person for _work, person in ties]


def _delete_bare_work(done: Import) -> None:
    """Work that the import made stays if it has since been given a review, a text, a link or team-mates' ratings."""
    reviewed = Review.objects.filter(submission=OuterRef("pk")).exclude(state=Review.State.VOID)
    bare = Submission.objects.filter(~Exists(reviewed), text="", link="", attachments=None, team_ratings=None)
    for part in in_parts(bare, "pk", keys_of(done, "submissions")):
        delete_rows(part)


def _delete_strangers(people: Sequence[int]) -> None:
    """Those who were known only as an id in the import."""
    strangers = Rater.objects.filter(role=Role.STUDENT, enrolled=False, active=True, user=None, name="")
    unused = strangers.filter(reviews=None, authorships=None, outside_ids=None).exclude(grades__version__gt=0)
    for part in in_parts(unused, "pk", people):
        delete_rows(part)
