"""What a learner does in a peer review, sent by their platform. Every answer here can be shown to that learner."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec import Meta, Struct

from consensus_grading.errors import InputError
from peer_review.api.endpoint import Call
from peer_review.api.people import NewStudent, key_of, student_named
from peer_review.api.plans import plan_in
from peer_review.api.shapes import Id, Input, Name, Reason, Score, Text, table_of
from peer_review.domain.people.members import enrol_students
from peer_review.domain.reader.files import files_of
from peer_review.domain.reviewing import work, writing
from peer_review.domain.reviewing.attachments import MAX_FILES
from peer_review.domain.reviewing.progress import FINISHED
from peer_review.domain.reviewing.steps import Step
from peer_review.domain.reviewing.verdicts import Verdict
from peer_review.domain.reviewing.workflows import agenda_for
from peer_review.domain.self_paced.steps import SelfPacedAgenda
from peer_review.errors import NothingToReview
from peer_review.models import Assignment, Criterion, Rater, Review
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import Standing


class NewFile(Input):
    name: Annotated[str, Meta(max_length=255, pattern=r"^\.*[^/\\\u0000.][^/\\\u0000]*$")]
    content: Annotated[bytes, Meta(min_length=1, description="In base64.")]


class NewWork(Input):
    learner: Annotated[Id, Meta(description="An unknown id is enrolled.")]
    text: Text = ""
    link: Text = ""
    files: Annotated[list[NewFile], Meta(max_length=MAX_FILES)] = []
    changes: Annotated[Text, Meta(description="In a revision: what has changed since the earlier version.")] = ""


class ReviewRequest(Input):
    learner: Id
    kind: Literal["peer", "self", "practice"] = "peer"


class WrittenReview(Input):
    learner: Id
    score: Annotated[Score | None, Meta(description="Where there is a single score.")] = None
    scores: Annotated[dict[Name, Score], Meta(description="Or else, by criterion key.")] = {}
    comment: Annotated[Text, Meta(description="On the work as a whole.")] = ""
    comments: Annotated[dict[Name, Text], Meta(description="By criterion key.")] = {}


class Unreadable(Input):
    learner: Id
    note: Annotated[Reason, Meta(min_length=1, description="Only staff read it.")]


class Status(Struct):
    learner: str
    step: Annotated[
        str, Meta(description="What they are to do next.", extra_json_schema={"enum": list(get_args(Step))})
    ]
    due: datetime | None
    submission: Annotated[str | None, Meta(description="Their latest work.")]
    attempt: int | None
    can_hand_in: bool
    reviews_done: int
    reviews_left: int
    grade: Annotated[float | None, Meta(description="Null until it is released.")]
    standing: Annotated[Standing | None, Meta(description="Self-paced only, as are the next two.")] = None
    reviews_received: int | None = None
    outlook: Annotated[str | None, Meta(description="What happens next, in words for the learner.")] = None


class WorkFile(Struct):
    name: Annotated[str, Meta(description="Not the author's own name for it.")]
    url: Annotated[str, Meta(description="Fetch it with your token.")]


class ReviewTask(Struct):
    id: int
    text: str
    link: str
    changes: str
    files: list[WorkFile]
    optional: bool


class NextReview(Struct):
    review: Annotated[ReviewTask | None, Meta(description="Null if there is nothing for them to review now.")]


def _status(plan: Plan, student: Rater) -> Status:
    agenda = agenda_for(plan, student)
    latest, own = agenda.latest_work, student.grades.filter(assignment=plan.assignment_id).first()
    status = Status(
        learner=student.external_id,
        step=agenda.step,
        due=agenda.due,
        submission=latest.external_id if latest else None,
        attempt=latest.attempt if latest else None,
        can_hand_in=not agenda.why_closed,
        reviews_done=sum(review.state in FINISHED for review in agenda.peer_reviews),
        reviews_left=agenda.reviews_left,
        grade=own.released_value if own else None,
    )
    if isinstance(agenda, SelfPacedAgenda):
        status.outlook = agenda.outlook or None
        if agenda.queued:
            status.standing, status.reviews_received = Standing(agenda.queued.standing), agenda.queued.received
    return status


def read_status(call: Call, assignment: Assignment, learner: str) -> Status:
    """Read where a learner stands in a peer review, and what they are to do next."""
    return _status(plan_in(assignment), student_named(assignment.course, learner))


def hand_in(call: Call, assignment: Assignment, body: NewWork) -> Status:
    """Hand in a learner's work, in place of any that can still be changed. Sending the same again is harmless."""
    plan, course = plan_in(assignment), assignment.course
    uploads = [SimpleUploadedFile(each.name, each.content) for each in body.files]
    content = work.Content(body.text.strip(), body.link.strip(), uploads, changes=body.changes)
    work.check_accepted(plan, content)
    if key_of(course, str(body.learner)) is None:
        enrol_students(course, table_of([NewStudent(body.learner)], NewStudent), by=call.by)
    student = student_named(course, body.learner)
    work.hand_in_whole(plan, student, content)
    return _status(plan, student)


def open_next_review(call: Call, assignment: Assignment, body: ReviewRequest) -> NextReview:
    """Get the next work for a learner to review. It names no author.

    Asking again gives the same review until it is handed in. From the first, the learner's own work cannot change.
    """
    plan, student = plan_in(assignment), student_named(assignment.course, body.learner)
    try:
        review = writing.OPENERS[body.kind](plan, student)
    except NothingToReview:
        return NextReview(None)
    shown = review.submission
    files = [
        WorkFile(each.name, call.request.build_absolute_uri(_file_path(review, number)))
        for number, each in enumerate(files_of(shown, blind=True), 1)
    ]
    changes = work.typed_content(shown).get("changes", "")
    return NextReview(ReviewTask(review.pk, shown.text, shown.link, changes, files, hasattr(review, "optional")))


def _file_path(review: Review, number: int) -> str:
    return reverse("peer_review:api_review_file", args=[review.assignment_id, review.pk, number])


def download_file(call: Call, assignment: Assignment, review: int, number: int) -> bytes:
    """Download a file of the work under review, as its reviewer may see it.

    It answers 409 for the few seconds until a document's properties, which may name its author, are removed.
    """
    opened = assignment.reviews.exclude(state__in=[Review.State.ASSIGNED, Review.State.VOID])
    files = files_of(get_object_or_404(opened, pk=review).submission, blind=True)
    if not 1 <= number <= len(files):
        raise Http404
    with files[number - 1].open() as content:
        return content.read()


def _own_review(plan: Plan, student: Rater, key: int) -> Review:
    return get_object_or_404(writing.reviews_by(plan, student).exclude(state=Review.State.ASSIGNED), pk=key)


def _verdict(assignment: Assignment, body: WrittenReview) -> Verdict:
    lines = {line.key: line for line in assignment.criteria.filter(by_staff=False)}
    scores = dict(body.scores)
    if body.score is not None:
        if scores or len(lines) != 1:
            raise InputError(_("Give `score` where there is a single score, and otherwise `scores`."))
        scores = dict.fromkeys(lines, body.score)
    if unknown := sorted((scores.keys() | body.comments.keys()) - lines.keys()):
        raise InputError(_("“%(key)s” is not a criterion that peers review here.") % {"key": unknown[0]})
    comments: dict[Criterion | None, str] = {None: body.comment} | {lines[k]: text for k, text in body.comments.items()}
    return Verdict(
        {lines[key]: float(score) for key, score in scores.items()},
        {about: text.strip() for about, text in comments.items() if text.strip()},
    )


def submit_review(call: Call, assignment: Assignment, review: int, body: WrittenReview) -> Status:
    """Hand in a review that the learner has opened. Sending the same again is harmless."""
    plan, student = plan_in(assignment), student_named(assignment.course, body.learner)
    writing.submit_review(plan, _own_review(plan, student, review), _verdict(assignment, body))
    return _status(plan, student)


def report_unreadable(call: Call, assignment: Assignment, review: int, body: Unreadable) -> Status:
    """Give back work that the learner cannot read. They get other work, and staff see the note."""
    plan, student = plan_in(assignment), student_named(assignment.course, body.learner)
    writing.report_unreadable(plan, _own_review(plan, student, review), body.note)
    return _status(plan, student)
