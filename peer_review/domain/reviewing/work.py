"""Handing work in, and giving it back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from consensus_grading.errors import InputError
from peer_review import signals
from peer_review.db.locks import lock_assignment
from peer_review.domain import audit
from peer_review.domain.grades.pending import refresh_pending
from peer_review.domain.people.erased import refuse_if_erased
from peer_review.domain.people.names import name_work
from peer_review.domain.reviewing import attachments
from peer_review.domain.reviewing.allocation import request_allocation
from peer_review.domain.reviewing.arrangements import team_of
from peer_review.domain.reviewing.deadlines import deadlines_for
from peer_review.domain.reviewing.progress import open_reports
from peer_review.domain.reviewing.revisions import earlier_versions
from peer_review.domain.reviewing.workflows import workflow_of
from peer_review.errors import Refused
from peer_review.models import Actor, Assignment, Authorship, Rater, Review, Submission
from peer_review.models.reviewing import Attachment, HandIn, Plan

# The allocation at the deadline may start before a last-second hand-in has committed.
COMMIT_MARGIN = timedelta(seconds=10)


@dataclass(frozen=True)
class Content:
    """`uploads` are added to the files that are there, less those whose keys are in `remove`."""

    text: str = ""
    link: str = ""
    uploads: Sequence[Any] = ()
    remove: Sequence[int] = ()
    changes: str = ""


@dataclass(frozen=True)
class ByStaff:
    """Staff hand in for a student. `received_at` then decides whether the work is late."""

    actor: Actor
    received_at: datetime | None = None


class ChangedMeanwhile(Refused):
    """Another tab or a teammate handed in something else first."""


def work_of(assignment: Assignment, student: Rater) -> Submission | None:
    own = Submission.objects.filter(assignment=assignment, authors=student)
    return own.select_related("hand_in").order_by("attempt", "pk").last()


def hand_in_of(work: Submission | None) -> HandIn | None:
    return getattr(work, "hand_in", None)


def typed_content(work: Submission | None) -> dict[str, str]:
    """What was typed for the work, as a draft holds it."""
    sources = {"text": work, "link": work, "changes": hand_in_of(work)}
    return {name: value for name, source in sources.items() if (value := getattr(source, name, ""))}


def revision_of(work: Submission | None) -> str:
    record = hand_in_of(work)
    return record.changed_at.isoformat() if record else ""


def why_closed(plan: Plan, student: Rater, work: Submission | None) -> str:
    """Why the student cannot hand in or change their work now. Empty if they can."""
    if not workflow_of(plan).takes_work:
        return _("There is nothing to hand in here.")
    if plan.phase == "upcoming":
        return _("This assignment has not opened yet.")
    if plan.phase == "closed":
        return _("This assignment has closed.")
    record = hand_in_of(work)
    if record and record.returned:
        return ""
    if work and (record is None or record.locked):
        return _("Reviewing has begun, so your work can no longer change.")
    if deadlines_for(plan, student).submit_by <= timezone.now() and (work or not plan.accepts_late_work):
        return _("The deadline has passed. Ask your instructor if you need more time.")
    return ""


def why_closed_to_staff(plan: Plan, work: Submission | None) -> str:
    """No deadline binds staff, but work does not change under its reviewers."""
    if not workflow_of(plan).takes_work:
        return _("There is nothing to hand in here.")
    if plan.phase == "closed":
        return _("Grading has closed. Reopen it first.")
    record = hand_in_of(work)
    if work and (record is None or (record.locked and not record.returned)):
        return _("Reviewing has begun for this work. Give it back to its authors first.")
    return ""


def hand_in(
    plan: Plan, student: Rater, content: Content, *, revision: str | None = None, staff: ByStaff | None = None
) -> Submission:
    """For the student and their team. Pass the `revision` that they last saw, so as to write over no other."""
    assignment = plan.assignment
    with attachments.stored(content.uploads) as files, transaction.atomic():
        lock_assignment(assignment)
        refuse_if_erased(student.pk)
        work, failed = work_of(assignment, student), None
        if work and workflow_of(plan).may_try_again(student, work):
            work, failed = None, work
        if work and _repeats(work, content) and revision not in (None, revision_of(work)):
            # The second half of a double click.
            return work
        if reason := why_closed_to_staff(plan, work) if staff else why_closed(plan, student, work):
            raise Refused(reason)
        if work and revision not in (None, revision_of(work)):
            raise ChangedMeanwhile(
                _("Another version was handed in after you opened this page. Hand in again to replace it with yours.")
            )
        if work is None:
            work = new_submission(assignment, "work", attempt=failed.attempt + 1 if failed else 1)
            newcomers = team_of(assignment, student).exclude(submissions__assignment=assignment)
            members = failed.authors.all() if failed else newcomers
            Authorship.objects.bulk_create(Authorship(submission=work, rater=member) for member in members)
            name_work([work.pk])
        fill(work, content, files)
        if not content.changes.strip() and earlier_versions(plan, [student]).exists():
            raise InputError(_("Say what you changed since the earlier version."))
        was_returned = getattr(hand_in_of(work), "returned", False)
        HandIn.objects.update_or_create(
            submission=work, defaults={"changed_at": timezone.now(), "returned": False, "changes": content.changes}
        )
        workflow_of(plan).handed_in(work)
        signals.work_handed_in.send(Assignment, assignment=assignment, submission=work)
        if staff:
            _note_staff(work, staff)
        if was_returned or deadlines_for(plan, student).submit_by <= timezone.now() + COMMIT_MARGIN:
            request_allocation(assignment)
    return work


def _note_staff(work: Submission, staff: ByStaff) -> None:
    if staff.received_at:
        if staff.received_at > timezone.now():
            raise InputError(_("The time when it was sent cannot be in the future."))
        work.handed_in_at = staff.received_at
        work.save(update_fields=["handed_in_at"])
    audit.record("hand_in_for", work, staff.actor)
    refresh_pending(work.assignment, work.authorships.values_list("rater_id", flat=True))


def hand_in_whole(plan: Plan, student: Rater, content: Content) -> Submission:
    """For a caller that sends all of the work each time. Sending it again changes nothing, and uses no attempt."""
    work = work_of(plan.assignment, student)
    if work is None:
        return hand_in(plan, student, content)
    files = list(work.attachments.all())
    is_same = _repeats(work, content) and _stored(files) == {b"".join(each.chunks()) for each in content.uploads}
    if is_same and not getattr(hand_in_of(work), "returned", False):
        return work
    return hand_in(plan, student, replace(content, remove=[each.pk for each in files]))


def _stored(files: Iterable[Attachment]) -> set[bytes]:
    contents = set()
    for each in files:
        with each.file.open("rb") as file:
            contents.add(file.read())
    return contents


def check_accepted(plan: Plan, content: Content) -> None:
    """What a page ensures by the fields that it shows."""
    offered = {"text": plan.accepts_text, "link": plan.accepts_link, "uploads": plan.accepts_files}
    if any(getattr(content, name) and not accepted for name, accepted in offered.items()):
        raise InputError(_("This assignment does not accept work in that form."))
    try:
        if content.link:
            URLValidator(["http", "https"])(content.link)
            Submission._meta.get_field("link").run_validators(content.link)
    except ValidationError as error:
        raise InputError(error.messages) from None


def _repeats(work: Submission, content: Content) -> bool:
    files = work.attachments.all()
    sent = {(upload.name, upload.size) for upload in content.uploads}
    return (
        (work.text, work.link) == (content.text, content.link)
        and typed_content(work).get("changes", "") == content.changes
        and sent <= {(each.name, each.size) for each in files}
        and not any(each.pk in content.remove for each in files)
    )


def new_submission(assignment: Assignment, prefix: str, **details: Any) -> Submission:
    """Its id says nothing of its authors."""
    while True:
        name = f"{prefix}-{get_random_string(6, 'abcdefghjkmnpqrstuvwxyz23456789')}"
        work, created = assignment.submissions.get_or_create(external_id=name, defaults=details)
        if created:
            return work


def fill(work: Submission, content: Content, files: Sequence[Attachment]) -> None:
    work.text, work.link = content.text, content.link
    work.save(update_fields=["text", "link"])
    attachments.attach(work, files, content.remove)
    if not (work.text or work.link or work.attachments.exists()):
        raise InputError(_("There is nothing to hand in yet."))


@transaction.atomic
def finish_early(plan: Plan, student: Rater) -> None:
    """Give up the rest of an extension, so as to review along with the class."""
    lock_assignment(plan.assignment)
    if plan.phase not in ("reviewing", "catching_up"):
        raise Refused(_("Reviewing is not open."))
    HandIn.objects.filter(submission=work_of(plan.assignment, student)).update(locked=True)
    request_allocation(plan.assignment)


@transaction.atomic
def give_back(plan: Plan, work: Submission, *, by: Actor) -> None:
    """Let the authors hand in once more. Finished reviews of the work stand, and the others are replaced."""
    lock_assignment(plan.assignment)
    if plan.phase == "closed":
        raise Refused(_("Grading has closed. Reopen it first."))
    if not HandIn.objects.filter(submission=work).update(returned=True):
        raise Refused(_("This work was not handed in here."))
    work.reviews.filter(kind=Review.Kind.PEER, state=Review.State.DRAFT).update(state=Review.State.VOID)
    audit.record("give_back", work, by)
    settle_reports(plan, work)


@transaction.atomic
def settle_reports(plan: Plan, work: Submission) -> None:
    """Staff have looked at work that was reported as unreadable, so it can go to reviewers again."""
    open_reports(plan.assignment).filter(review__submission=work).update(settled=True)
    request_allocation(plan.assignment)
