"""What migration 0002 does to the rows of version 0.1.0. It is part of that migration, and as fixed once released."""

from typing import Any
from zoneinfo import ZoneInfo

from django.apps.registry import Apps
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from peer_review.db.names import store_people_keys, store_work_keys
from peer_review.migrations._jobs import rename_jobs
from peer_review.migrations._rater_details import spread_rater_details
from peer_review.migrations._student_grades import store_student_grades

PULLED = r"^[^/]+/(assignments|workshop)/[0-9]+$"


def tables_of(apps: Apps, database: str = "default") -> dict[str, Any]:
    models = apps.get_app_config("peer_review").get_models()
    return {model.__name__: model._base_manager.using(database) for model in models}


def replace_unknown_time_zones(tables: dict[str, Any]) -> None:
    """A host project could store any text as a zone, and then no page of that course opened."""
    for zone in set(tables["Course"].values_list("time_zone", flat=True)):
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            tables["Course"].filter(time_zone=zone).update(time_zone="UTC")


def keep_skipping_blank_criteria(tables: dict[str, Any]) -> None:
    """A criterion that nobody scored used to be left out. Where students have seen such grades, that stays so."""
    tables["Assignment"].filter(released_at__isnull=False).update(blank_means="skip")


def keep_decisions(tables: dict[str, Any]) -> None:
    """A flag and a report each stored a decision of their own, which could contradict the comment and the review."""
    flags, reports, comments = tables["Flag"], tables["Report"], tables["Comment"]
    flags.filter(state="dismissed").update(dismissed=True)
    comments.filter(visibility="shown", flag__reason="insulting", flag__dismissed=False).update(visibility="held")

    for review in tables["Review"].filter(pk__in=reports.values("review")):
        own = reports.filter(review=review).order_by("created_at")
        # A decision that no longer holds, such as a hiding whose comments are shown, goes back to staff.
        holding = ["dismissed", *(["hidden"] if comments.filter(review=review, visibility="hidden").exists() else [])]
        flags.create(
            assignment_id=review.assignment_id,
            review=review,
            reason="reported",
            evidence=[{"reason": "reported"}],
            priority=100,
            dismissed=not own.exclude(state__in=holding).exists(),
            created_at=own[0].created_at,
        )


def leave_out_voided_reviews(tables: dict[str, Any]) -> None:
    """A finished review that staff voided becomes one that they left out, which can be counted again."""
    reviews = tables["Review"]
    voided = tables["AuditEntry"].filter(action="void_review", actor_kind="person", assignment__plan__isnull=False)
    for details in voided.order_by("-pk").values_list("details", flat=True):
        named = reviews.filter(pk=details.get("review"), kind="peer")
        for review in named.filter(state="void", submitted_at__isnull=False):
            same_pair = reviews.filter(submission=review.submission_id, rater=review.rater_id)
            if not same_pair.exclude(state="void").exists():
                named.update(state="excluded")
        # Staff were told that it would never count for or against its writer, as an optional review does not.
        for review in named.filter(state="excluded"):
            tables["OptionalReview"].get_or_create(review=review)


def ask_about_earlier_pulls(tables: dict[str, Any]) -> None:
    """Assignments that were pulled, and have no column yet, must not get a second one unasked."""
    for key in tables["Assignment"].filter(external_id__regex=PULLED, lti_columns=None).values_list("pk", flat=True):
        tables["LtiPassback"].get_or_create(assignment_id=key)
        tables["LtiPassback"].filter(assignment_id=key, paused=False).update(question="pulled")


def store_names(tables: dict[str, Any]) -> None:
    for course in tables["Course"].values_list("pk", flat=True):
        store_people_keys(tables["Rater"].filter(course=course))
    for assignment in tables["Assignment"].values_list("pk", flat=True):
        store_work_keys(tables["Submission"].filter(assignment=assignment))


STEPS = (
    rename_jobs,
    replace_unknown_time_zones,
    keep_skipping_blank_criteria,
    store_student_grades,
    keep_decisions,
    leave_out_voided_reviews,
    ask_about_earlier_pulls,
    store_names,
    spread_rater_details,
)


def carry_over(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor == "postgresql":
        # A run rewrites nearly every row. PostgreSQL leaves the indexes alone if the new one fits beside the old.
        schema_editor.execute("ALTER TABLE peer_review_studentgrade SET (fillfactor = 45)")
    tables = tables_of(apps, schema_editor.connection.alias)
    for step in STEPS:
        step(tables)
    # PostgreSQL alters no table that has checks waiting.
    schema_editor.connection.check_constraints()
