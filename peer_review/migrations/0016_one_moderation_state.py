"""A flag and a report each stored a decision of their own, which could contradict the comment and the review."""

import django.core.validators
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_decisions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    flags, reports, comments, reviews, entries = (
        apps.get_model("peer_review", name).objects.using(schema_editor.connection.alias)
        for name in ("Flag", "Report", "Comment", "Review", "AuditEntry")
    )
    flags.filter(state="dismissed").update(dismissed=True)
    comments.filter(visibility="shown", flag__reason="insulting", flag__dismissed=False).update(visibility="held")

    for review in reviews.filter(pk__in=reports.values("review")):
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

    # A finished review that staff voided becomes one that they left out, which can be counted again.
    voided = entries.filter(action="void_review", actor_kind="person", assignment__plan__isnull=False)
    for details in voided.order_by("-pk").values_list("details", flat=True):
        for review in reviews.filter(pk=details.get("review"), kind="peer", state="void", submitted_at__isnull=False):
            if not reviews.filter(submission=review.submission_id, rater=review.rater_id).exclude(state="void").exists():
                reviews.filter(pk=review.pk).update(state="excluded")

    # PostgreSQL alters no table that has checks waiting.
    schema_editor.connection.check_constraints([flags.model._meta.db_table])


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0015_roster_teams")]

    operations = [
        migrations.RemoveConstraint(
            model_name='flag',
            name='peer_review_review_flag_once',
        ),
        migrations.RemoveConstraint(
            model_name='flag',
            name='peer_review_hidden_flag_has_comment',
        ),
        migrations.RemoveConstraint(
            model_name='flag',
            name='peer_review_flag_state',
        ),
        migrations.RemoveConstraint(
            model_name='report',
            name='peer_review_report_state',
        ),
        migrations.RemoveIndex(
            model_name='flag',
            name='peer_review_assignm_c5fe08_idx',
        ),
        migrations.AddField(
            model_name='analysis',
            name='screened_with',
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name='analysis',
            name='screening_error',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='flag',
            name='dismissed',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='plan',
            name='min_comment_words',
            field=models.PositiveSmallIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(500)], verbose_name='least words in a required comment'),
        ),
        migrations.RunPython(keep_decisions),
        migrations.RemoveField(
            model_name='flag',
            name='state',
        ),
        migrations.RemoveField(
            model_name='reading',
            name='insulting',
        ),
        migrations.RemoveField(
            model_name='report',
            name='state',
        ),
        migrations.AddIndex(
            model_name='flag',
            index=models.Index(fields=['assignment', 'dismissed', '-priority', 'id'], name='peer_review_assignm_b32d06_idx'),
        ),
        migrations.AddIndex(
            model_name='flag',
            index=models.Index(condition=models.Q(('reason', 'reported')), fields=['assignment'], name='peer_review_reported'),
        ),
        migrations.AddConstraint(
            model_name='flag',
            constraint=models.UniqueConstraint(condition=models.Q(('comment__isnull', True)), fields=('review', 'reason'), name='peer_review_review_flag_once'),
        ),
    ]
