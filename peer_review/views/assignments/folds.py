"""How the settings page groups what is seldom changed."""

from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Fold:
    """It is shown with those of its fields that the form has. `?open=KEY#KEY` leads to it."""

    key: str
    title: str | Promise
    hint: str | Promise
    fields: tuple[str, ...]
    note: str | Promise = ""
    # It means nothing in a round for feedback only.
    about_grades: bool = False


FOLDS = (
    Fold(
        "work",
        _("Handing in"),
        _("When it opens, and what is accepted"),
        ("accepts_text", "accepts_files", "accepts_link", "opens_at", "accepts_late_work"),
    ),
    Fold(
        "reviews",
        _("Reviewing"),
        _("What is asked of each reviewer"),
        ("comment_required", "min_comment_words", "self_assessment", "within_sections"),
    ),
    Fold(
        "feedback",
        _("Feedback and revision"),
        _("A round without grades, or comments ahead of them"),
        ("feedback_only", "early_feedback", "revises"),
    ),
    Fold("attempts", _("Attempts"), _("Whether a student who fails can try again"), ("attempts", "pass_percent")),
    Fold(
        "grading",
        _("Grading and release"),
        _("How grades are made, and when students see them"),
        ("auto_release", "min_ratings", "longest_wait_days", "method", "blank_means", "rolling_minutes"),
        about_grades=True,
    ),
    Fold(
        "reviewing-grade",
        _("Reviewing grade"),
        _("Let good reviewing count towards the grade"),
        ("reviewing_weight", "expected_reviews", "counts_unfinished"),
        about_grades=True,
    ),
    Fold(
        "late",
        _("Late penalty"),
        _("Take points off for late work"),
        ("percent_per_day", "grace_minutes", "max_percent", "due_at"),
        _("Students read this rule before they hand in. A released grade changes only at your next release."),
        about_grades=True,
    ),
    Fold(
        "teams",
        _("Team-mate ratings"),
        _("Let a team say who did how much"),
        ("rates_teammates", "strength", "max_loss", "max_gain"),
        _(
            "Students rate their team-mates after their team has handed in, until grading closes. "
            "An automatic release waits for them, for at most the longest hold, or a week if you set none. "
            "A released grade changes only at your next release."
        ),
    ),
    Fold(
        "appeals",
        _("Appeals"),
        _("How long students can question a grade"),
        ("appeal_days", "appeal_can_lower"),
        about_grades=True,
    ),
    Fold("mail", _("Email to students"), _("Reminders and news of results"), ("sends_mail",)),
)
