"""From version 0.1.0 to 0.2.0, in one transaction: new columns, then the rows, then what needs those rows."""

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import peer_review.migrations._carrying_over
import peer_review.migrations._operations
import peer_review.models.assignments
import peer_review.models.base
import peer_review.models.courses
import peer_review.models.reviewing
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("peer_review", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name="reviewinggrade",
            old_name="consistency",
            new_name="order_agreement",
        ),
        migrations.RenameField(
            model_name="reviewinggrade",
            old_name="released_consistency",
            new_name="released_order_agreement",
        ),
        migrations.CreateModel(
            name="Accommodation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "extra_days",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(60),
                        ],
                        verbose_name="extra days",
                    ),
                ),
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="accommodation",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ErasedId",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.course"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("options", models.JSONField(default=dict)),
                ("language", models.CharField(max_length=20)),
                ("actor_kind", models.CharField(max_length=10)),
                ("actor_key", models.BigIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("key", models.CharField(max_length=32)),
                ("percent_done", models.PositiveSmallIntegerField(default=0)),
                ("token", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("stamp", models.CharField(blank=True, max_length=32)),
                ("read_at", models.DateTimeField(null=True)),
                ("downloaded", models.BooleanField(default=False)),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exports", to="peer_review.course"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("course", "actor_kind", "actor_key", "key"), name="peer_review_export_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Handout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(upload_to=peer_review.models.reviewing._storage_name)),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="handouts",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "name"), name="peer_review_handout_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("of_staff_grades", models.BooleanField(default=False)),
                ("keys", models.JSONField()),
                ("can_undo", models.BooleanField(default=True)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="peer_review.assignment"
                    ),
                ),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.auditentry"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LateRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "percent_per_day",
                    models.FloatField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="penalty for each day, in percent",
                    ),
                ),
                (
                    "grace_minutes",
                    models.PositiveIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="grace, in minutes",
                    ),
                ),
                (
                    "max_percent",
                    models.FloatField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="largest penalty, in percent",
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, null=True, verbose_name="work is due")),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="late_rule",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("max_percent__range", (0, 100)), ("percent_per_day__range", (0, 100))),
                        name="peer_review_late_rule",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="LongAction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("options", models.JSONField(default=dict)),
                ("language", models.CharField(max_length=20)),
                ("actor_kind", models.CharField(max_length=10)),
                ("actor_key", models.BigIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("assignment_key", models.BigIntegerField(null=True)),
                ("back", models.TextField()),
                ("onward", models.TextField(blank=True)),
                ("outcome", models.JSONField(default=list)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="long_actions",
                        to="peer_review.course",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ("waiting", "running"))),
                        fields=("course",),
                        name="peer_review_one_long_action",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="LtiMergedPass",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField(unique=True)),
                ("version", models.PositiveIntegerField()),
                ("rater_version", models.PositiveIntegerField()),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PullSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("address", models.URLField(max_length=2000)),
                ("criteria", models.JSONField(default=dict)),
                ("reviews", models.JSONField(default=list)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pull_source",
                        to="peer_review.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="QueuedWork",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("reviewing", "Writing their reviews"),
                            ("waiting", "Waiting for reviews"),
                            ("stuck", "Stuck without enough reviews"),
                            ("ready", "Reviewed"),
                            ("aside", "Given back, or left the course"),
                        ],
                        default="reviewing",
                        max_length=10,
                    ),
                ),
                ("priority", models.FloatField(null=True)),
                ("received", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
                ("recount_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queue",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="queued", to="peer_review.submission"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["assignment", "priority", "id"], name="peer_review_assignm_2af733_idx"),
                    models.Index(
                        condition=models.Q(("recount_at__isnull", False)),
                        fields=["recount_at"],
                        name="peer_review_to_recount",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("browser", models.CharField(db_index=True, max_length=64)),
                ("sealed", models.TextField(blank=True)),
                ("is_page", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="RemovedReview",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("optional", models.BooleanField()),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="removed_reviews",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rendition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ready", models.BooleanField(default=False)),
                ("bundle", models.FileField(blank=True, upload_to="")),
                ("anonymous_copy", models.FileField(blank=True, upload_to="")),
                (
                    "attachment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rendition",
                        to="peer_review.attachment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Restoration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version_floor", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SharedValue",
            fields=[
                ("key", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("hits", models.BigIntegerField(null=True)),
                ("pickled", models.BinaryField(null=True)),
                ("expires", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("value", models.JSONField(null=True)),
                ("edition", models.UUIDField()),
                ("course_edition", models.UUIDField()),
                ("made_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("assignment", "name"), name="peer_review_count_once")],
            },
        ),
        migrations.CreateModel(
            name="StudentGrade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "if_missing",
                    models.CharField(
                        choices=[
                            ("none", "No grade"),
                            ("graded", "Graded"),
                            ("held", "Held"),
                            ("missing", "Zero for missing work"),
                            ("excused", "Excused"),
                        ],
                        default="none",
                        max_length=10,
                        verbose_name="if work is missing",
                    ),
                ),
                ("penalty_waived", models.BooleanField(default=False, verbose_name="penalty waived")),
                ("declined", models.FloatField(null=True, verbose_name="declined grade")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("undecided", "Held: which work counts?"),
                            ("ready", "Not released"),
                            ("changed", "Changed since release"),
                            ("falling", "Would go down"),
                            ("kept", "Higher grade kept"),
                            ("released", "Released"),
                        ],
                        default="released",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("none", "No grade"),
                            ("graded", "Graded"),
                            ("held", "Held"),
                            ("missing", "Zero for missing work"),
                            ("excused", "Excused"),
                        ],
                        default="none",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("work", models.FloatField(null=True, verbose_name="grade for the work")),
                ("factor", models.FloatField(default=1, verbose_name="team factor")),
                ("reviewing", models.FloatField(null=True, verbose_name="reviewing grade")),
                ("reviewing_weight", models.PositiveSmallIntegerField(default=0, verbose_name="weight of reviewing")),
                ("days_late", models.PositiveIntegerField(default=0, verbose_name="days late")),
                ("late_percent", models.FloatField(default=0, verbose_name="penalty in percent")),
                ("penalty", models.FloatField(default=0, verbose_name="penalty")),
                ("value", models.FloatField(null=True, verbose_name="grade")),
                (
                    "released_state",
                    models.CharField(
                        choices=[
                            ("none", "No grade"),
                            ("graded", "Graded"),
                            ("held", "Held"),
                            ("missing", "Zero for missing work"),
                            ("excused", "Excused"),
                        ],
                        default="none",
                        max_length=10,
                        verbose_name="released state",
                    ),
                ),
                ("released_work", models.FloatField(null=True, verbose_name="released grade for the work")),
                ("released_factor", models.FloatField(default=1, verbose_name="released team factor")),
                ("released_reviewing", models.FloatField(null=True, verbose_name="released reviewing grade")),
                (
                    "released_reviewing_weight",
                    models.PositiveSmallIntegerField(default=0, verbose_name="released weight of reviewing"),
                ),
                ("released_days_late", models.PositiveIntegerField(default=0, verbose_name="released days late")),
                ("released_late_percent", models.FloatField(default=0, verbose_name="released penalty in percent")),
                ("released_penalty", models.FloatField(default=0, verbose_name="released penalty")),
                ("released_value", models.FloatField(null=True, verbose_name="released grade")),
                ("version", models.PositiveIntegerField(default=0, verbose_name="version")),
                ("released_at", models.DateTimeField(null=True, verbose_name="released")),
                ("work_released_at", models.DateTimeField(null=True, verbose_name="time to appeal began")),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="student_grades",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                (
                    "chosen",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="peer_review.submission",
                        verbose_name="chosen work",
                    ),
                ),
                (
                    "override",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="peer_review.override",
                        verbose_name="override",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grades",
                        to="peer_review.rater",
                        verbose_name="person",
                    ),
                ),
                (
                    "released_override",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="peer_review.override",
                        verbose_name="released override",
                    ),
                ),
                (
                    "released_result",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="peer_review.result",
                        verbose_name="released result",
                    ),
                ),
                (
                    "released_submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="released_grades",
                        to="peer_review.submission",
                        verbose_name="released submission",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="peer_review.result",
                        verbose_name="result",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="pending_grades",
                        to="peer_review.submission",
                        verbose_name="submission",
                    ),
                ),
            ],
            options={
                "verbose_name": "student's grade",
                "verbose_name_plural": "students' grades",
                "indexes": [
                    models.Index(fields=["assignment", "status"], name="peer_review_assignm_0585e8_idx"),
                    models.Index(
                        condition=models.Q(("days_late__gt", 0)), fields=["assignment"], name="peer_review_late_grades"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "rater"), name="peer_review_student_grade_once"),
                    models.CheckConstraint(
                        condition=models.Q(("released_state", "none"), ("version__gte", 1), _connector="OR"),
                        name="peer_review_shown_grade_has_version",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Talk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("has_title", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Not open yet"), ("open", "Open"), ("closed", "Closed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="talk", to="peer_review.submission"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("state__in", ["waiting", "open", "closed"])), name="peer_review_talk_state"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TeamNote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_notes",
                        to="peer_review.submission",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("submission", "student"), name="peer_review_team_note_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="TeamRating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "score",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Far less than a fair share"),
                            (2, "Less than a fair share"),
                            (3, "A fair share"),
                            (4, "More than a fair share"),
                            (5, "Far more than a fair share"),
                        ]
                    ),
                ),
                ("counted", models.BooleanField(default=True)),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="team_ratings", to="peer_review.rater"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_ratings",
                        to="peer_review.submission",
                    ),
                ),
                (
                    "teammate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("submission", "rater", "teammate"), name="peer_review_team_rating_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("score__range", (1, 5))), name="peer_review_team_rating_score"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="TeamRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "self_formed_size",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="most students in a team",
                    ),
                ),
                (
                    "rates_teammates",
                    models.BooleanField(default=False, verbose_name="team-mates rate each other's part in the work"),
                ),
                (
                    "strength",
                    models.PositiveSmallIntegerField(
                        default=50,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="how much the ratings count, in percent",
                    ),
                ),
                (
                    "max_loss",
                    models.PositiveSmallIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="most that a student can lose, in percent",
                    ),
                ),
                (
                    "max_gain",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="most that a student can gain, in percent",
                    ),
                ),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_rule",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("max_gain__lte", 50), ("max_loss__lte", 100), ("strength__lte", 100)),
                        name="peer_review_team_rule",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ReplacedComment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("for_author", models.BooleanField()),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("pending", "Not screened yet"),
                            ("shown", "Shown"),
                            ("held", "Hidden until staff look"),
                            ("hidden", "Hidden by staff"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "criterion",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.criterion",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.import"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.review"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ReplacedScore",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField(null=True)),
                (
                    "criterion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.criterion"
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.import"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.review"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StudentGradeVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("first", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("none", "No grade"),
                            ("graded", "Graded"),
                            ("held", "Held"),
                            ("missing", "Zero for missing work"),
                            ("excused", "Excused"),
                        ],
                        max_length=10,
                    ),
                ),
                ("value", models.FloatField(null=True)),
                ("merged_from", models.PositiveBigIntegerField(db_default=0, default=0)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="student_versions",
                        to="peer_review.auditentry",
                    ),
                ),
                (
                    "grade",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="peer_review.studentgrade",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("grade", "merged_from", "version"), name="peer_review_student_grade_version_once"
                    )
                ],
            },
        ),
        migrations.RemoveConstraint(
            model_name="comment",
            name="peer_review_overall_comment_once",
        ),
        migrations.RemoveConstraint(
            model_name="criterion",
            name="peer_review_criterion_scale",
        ),
        migrations.RemoveConstraint(
            model_name="extension",
            name="peer_review_extension_once",
        ),
        migrations.RemoveConstraint(
            model_name="flag",
            name="peer_review_review_flag_once",
        ),
        migrations.RemoveConstraint(
            model_name="flag",
            name="peer_review_hidden_flag_has_comment",
        ),
        migrations.RemoveConstraint(
            model_name="flag",
            name="peer_review_flag_state",
        ),
        migrations.RemoveConstraint(
            model_name="report",
            name="peer_review_report_state",
        ),
        migrations.RemoveIndex(
            model_name="flag",
            name="peer_review_assignm_c5fe08_idx",
        ),
        migrations.RemoveIndex(
            model_name="rater",
            name="peer_review_course__217468_idx",
        ),
        migrations.RemoveIndex(
            model_name="rater",
            name="peer_review_course__1a84e3_idx",
        ),
        migrations.AddField(
            model_name="analysis",
            name="screened_with",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="analysis",
            name="screening_error",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="blank_means",
            field=models.CharField(
                choices=[
                    ("hold", "Hold work that nobody scored on a criterion"),
                    ("zero", "It counts as the lowest score"),
                    ("skip", "It does not apply: grade the work on the other criteria"),
                ],
                default="hold",
                max_length=4,
                verbose_name="when a criterion has no score",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="droppable",
            field=models.BooleanField(default=True, verbose_name="can be dropped"),
        ),
        migrations.AddField(
            model_name="assignment",
            name="feedback_only",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="weight",
            field=models.FloatField(
                default=1, validators=[peer_review.models.assignments.validate_weight], verbose_name="weight"
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="place",
            field=models.JSONField(blank=True, null=True, verbose_name="passage"),
        ),
        migrations.AddField(
            model_name="course",
            name="drop_lowest",
            field=models.PositiveSmallIntegerField(
                default=0,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)],
                verbose_name="lowest grades to drop",
            ),
        ),
        migrations.AddField(
            model_name="criterion",
            name="by_staff",
            field=models.BooleanField(default=False, verbose_name="staff mark this, and peers do not"),
        ),
        migrations.AddField(
            model_name="delivery",
            name="appeal",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.appeal"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="review",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.review"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="submission",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="assessed",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="extension",
            name="standing_days",
            field=models.PositiveSmallIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="flag",
            name="dismissed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="grade",
            name="blocked",
            field=models.CharField(
                blank=True,
                choices=[("undecided", "Held: which work counts?"), ("kept", "Higher grade kept")],
                default="",
                max_length=10,
                verbose_name="blocked",
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="declined",
            field=models.FloatField(null=True, verbose_name="declined grade"),
        ),
        migrations.AddField(
            model_name="gradeversion",
            name="first",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="gradingrun",
            name="following",
            field=models.BooleanField(default=False, verbose_name="caused by another run"),
        ),
        migrations.AddField(
            model_name="gradingrun",
            name="leader",
            field=models.BigIntegerField(null=True, verbose_name="leading run"),
        ),
        migrations.AddField(
            model_name="handin",
            name="changes",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="ltidelivery",
            name="retry_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="ltilisting",
            name="role",
            field=models.CharField(
                blank=True,
                choices=[("instructor", "Instructor"), ("assistant", "Assistant"), ("student", "Student")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="ltipassback",
            name="question",
            field=models.CharField(
                blank=True,
                choices=[
                    (
                        "pulled",
                        "These reviews were pulled from the LMS, which has a column for this work already. If you send the grades too, leave one of the two columns out of the course total, or the work counts twice.",
                    ),
                    (
                        "earlier",
                        "This assignment is older than the connection to the LMS. If you have entered its grades there already, sending them makes the work count twice.",
                    ),
                    (
                        "uploaded",
                        "These ratings came from a file, so the LMS may have a column for this work already. If it has, leave one of the two out of the course total, or the work counts twice.",
                    ),
                    ("moved", "The column that held these grades now belongs to another assignment."),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="address",
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="override",
            name="at_least",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="plan",
            name="attempts",
            field=models.PositiveSmallIntegerField(
                default=1,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)],
                verbose_name="attempts allowed",
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="early_feedback",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="plan",
            name="kind",
            field=models.CharField(default="dated", editable=False, max_length=20),
        ),
        migrations.AddField(
            model_name="plan",
            name="min_comment_words",
            field=models.PositiveSmallIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(500)],
                verbose_name="least words in a required comment",
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="min_ratings_wanted",
            field=models.PositiveSmallIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="plan",
            name="pass_percent",
            field=models.PositiveSmallIntegerField(
                default=50,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)],
                verbose_name="pass mark, in percent",
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="revises",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="revisions",
                to="peer_review.assignment",
            ),
        ),
        migrations.AddField(
            model_name="policy",
            name="counts_unfinished",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="pull",
            name="changes",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="pull",
            name="fetched",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="pull",
            name="username",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="rater",
            name="search_text",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="rater",
            name="sort_name",
            field=models.CharField(default="", editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name="rater",
            name="team",
            field=models.CharField(blank=True, max_length=100, verbose_name="team"),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="agreement",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="change",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="changed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="course_gap",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="course_ratings",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="distance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="erratic",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="fair_average",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="gap",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="highest",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="lowest",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="misfit",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="observed_average",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="others_average",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="same_score",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="scale_use",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="surprising",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="top_share",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="raterresult",
            name="why_no_label",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="result",
            name="staff_part",
            field=models.FloatField(db_default=0, verbose_name="points from staff"),
        ),
        migrations.AddField(
            model_name="submission",
            name="byline",
            field=models.CharField(default="", editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name="submission",
            name="handed_in_at",
            field=models.DateTimeField(blank=True, null=True, verbose_name="handed in"),
        ),
        migrations.AddField(
            model_name="submission",
            name="search_text",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="submission",
            name="sort_name",
            field=models.CharField(default="", editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name="teammember",
            name="sort_name",
            field=models.CharField(default="", editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name="teammember",
            name="team_name",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="webhook",
            name="gone",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="grade",
            name="override",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="peer_review.override",
                verbose_name="override",
            ),
        ),
        migrations.AlterField(
            model_name="grade",
            name="released_override",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="peer_review.override",
                verbose_name="released override",
            ),
        ),
        migrations.AlterField(
            model_name="grade",
            name="released_result",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="peer_review.result",
                verbose_name="released result",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="course",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="peer_review.course",
                verbose_name="course",
            ),
        ),
        migrations.AlterField(
            model_name="result",
            name="criteria",
            field=peer_review.models.base.JSONText(verbose_name="criteria"),
        ),
        migrations.AlterField(
            model_name="result",
            name="reviews",
            field=peer_review.models.base.JSONText(verbose_name="reviews"),
        ),
        migrations.RunPython(
            code=peer_review.migrations._carrying_over.carry_over,
        ),
        migrations.RemoveField(
            model_name="flag",
            name="state",
        ),
        migrations.RemoveField(
            model_name="raterresult",
            name="details",
        ),
        migrations.RemoveField(
            model_name="reading",
            name="insulting",
        ),
        migrations.RemoveField(
            model_name="report",
            name="state",
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("visibility", "hidden")), fields=["review"], name="peer_review_hidden"
            ),
        ),
        migrations.AddIndex(
            model_name="extension",
            index=models.Index(fields=["assignment", "student"], name="peer_review_assignm_599c61_idx"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(
                fields=["assignment", "dismissed", "-priority", "id"], name="peer_review_assignm_b32d06_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(
                condition=models.Q(("reason", "reported")), fields=["assignment"], name="peer_review_reported"
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(("override__isnull", False)), fields=["override"], name="peer_review_overrides"
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(("released_result__isnull", False)),
                fields=["released_result"],
                name="peer_review_released_results",
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(("released_override__isnull", False)),
                fields=["released_override"],
                name="peer_review_released_overrides",
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(("blocked", ""), _negated=True),
                fields=["assignment"],
                name="peer_review_blocked_grades",
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(
                    ("released_value__isnull", True),
                    models.Q(("released_value", models.F("value")), _negated=True),
                    _connector="OR",
                ),
                fields=["assignment"],
                name="peer_review_unreleased_grades",
            ),
        ),
        migrations.AddIndex(
            model_name="gradingrun",
            index=models.Index(fields=["leader"], name="peer_review_leader_3b8277_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "role", "sort_name", "id"], name="peer_review_course__c1129b_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "sort_name", "id"], name="peer_review_course__ab678a_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "section", "sort_name", "id"], name="peer_review_course__2f2fd2_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "search_text", "id"], name="peer_review_course__f16270_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(
                condition=models.Q(("team", ""), _negated=True), fields=["course", "role"], name="peer_review_in_teams"
            ),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(
                condition=models.Q(("erratic", True)), fields=["assignment"], name="peer_review_erratic_raters"
            ),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(
                condition=models.Q(("same_score", True)), fields=["assignment"], name="peer_review_same_score_raters"
            ),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(
                condition=models.Q(("changed", True)), fields=["assignment"], name="peer_review_changed_raters"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("state", "excluded")), fields=["assignment"], name="peer_review_left_out"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(condition=models.Q(("state", "void")), fields=["assignment"], name="peer_review_void"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["assignment", "sort_name", "id"], name="peer_review_assignm_ee986b_idx"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["assignment", "search_text", "id"], name="peer_review_assignm_4dc343_idx"),
        ),
        migrations.AddIndex(
            model_name="teammember",
            index=models.Index(fields=["assignment", "sort_name", "team", "id"], name="peer_review_assignm_e55a79_idx"),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("criterion__isnull", True), ("place__isnull", True)),
                fields=("review",),
                name="peer_review_overall_comment_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="criterion",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("low__lt", models.F("high")), ("weight__gt", 0)),
                    models.Q(("by_staff", False), ("high", 0), ("low", 0)),
                    _connector="OR",
                ),
                name="peer_review_criterion_scale",
            ),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(
                condition=models.Q(("standing_days", None)),
                fields=("assignment", "student"),
                name="peer_review_extension_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(
                condition=models.Q(("standing_days__isnull", False)),
                fields=("assignment", "student"),
                name="peer_review_standing_extension_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("comment__isnull", True)),
                fields=("review", "reason"),
                name="peer_review_review_flag_once",
            ),
        ),
        peer_review.migrations._operations.Relabel(
            state_operations=[
                migrations.AlterModelOptions(
                    name="assignment",
                    options={"verbose_name": "assignment", "verbose_name_plural": "assignments"},
                ),
                migrations.AlterModelOptions(
                    name="auditentry",
                    options={"verbose_name": "audit entry", "verbose_name_plural": "audit entries"},
                ),
                migrations.AlterModelOptions(
                    name="comment",
                    options={"verbose_name": "comment", "verbose_name_plural": "comments"},
                ),
                migrations.AlterModelOptions(
                    name="course",
                    options={"verbose_name": "course", "verbose_name_plural": "courses"},
                ),
                migrations.AlterModelOptions(
                    name="criterion",
                    options={
                        "ordering": ["position", "id"],
                        "verbose_name": "criterion",
                        "verbose_name_plural": "criteria",
                    },
                ),
                migrations.AlterModelOptions(
                    name="grade",
                    options={"verbose_name": "grade", "verbose_name_plural": "grades"},
                ),
                migrations.AlterModelOptions(
                    name="gradingrun",
                    options={
                        "get_latest_by": "number",
                        "verbose_name": "grading run",
                        "verbose_name_plural": "grading runs",
                    },
                ),
                migrations.AlterModelOptions(
                    name="job",
                    options={"verbose_name": "job", "verbose_name_plural": "jobs"},
                ),
                migrations.AlterModelOptions(
                    name="rater",
                    options={"verbose_name": "person", "verbose_name_plural": "people"},
                ),
                migrations.AlterModelOptions(
                    name="rating",
                    options={"verbose_name": "rating", "verbose_name_plural": "ratings"},
                ),
                migrations.AlterModelOptions(
                    name="result",
                    options={"verbose_name": "result", "verbose_name_plural": "results"},
                ),
                migrations.AlterModelOptions(
                    name="review",
                    options={"verbose_name": "review", "verbose_name_plural": "reviews"},
                ),
                migrations.AlterModelOptions(
                    name="submission",
                    options={"verbose_name": "submission", "verbose_name_plural": "submissions"},
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="course",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="peer_review.course",
                        verbose_name="course",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="instructions",
                    field=models.TextField(
                        blank=True,
                        validators=[django.core.validators.MaxLengthValidator(100000)],
                        verbose_name="instructions",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="longest_wait_days",
                    field=models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                        verbose_name="longest hold, in days",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="method",
                    field=models.CharField(
                        default="consensus",
                        max_length=40,
                        validators=[peer_review.models.assignments.validate_method],
                        verbose_name="grading method",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="min_ratings",
                    field=models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="fewest reviews for a grade",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="released_at",
                    field=models.DateTimeField(editable=False, null=True, verbose_name="released"),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="rolling_minutes",
                    field=models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(525600),
                        ],
                        verbose_name="minutes between gradings while open",
                    ),
                ),
                migrations.AlterField(
                    model_name="assignment",
                    name="state",
                    field=models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("grading", "Being graded"),
                            ("graded", "Graded"),
                            ("failed", "Grading failed"),
                        ],
                        default="open",
                        editable=False,
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="action",
                    field=models.CharField(max_length=40, verbose_name="action"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="actor_key",
                    field=models.BigIntegerField(null=True, verbose_name="key of who did it"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="actor_kind",
                    field=models.CharField(max_length=10, verbose_name="done by"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="assignment",
                    field=models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="course",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="peer_review.course",
                        verbose_name="course",
                    ),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="created_at",
                    field=models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="details",
                    field=models.JSONField(default=dict, verbose_name="details"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="reason",
                    field=models.TextField(blank=True, verbose_name="reason"),
                ),
                migrations.AlterField(
                    model_name="auditentry",
                    name="submission",
                    field=models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="peer_review.submission",
                        verbose_name="submission",
                    ),
                ),
                migrations.AlterField(
                    model_name="comment",
                    name="criterion",
                    field=models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.criterion",
                        verbose_name="criterion",
                    ),
                ),
                migrations.AlterField(
                    model_name="comment",
                    name="for_author",
                    field=models.BooleanField(default=False, verbose_name="for the author"),
                ),
                migrations.AlterField(
                    model_name="comment",
                    name="review",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="peer_review.review",
                        verbose_name="review",
                    ),
                ),
                migrations.AlterField(
                    model_name="comment",
                    name="text",
                    field=models.TextField(verbose_name="text"),
                ),
                migrations.AlterField(
                    model_name="comment",
                    name="visibility",
                    field=models.CharField(
                        choices=[
                            ("pending", "Not screened yet"),
                            ("shown", "Shown"),
                            ("held", "Hidden until staff look"),
                            ("hidden", "Hidden by staff"),
                        ],
                        default="pending",
                        max_length=10,
                        verbose_name="visibility",
                    ),
                ),
                migrations.AlterField(
                    model_name="course",
                    name="created_at",
                    field=models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                migrations.AlterField(
                    model_name="course",
                    name="language",
                    field=models.CharField(
                        default="en",
                        max_length=12,
                        validators=[peer_review.models.courses.validate_language],
                        verbose_name="language that students write in",
                    ),
                ),
                migrations.AlterField(
                    model_name="course",
                    name="time_zone",
                    field=models.CharField(
                        default="UTC",
                        max_length=64,
                        validators=[peer_review.models.courses.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                migrations.AlterField(
                    model_name="criterion",
                    name="assignment",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="criteria",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="criterion",
                    name="description",
                    field=models.TextField(
                        blank=True,
                        validators=[django.core.validators.MaxLengthValidator(100000)],
                        verbose_name="description",
                    ),
                ),
                migrations.AlterField(
                    model_name="criterion",
                    name="key",
                    field=models.CharField(max_length=255, verbose_name="key"),
                ),
                migrations.AlterField(
                    model_name="criterion",
                    name="levels",
                    field=models.JSONField(
                        blank=True,
                        default=list,
                        validators=[peer_review.models.assignments.validate_levels],
                        verbose_name="levels",
                    ),
                ),
                migrations.AlterField(
                    model_name="criterion",
                    name="position",
                    field=models.PositiveSmallIntegerField(default=0, verbose_name="position"),
                ),
                migrations.AlterField(
                    model_name="delivery",
                    name="event",
                    field=models.CharField(
                        choices=[
                            ("assignment.closed", "Grading closed"),
                            ("assignment.graded", "Grades computed"),
                            ("assignment.failed", "Grading failed"),
                            ("grades.released", "Grades released"),
                            ("grades.changed", "Released grades changed"),
                            ("comments.flagged", "Comments flagged"),
                            ("work.handed_in", "Work handed in"),
                            ("review.submitted", "Review handed in"),
                            ("work.stuck", "A self-paced student is stuck"),
                            ("appeal.made", "Appeal made"),
                            ("appeal.answered", "Appeal answered"),
                        ],
                        max_length=30,
                    ),
                ),
                migrations.AlterField(
                    model_name="delivery",
                    name="problem",
                    field=models.CharField(
                        blank=True,
                        choices=[
                            ("status", "The receiver answered with an error or a redirect."),
                            ("timeout", "The receiver took too long to answer."),
                            ("unreachable", "The receiver could not be reached."),
                            ("certificate", "The receiver's certificate is not trusted."),
                            ("proxy", "This site's proxy could not be reached, or refused the address."),
                            ("gone", "The receiver asked for no more messages."),
                            ("private", "The address is on a private network. A site operator can allow it."),
                            ("paused", "The token that set up this webhook was revoked."),
                            ("secret", "The site's secret key has changed. Remove this webhook and add it again."),
                        ],
                        max_length=12,
                    ),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="adjustment",
                    field=models.FloatField(null=True, verbose_name="adjustment"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="assignment",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grades",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="changed_at",
                    field=models.DateTimeField(default=django.utils.timezone.now, verbose_name="changed"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="check_priority",
                    field=models.FloatField(null=True, verbose_name="priority for a spot check"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="held",
                    field=models.BooleanField(default=False, verbose_name="held"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="mean",
                    field=models.FloatField(null=True, verbose_name="average"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="median",
                    field=models.FloatField(null=True, verbose_name="median"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="ratings",
                    field=models.PositiveIntegerField(default=0, verbose_name="ratings"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="released_at",
                    field=models.DateTimeField(null=True, verbose_name="released"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="released_value",
                    field=models.FloatField(null=True, verbose_name="released grade"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="result",
                    field=models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="peer_review.result",
                        verbose_name="result",
                    ),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="submission",
                    field=models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grade",
                        to="peer_review.submission",
                        verbose_name="submission",
                    ),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="value",
                    field=models.FloatField(null=True, verbose_name="grade"),
                ),
                migrations.AlterField(
                    model_name="grade",
                    name="version",
                    field=models.PositiveIntegerField(default=0, verbose_name="version"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="assignment",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="created_at",
                    field=models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="error",
                    field=models.TextField(blank=True, verbose_name="error"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="finished_at",
                    field=models.DateTimeField(null=True, verbose_name="finished"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="inputs",
                    field=models.JSONField(default=dict, verbose_name="inputs"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="method",
                    field=models.CharField(blank=True, max_length=40, verbose_name="method"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="method_version",
                    field=models.CharField(blank=True, max_length=40, verbose_name="method version"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="number",
                    field=models.PositiveIntegerField(verbose_name="number"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="settings",
                    field=models.JSONField(default=dict, verbose_name="settings"),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="stage",
                    field=models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Waiting to start"),
                            (1, "Reading the ratings"),
                            (2, "Comparing the reviewers"),
                            (3, "Saving the grades"),
                            (4, "Finished"),
                        ],
                        default=0,
                        verbose_name="stage",
                    ),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="state",
                    field=models.CharField(
                        choices=[
                            ("queued", "Waiting for a worker"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("superseded", "Replaced by a newer run"),
                        ],
                        default="queued",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                migrations.AlterField(
                    model_name="gradingrun",
                    name="summary",
                    field=models.JSONField(default=dict, verbose_name="summary"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="arguments",
                    field=models.JSONField(default=dict, verbose_name="arguments"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="attempts",
                    field=models.PositiveSmallIntegerField(default=0, verbose_name="attempts"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="key",
                    field=models.CharField(max_length=64, verbose_name="key"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="leased_until",
                    field=models.DateTimeField(null=True, verbose_name="leased until"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="name",
                    field=models.CharField(max_length=120, verbose_name="name"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="priority",
                    field=models.IntegerField(default=0, verbose_name="priority"),
                ),
                migrations.AlterField(
                    model_name="job",
                    name="run_after",
                    field=models.DateTimeField(default=django.utils.timezone.now, verbose_name="runs after"),
                ),
                migrations.AlterField(
                    model_name="lticontext",
                    name="roster_problem",
                    field=models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
                            (
                                "certificate",
                                "The LMS's security certificate is not trusted. Tell this site's operator.",
                            ),
                            ("proxy", "This site's proxy could not be reached, or refused the address."),
                            (
                                "off",
                                "This site's operator has switched the LMS off. Grades are sent once it is on again.",
                            ),
                            ("busy", "The LMS is busy or out of service."),
                            (
                                "address",
                                "The LMS uses a private or unencrypted address, which this site's operator must allow.",
                            ),
                            (
                                "token",
                                "The LMS did not accept this site's key. Ask the site's operator to check the registration.",
                            ),
                            ("forbidden", "The LMS does not allow this. Check the tool's permissions there."),
                            ("missing", "The LMS could not find this. It may have been deleted there."),
                            ("rejected", "The LMS turned this down."),
                            ("stale", "The gradebook has a newer grade for this student."),
                            ("locked", "The LMS could not store the grade. It may be locked there."),
                            ("overridden", "The gradebook shows another grade, which was probably set by hand there."),
                            (
                                "not_enrolled",
                                "The LMS takes no grade for this student, who seems to have left its course.",
                            ),
                            (
                                "no_points",
                                "The assignment has 0 points in the LMS, so every grade would be 0. Give it points.",
                            ),
                            ("garbled", "The LMS's answer could not be understood."),
                            (
                                "no_column",
                                "There is no gradebook column. Add this assignment in the LMS, and open it there once.",
                            ),
                            (
                                "roster",
                                "The LMS did not share its list of people. Each person is added when they open the tool.",
                            ),
                        ],
                        max_length=12,
                    ),
                ),
                migrations.AlterField(
                    model_name="ltidelivery",
                    name="problem",
                    field=models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
                            (
                                "certificate",
                                "The LMS's security certificate is not trusted. Tell this site's operator.",
                            ),
                            ("proxy", "This site's proxy could not be reached, or refused the address."),
                            (
                                "off",
                                "This site's operator has switched the LMS off. Grades are sent once it is on again.",
                            ),
                            ("busy", "The LMS is busy or out of service."),
                            (
                                "address",
                                "The LMS uses a private or unencrypted address, which this site's operator must allow.",
                            ),
                            (
                                "token",
                                "The LMS did not accept this site's key. Ask the site's operator to check the registration.",
                            ),
                            ("forbidden", "The LMS does not allow this. Check the tool's permissions there."),
                            ("missing", "The LMS could not find this. It may have been deleted there."),
                            ("rejected", "The LMS turned this down."),
                            ("stale", "The gradebook has a newer grade for this student."),
                            ("locked", "The LMS could not store the grade. It may be locked there."),
                            ("overridden", "The gradebook shows another grade, which was probably set by hand there."),
                            (
                                "not_enrolled",
                                "The LMS takes no grade for this student, who seems to have left its course.",
                            ),
                            (
                                "no_points",
                                "The assignment has 0 points in the LMS, so every grade would be 0. Give it points.",
                            ),
                            ("garbled", "The LMS's answer could not be understood."),
                            (
                                "no_column",
                                "There is no gradebook column. Add this assignment in the LMS, and open it there once.",
                            ),
                            (
                                "roster",
                                "The LMS did not share its list of people. Each person is added when they open the tool.",
                            ),
                        ],
                        max_length=12,
                    ),
                ),
                migrations.AlterField(
                    model_name="ltipassback",
                    name="problem",
                    field=models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
                            (
                                "certificate",
                                "The LMS's security certificate is not trusted. Tell this site's operator.",
                            ),
                            ("proxy", "This site's proxy could not be reached, or refused the address."),
                            (
                                "off",
                                "This site's operator has switched the LMS off. Grades are sent once it is on again.",
                            ),
                            ("busy", "The LMS is busy or out of service."),
                            (
                                "address",
                                "The LMS uses a private or unencrypted address, which this site's operator must allow.",
                            ),
                            (
                                "token",
                                "The LMS did not accept this site's key. Ask the site's operator to check the registration.",
                            ),
                            ("forbidden", "The LMS does not allow this. Check the tool's permissions there."),
                            ("missing", "The LMS could not find this. It may have been deleted there."),
                            ("rejected", "The LMS turned this down."),
                            ("stale", "The gradebook has a newer grade for this student."),
                            ("locked", "The LMS could not store the grade. It may be locked there."),
                            ("overridden", "The gradebook shows another grade, which was probably set by hand there."),
                            (
                                "not_enrolled",
                                "The LMS takes no grade for this student, who seems to have left its course.",
                            ),
                            (
                                "no_points",
                                "The assignment has 0 points in the LMS, so every grade would be 0. Give it points.",
                            ),
                            ("garbled", "The LMS's answer could not be understood."),
                            (
                                "no_column",
                                "There is no gradebook column. Add this assignment in the LMS, and open it there once.",
                            ),
                            (
                                "roster",
                                "The LMS did not share its list of people. Each person is added when they open the tool.",
                            ),
                        ],
                        max_length=12,
                    ),
                ),
                migrations.AlterField(
                    model_name="notice",
                    name="kind",
                    field=models.CharField(
                        choices=[
                            ("invitation", "Invitation"),
                            ("lost_link", "Lost Link"),
                            ("confirmation", "Confirmation"),
                            ("work_due", "Work Due"),
                            ("file_not_shown", "File Not Shown"),
                            ("reviews_due", "Reviews Due"),
                            ("team_rating_due", "Team Rating Due"),
                            ("review_wanted", "Review Wanted"),
                            ("feedback_ready", "Feedback Ready"),
                            ("released", "Released"),
                            ("changed", "Changed"),
                            ("appeal_answered", "Appeal Answered"),
                        ],
                        max_length=20,
                    ),
                ),
                migrations.AlterField(
                    model_name="plan",
                    name="reviews_each",
                    field=models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="reviews per student",
                    ),
                ),
                migrations.AlterField(
                    model_name="policy",
                    name="appeal_days",
                    field=models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(365),
                        ],
                        verbose_name="days to appeal",
                    ),
                ),
                migrations.AlterField(
                    model_name="policy",
                    name="expected_reviews",
                    field=models.PositiveSmallIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="reviews that each student was asked to write",
                    ),
                ),
                migrations.AlterField(
                    model_name="policy",
                    name="reviewing_weight",
                    field=models.PositiveSmallIntegerField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="weight of the reviewing grade, in percent",
                    ),
                ),
                migrations.AlterField(
                    model_name="pull",
                    name="state",
                    field=models.CharField(
                        choices=[("running", "Running"), ("ready", "Ready"), ("done", "Done"), ("failed", "Failed")],
                        default="running",
                        max_length=10,
                    ),
                ),
                migrations.AlterField(
                    model_name="rater",
                    name="active",
                    field=models.BooleanField(default=True, verbose_name="active"),
                ),
                migrations.AlterField(
                    model_name="rater",
                    name="course",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="raters",
                        to="peer_review.course",
                        verbose_name="course",
                    ),
                ),
                migrations.AlterField(
                    model_name="rater",
                    name="user",
                    field=models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="peer_review_raters",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="account",
                    ),
                ),
                migrations.AlterField(
                    model_name="rating",
                    name="criterion",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="ratings",
                        to="peer_review.criterion",
                        verbose_name="criterion",
                    ),
                ),
                migrations.AlterField(
                    model_name="rating",
                    name="review",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="peer_review.review",
                        verbose_name="review",
                    ),
                ),
                migrations.AlterField(
                    model_name="rating",
                    name="score",
                    field=models.FloatField(verbose_name="score"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="checked",
                    field=models.BooleanField(verbose_name="graded by staff"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="class_step",
                    field=models.FloatField(verbose_name="step for the class"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="fingerprint",
                    field=models.BigIntegerField(verbose_name="fingerprint"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="grade",
                    field=models.FloatField(verbose_name="grade"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="high",
                    field=models.FloatField(verbose_name="highest likely grade"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="low",
                    field=models.FloatField(verbose_name="lowest likely grade"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="mean",
                    field=models.FloatField(null=True, verbose_name="average"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="median",
                    field=models.FloatField(null=True, verbose_name="median"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="ratings",
                    field=models.PositiveIntegerField(verbose_name="ratings"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="reviewer_step",
                    field=models.FloatField(verbose_name="step for reviewers"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="run",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="peer_review.gradingrun",
                        verbose_name="grading run",
                    ),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="staff_step",
                    field=models.FloatField(verbose_name="step for spot checks"),
                ),
                migrations.AlterField(
                    model_name="result",
                    name="submission",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="peer_review.submission",
                        verbose_name="submission",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="assignment",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="due_at",
                    field=models.DateTimeField(blank=True, null=True, verbose_name="due"),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="kind",
                    field=models.CharField(
                        choices=[
                            ("peer", "Peer review"),
                            ("self", "Self-assessment"),
                            ("spot_check", "Staff grade"),
                            ("practice", "Practice"),
                        ],
                        default="peer",
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="rater",
                    field=models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="peer_review.rater",
                        verbose_name="person",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="state",
                    field=models.CharField(
                        choices=[
                            ("assigned", "Not started"),
                            ("draft", "Draft"),
                            ("submitted", "Handed in"),
                            ("excluded", "Excluded"),
                            ("void", "Void"),
                        ],
                        default="submitted",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="submission",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="peer_review.submission",
                        verbose_name="submission",
                    ),
                ),
                migrations.AlterField(
                    model_name="review",
                    name="submitted_at",
                    field=models.DateTimeField(blank=True, null=True, verbose_name="submitted"),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="assignment",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="peer_review.assignment",
                        verbose_name="assignment",
                    ),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="attempt",
                    field=models.PositiveSmallIntegerField(default=1, verbose_name="attempt"),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="authors",
                    field=models.ManyToManyField(
                        related_name="submissions",
                        through="peer_review.Authorship",
                        to="peer_review.rater",
                        verbose_name="authors",
                    ),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="is_sample",
                    field=models.BooleanField(default=False, verbose_name="sample"),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="link",
                    field=models.URLField(blank=True, max_length=2000, verbose_name="link"),
                ),
                migrations.AlterField(
                    model_name="submission",
                    name="text",
                    field=models.TextField(blank=True, verbose_name="text"),
                ),
            ],
        ),
    ]
