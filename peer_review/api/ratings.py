"""Submissions and ratings."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from django.db.models import Prefetch
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from peer_review.api.endpoint import Call
from peer_review.api.paging import Page, PageQuery, page_of
from peer_review.api.people import key_of
from peer_review.api.shapes import MAX_ROWS, Count, Id, Input, Moment, Name, Score, Text, check_moment, table_of
from peer_review.domain.ratings import batches, intake
from peer_review.domain.ratings.reviews import share_comments
from peer_review.models import Assignment, Authorship, Comment, Review, Submission
from peer_review.models.places import Place
from peer_review.models.ratings import ReviewKind, ReviewState, Visibility

# Each staff grade is logged and checked by itself, so they cost more than ratings do.
MAX_STAFF_ROWS = 1000
Link = Annotated[str, Meta(max_length=2000, pattern=r"^(https?://[^\u0000- ]+)?$")]


class NewSubmission(Input):
    submission: Id
    authors: Annotated[list[Id], Meta(max_length=200, description="Replaces the authors.")] | UnsetType = UNSET
    attempt: Annotated[int, Meta(ge=1, le=10_000, description="A learner sees their latest.")] | UnsetType = UNSET
    text: Text | UnsetType = UNSET
    link: Link | UnsetType = UNSET
    handed_in_at: Annotated[Moment | None, Meta(description="For the late penalty.")] | UnsetType = UNSET

    def __post_init__(self) -> None:
        check_moment(self.handed_in_at)


class SubmissionQuery(PageQuery):
    submission: Name | UnsetType = UNSET
    learner: Annotated[Name, Meta(description="Only work that this person wrote.")] | UnsetType = UNSET


class SubmissionInfo(Struct):
    submission: str
    authors: list[str]
    attempt: int
    link: str


class NewRating(Input):
    submission: Id
    rater: Id
    score: Annotated[Score | None, Meta(description="Null is missing, and 0 is a score.")] | UnsetType = UNSET
    criterion: Annotated[Name | None, Meta(description="A criterion's key. Needed if the rubric has several.")] = None
    comment: Text | None = None
    author: Annotated[Id | None, Meta(description="Who wrote the submission.")] = None

    def __post_init__(self) -> None:
        if self.score is UNSET and not self.comment:
            raise ValueError(_("Give a `score`, or a `comment`."))


class RatingsQuery(Input):
    comments_for_authors: Annotated[bool, Meta(description="Authors may read these comments, once screened.")] = False


class BatchQuery(RatingsQuery):
    restore_retracted: Annotated[bool, Meta(description="Count a review again that repeats a retracted one.")] = False


class Intake(Struct):
    added: int
    corrected: int
    unchanged: int
    comments: Annotated[int, Meta(description="How many comments are new or reworded.")]
    authors: Annotated[int, Meta(description="How many authors are newly tied to their work.")]
    retracted: Annotated[int, Meta(description="How many reviews were passed over, as repeats of retracted ones.")]


class Retraction(Input):
    submission: Id
    rater: Id


class StaffScore(Input):
    submission: Id
    score: Score
    criterion: Name | None = None
    rater: Annotated[Id | None, Meta(description="The marker. Their last score in the call counts.")] = None


class StaffRetraction(Input):
    submission: Id


class Sharing(Input):
    shared: bool


class ReviewQuery(PageQuery):
    submission: Name | UnsetType = UNSET
    rater: Name | UnsetType = UNSET
    kind: Annotated[ReviewKind, Meta(description="Staff grades are `spot_check`.")] = ReviewKind.PEER
    state: Annotated[ReviewState, Meta(description="Retracted reviews are `void`.")] = ReviewState.SUBMITTED


class CommentInfo(Struct):
    criterion: str | None
    text: str
    for_author: bool
    visibility: Visibility
    place: Place | None = None


class ReviewInfo(Struct):
    submission: str
    rater: str | None
    scores: Annotated[dict[str, float], Meta(description="By criterion key.")]
    comments: list[CommentInfo]
    submitted_at: datetime | None


def authors_of(submission: Submission) -> list[str]:
    return sorted(author.external_id for author in submission.authors.all())


def criterion_keys(assignment: Assignment) -> dict[int | None, str]:
    return dict(assignment.criteria.values_list("pk", "key"))


def chosen_work(assignment: Assignment, query: SubmissionQuery) -> list[int] | None:
    """The keys of the few submissions that the query names, or None if it asks for all."""
    if not query.submission and not query.learner:
        return None
    work = assignment.submissions.all()
    if query.learner:
        written = Authorship.objects.filter(rater=key_of(assignment.course, query.learner))
        work = Submission.objects.filter(pk__in=list(written.values_list("submission", flat=True)))
    if query.submission:
        work = work.filter(external_id=query.submission)
    return [key for key, owner in work.values_list("pk", "assignment") if owner == assignment.pk]


def list_submissions(call: Call, assignment: Assignment, query: SubmissionQuery) -> Page[SubmissionInfo]:
    """List submissions."""
    keys = chosen_work(assignment, query)
    rows = assignment.submissions.all() if keys is None else Submission.objects.filter(pk__in=keys)
    return page_of(
        call,
        rows.defer("text").prefetch_related("authors"),
        query,
        lambda row: SubmissionInfo(row.external_id, authors_of(row), row.attempt, row.link),
        ("external_id",),
    )


def store_submissions(
    call: Call, assignment: Assignment, body: Annotated[list[NewSubmission], Meta(max_length=MAX_ROWS)]
) -> Count:
    """Add or update submissions, with their authors and attempts.

    A field that is left out stays as it is. Give each attempt its own submission id.
    """
    works = [row.given() | {"submission": str(row.submission)} for row in body]
    for work in works:
        if "authors" in work:
            work["authors"] = [str(author) for author in work["authors"]]
    return Count(batches.store_submissions(assignment, works, by=call.by))


def add_ratings(
    call: Call, assignment: Assignment, query: BatchQuery, body: Annotated[list[NewRating], Meta(max_length=MAX_ROWS)]
) -> Intake:
    """Add or correct ratings and comments.

    All or nothing. The last score for a submission, rater and criterion counts, so a repeated call changes nothing.
    A review that only repeats a retracted one stays retracted.
    Ratings that arrive after the close start a new run, which moves no released grade.
    """
    table = table_of(body, NewRating)
    done = intake.add_ratings(assignment, table, by=call.by, **query.given())
    return Intake(**asdict(done))


def retract_ratings(
    call: Call, assignment: Assignment, body: Annotated[list[Retraction], Meta(max_length=MAX_ROWS)]
) -> Count:
    """Retract raters' scores and comments.

    `count` is how many reviews were withdrawn. One that is not there, or was withdrawn already, is passed over.
    """
    return Count(batches.retract_reviews(assignment, table_of(body, Retraction).rows(), by=call.by))


def add_staff_grades(
    call: Call, assignment: Assignment, body: Annotated[list[StaffScore], Meta(max_length=MAX_STAFF_ROWS)]
) -> Count:
    """Add or correct staff grades.

    A staff grade is final for its submission, and calibrates the rest of the class. It needs every criterion, and a
    submission that exists. Several markers in one call are averaged, and a later call replaces the grade.
    """
    return Count(batches.add_staff_grades(assignment, table_of(body, StaffScore), by=call.by))


def retract_staff_grades(
    call: Call, assignment: Assignment, body: Annotated[list[StaffRetraction], Meta(max_length=MAX_STAFF_ROWS)]
) -> Count:
    """Withdraw staff grades.

    `count` is how many there were. The work is graded by its peers again, and released grades stay.
    """
    return Count(batches.retract_staff_grades(assignment, [str(row.submission) for row in body], by=call.by))


def set_comment_sharing(call: Call, assignment: Assignment, body: Sharing) -> Sharing:
    """Say whether authors may read the comments that have been sent so far."""
    share_comments(assignment, body.shared, by=call.by)
    return body


def list_reviews(call: Call, assignment: Assignment, query: ReviewQuery) -> Page[ReviewInfo]:
    """List each rater's scores and comments. For staff: it names raters."""
    rows = assignment.reviews.all()
    if query.submission or query.rater:
        named = Review.objects.all()
        if query.submission:
            named = named.filter(submission__in=chosen_work(assignment, SubmissionQuery(submission=query.submission)))
        if query.rater:
            named = named.filter(rater__in=[key_of(assignment.course, query.rater) or 0])
        own = [key for key, owner in named.values_list("pk", "assignment") if owner == assignment.pk]
        rows = Review.objects.filter(pk__in=own)
    rows = rows.filter(kind=query.kind, state=query.state).select_related("submission", "rater")
    rows = rows.defer("submission__text").prefetch_related(
        "ratings", Prefetch("comments", Comment.objects.order_by("pk"))
    )
    keys = criterion_keys(assignment)

    def show(review: Review) -> ReviewInfo:
        return ReviewInfo(
            review.submission.external_id,
            review.rater.external_id if review.rater else None,
            {keys[rating.criterion_id]: rating.score for rating in review.ratings.all()},
            [
                CommentInfo(
                    keys.get(each.criterion_id), each.text, each.for_author, Visibility(each.visibility), each.where
                )
                for each in review.comments.all()
            ],
            review.submitted_at,
        )

    return page_of(call, rows, query, show)
