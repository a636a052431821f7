"""Sending a course's waiting mail, a chunk at a time.

A mail is marked as taken before the server gets it, and goes back to waiting only on the server's clear refusal.
So a killed worker can lose the one mail in its hands, and never sends one twice.
"""

import logging
import smtplib
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Min, QuerySet
from django.utils import timezone

from peer_review.conf import options
from peer_review.domain import jobs
from peer_review.domain.lti.identity import has_subject
from peer_review.domain.mail.deadlines import REMINDERS, due_soon
from peer_review.domain.mail.letters import letter_for
from peer_review.domain.people.places import claimed_address
from peer_review.models import Assignment, Rater
from peer_review.models.mail import Notice

logger = logging.getLogger(__name__)

NO_MAIL = "django.core.mail.backends.dummy.EmailBackend"
CHUNK = 50
RETRY_AFTER = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=3)
State = Notice.State


def send_waiting(course_id: int) -> None:
    waiting = Notice.objects.filter(course=course_id, state=State.WAITING)
    if not can_send_mail():
        return
    now = timezone.now()
    ready = waiting.filter(send_after__lte=now).select_related("course", "assignment", "rater__user")
    chunk = list(ready.order_by("send_after")[:CHUNK])
    if chunk and not _send_chunk(chunk, waiting):
        waiting.filter(created_at__lt=now - GIVE_UP_AFTER).update(state=State.FAILED)
        if waiting.exists():
            request_sending(course_id, now + RETRY_AFTER)
    elif soonest := waiting.aggregate(soonest=Min("send_after"))["soonest"]:
        request_sending(course_id, max(soonest, timezone.now()))


def _send_chunk(chunk: list[Notice], waiting: QuerySet[Notice]) -> bool:
    """False if the server could not be reached, or went away."""
    people = Rater.objects.filter(pk__in=[notice.rater_id for notice in chunk])
    deadlines, from_lms = _deadlines(chunk, people), set(people.filter(has_subject()).values_list("pk", flat=True))
    connection = get_connection()
    try:
        connection.open()
        for notice in chunk:
            due = deadlines.get((notice.assignment_id, notice.kind), {}).get(notice.rater_id)
            if not _still_needed(notice, due):
                waiting.filter(pk=notice.pk).update(state=State.NEEDLESS)
                continue
            letter = letter_for(notice, due, from_lms=notice.rater_id in from_lms)
            if waiting.filter(pk=notice.pk).update(state=State.TAKEN, address=letter.to[0]):
                _send(notice, letter, connection)
    except OSError as error:
        logger.warning("The mail server did not take a message: %s", type(error).__name__)
        return False
    finally:
        with suppress(OSError):
            connection.close()
    return True


def _deadlines(chunk: list[Notice], people: QuerySet[Rater]) -> dict[tuple[int | None, str], dict[int, datetime]]:
    """Read again now, because a student may have finished or been given an extension while the mail waited."""
    wanted = {(notice.assignment_id, notice.kind) for notice in chunk if notice.kind in REMINDERS}
    found = Assignment.objects.filter(pk__in=[key for key, _kind in wanted]).select_related("plan")
    return {(key, kind): due_soon(each, kind, people) for each in found for key, kind in wanted if key == each.pk}


def _still_needed(notice: Notice, due: datetime | None) -> bool:
    person = notice.rater
    address = claimed_address(person) if notice.kind == Notice.Kind.CONFIRMATION else person.email
    return person.active and bool(address) and (due is not None or notice.kind not in REMINDERS)


def _send(notice: Notice, letter: EmailMessage, connection: BaseEmailBackend) -> None:
    row, now = Notice.objects.filter(pk=notice.pk), timezone.now()
    try:
        connection.send_messages([letter])
    except ValueError:
        # Not an address that mail can carry.
        row.update(state=State.FAILED)
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPResponseException) as error:
        if is_temporary(error) and now - notice.created_at < GIVE_UP_AFTER:
            row.update(state=State.WAITING, send_after=now + RETRY_AFTER, address="")
        else:
            row.update(state=State.FAILED)
        if isinstance(error, smtplib.SMTPSenderRefused) or _code(error) == 421:
            # The server will take no other mail either.
            raise


def _code(error: OSError) -> int:
    """The server's answer, or 0 if it gave none."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return min(code for code, _text in error.recipients.values())
    return error.smtp_code if isinstance(error, smtplib.SMTPResponseException) else 0


def is_temporary(error: OSError) -> bool:
    """A refused sender or password is the site's own fault, which an operator can mend."""
    return _code(error) < 500 or isinstance(error, smtplib.SMTPSenderRefused | smtplib.SMTPAuthenticationError)


def can_send_mail() -> bool:
    """Mail needs a backend that sends it, and the site's address for its links."""
    # From Django 6.1 a host may set MAILERS, and then has no EMAIL_BACKEND.
    mailers = getattr(settings, "MAILERS", None)
    default = {"BACKEND": settings.EMAIL_BACKEND} if mailers is None else mailers.get("default", {"BACKEND": NO_MAIL})
    return bool(options().SITE_URL) and default.get("BACKEND") != NO_MAIL


def request_sending(course_id: int, run_after: datetime | None = None) -> None:
    jobs.enqueue(send_waiting, course_id, priority=jobs.BACKGROUND, run_after=run_after, course_id=course_id)
