"""The words of each mail: plain text, in the course's language, and never with a grade."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from peer_review.conf import options
from peer_review.domain.moments import spell_moment
from peer_review.domain.people.places import claimed_address, confirmation_path
from peer_review.domain.people.sign_in import sign_in_path
from peer_review.models.mail import Notice
from peer_review.models.reviewing import Plan
from peer_review.models.self_paced import SELF_PACED

Kind = Notice.Kind


def letter_for(notice: Notice, due: datetime | None, *, from_lms: bool) -> EmailMessage:
    person, course = notice.rater, notice.course
    with translation.override(course.language):
        subject, news = _news(notice, due.astimezone(ZoneInfo(course.time_zone)) if due else None)
        body = "\n\n".join([news, *_way_in(notice, from_lms)])
    return EmailMessage(
        " ".join(f"{course.title}: {subject}".split()),
        body + "\n",
        to=[claimed_address(person) if notice.kind == Kind.CONFIRMATION else person.email],
        headers={"Auto-Submitted": "auto-generated"},
    )


def _news(notice: Notice, due: datetime | None) -> tuple[str, str]:
    texts: dict[str, tuple[str, str]] = {
        Kind.INVITATION: (_("Your link to the course"), _("You are invited to “%(course)s”.")),
        Kind.LOST_LINK: (_("Your link to the course"), _("You asked for your way back into “%(course)s”.")),
        Kind.CONFIRMATION: (
            _("Confirm your email address"),
            _("Someone joined “%(course)s” with this address. If that was you, open this link. If not, ignore it."),
        ),
        Kind.WORK_DUE: (
            _("Your work is due soon"),
            _("You have not handed in “%(assignment)s” yet. It is due %(moment)s."),
        ),
        Kind.FILE_NOT_SHOWN: (
            _("Check the file that you handed in"),
            _("A file that you handed in for “%(assignment)s” cannot be shown to reviewers. Its page says why."),
        ),
        Kind.REVIEWS_DUE: (
            _("Your reviews are due soon"),
            _("You have reviews left to write for “%(assignment)s”. They are due %(moment)s."),
        ),
        Kind.TEAM_RATING_DUE: (
            _("Rate your team-mates"),
            _("You have not rated your team-mates in “%(assignment)s” yet. Rate them by %(moment)s."),
        ),
        Kind.REVIEW_WANTED: (
            _("Could you review one more?"),
            _("A classmate's work in “%(assignment)s” is short of reviews. This one is optional, and would help them."),
        ),
        Kind.FEEDBACK_READY: (
            _("Your feedback is ready"),
            _("The reviews of your work in “%(assignment)s” are ready."),
        ),
        Kind.RELEASED: (_("Your grade is ready"), _("Your grade and reviews for “%(assignment)s” are ready.")),
        Kind.CHANGED: (_("Your grade was updated"), _("Your grade for “%(assignment)s” was updated.")),
        Kind.APPEAL_ANSWERED: (_("Your appeal was answered"), _("Staff answered your appeal on “%(assignment)s”.")),
    }
    subject, news = texts[notice.kind]
    self_paced = Plan.objects.filter(assignment=notice.assignment_id, kind=SELF_PACED)
    if notice.kind == Kind.REVIEW_WANTED and self_paced.exists():
        subject = _("There is work for you to review")
        news = _("A classmate has handed in “%(assignment)s”, so you can go on with your reviews.")
    moment = spell_moment(due) if due else ""
    return subject, news % {"course": notice.course.title, "assignment": notice.assignment, "moment": moment}


def _way_in(notice: Notice, from_lms: bool) -> list[str]:
    person, site = notice.rater, options().SITE_URL.rstrip("/")
    if notice.kind == Kind.CONFIRMATION:
        return [site + confirmation_path(person)]
    if person.user_id:
        if notice.assignment is None:
            return [site + notice.course.get_absolute_url()]
        to_do = (Kind.WORK_DUE, Kind.FILE_NOT_SHOWN, Kind.REVIEWS_DUE, Kind.TEAM_RATING_DUE, Kind.REVIEW_WANTED)
        page = "my_assignment" if notice.kind in to_do else "my_grade"
        return [site + reverse(f"peer_review:{page}", args=[notice.course.slug, notice.assignment_id])]
    if from_lms and notice.kind != Kind.INVITATION:
        return [_("Open it from your course's learning platform.")]
    return [
        site + sign_in_path(person, mailed=True),
        _("This link signs you in. It is yours alone, so do not forward this email."),
    ]
