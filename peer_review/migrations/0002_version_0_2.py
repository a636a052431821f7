"""From version 0.1.0 to 0.2.0, in one transaction: new columns, then the rows, then what needs those rows."""

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import peer_review.migrations._carrying_over
import peer_review.models.assignments
import peer_review.models.courses
import peer_review.models.reviewing
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("peer_review", "0001_initial"),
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
            ],
        ),
        migrations.CreateModel(
            name="ErasedId",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Handout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(upload_to=peer_review.models.reviewing._storage_name)),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
            ],
            options={
                "ordering": ["id"],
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
            ],
        ),
        migrations.CreateModel(
            name="LtiMergedPass",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField(unique=True)),
                ("version", models.PositiveIntegerField()),
                ("rater_version", models.PositiveIntegerField()),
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
            ],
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
            ],
        ),
        migrations.CreateModel(
            name="Rendition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ready", models.BooleanField(default=False)),
                ("bundle", models.FileField(blank=True, upload_to="")),
                ("anonymous_copy", models.FileField(blank=True, upload_to="")),
            ],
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
            ],
            options={
                "abstract": False,
            },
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
                    ),
                ),
                ("penalty_waived", models.BooleanField(default=False)),
                ("declined", models.FloatField(null=True)),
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
                    ),
                ),
                ("work", models.FloatField(null=True)),
                ("factor", models.FloatField(default=1)),
                ("reviewing", models.FloatField(null=True)),
                ("reviewing_weight", models.PositiveSmallIntegerField(default=0)),
                ("days_late", models.PositiveIntegerField(default=0)),
                ("late_percent", models.FloatField(default=0)),
                ("penalty", models.FloatField(default=0)),
                ("value", models.FloatField(null=True)),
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
                    ),
                ),
                ("released_work", models.FloatField(null=True)),
                ("released_factor", models.FloatField(default=1)),
                ("released_reviewing", models.FloatField(null=True)),
                ("released_reviewing_weight", models.PositiveSmallIntegerField(default=0)),
                ("released_days_late", models.PositiveIntegerField(default=0)),
                ("released_late_percent", models.FloatField(default=0)),
                ("released_penalty", models.FloatField(default=0)),
                ("released_value", models.FloatField(null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("released_at", models.DateTimeField(null=True)),
                ("work_released_at", models.DateTimeField(null=True)),
            ],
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
            ],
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
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TeamNote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
            ],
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
            ],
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
            ],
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
            field=models.JSONField(blank=True, null=True),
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
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="declined",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="gradeversion",
            name="first",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="gradingrun",
            name="following",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="gradingrun",
            name="leader",
            field=models.BigIntegerField(null=True),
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
            name="team",
            field=models.CharField(blank=True, max_length=100, verbose_name="team"),
        ),
        migrations.AddField(
            model_name="result",
            name="staff_part",
            field=models.FloatField(db_default=0),
        ),
        migrations.AddField(
            model_name="submission",
            name="handed_in_at",
            field=models.DateTimeField(blank=True, null=True),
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
            model_name="job",
            name="course",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.course"
            ),
        ),
        migrations.AddField(
            model_name="accommodation",
            name="student",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="accommodation", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="erasedid",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.course"
            ),
        ),
        migrations.AddField(
            model_name="erasedid",
            name="rater",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="erasedid",
            name="submission",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="handout",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="handouts",
                to="peer_review.assignment",
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="peer_review.assignment"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="entry",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.auditentry"
            ),
        ),
        migrations.AddField(
            model_name="laterule",
            name="assignment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="late_rule", to="peer_review.assignment"
            ),
        ),
        migrations.AddField(
            model_name="ltimergedpass",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="pullsource",
            name="assignment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="pull_source", to="peer_review.assignment"
            ),
        ),
        migrations.AddField(
            model_name="queuedwork",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="queue",
                to="peer_review.assignment",
            ),
        ),
        migrations.AddField(
            model_name="queuedwork",
            name="submission",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="queued", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="removedreview",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="removed_reviews", to="peer_review.assignment"
            ),
        ),
        migrations.AddField(
            model_name="removedreview",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="rendition",
            name="attachment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="rendition", to="peer_review.attachment"
            ),
        ),
        migrations.AddField(
            model_name="replacedcomment",
            name="criterion",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.criterion"
            ),
        ),
        migrations.AddField(
            model_name="replacedcomment",
            name="replaced_by",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.import"
            ),
        ),
        migrations.AddField(
            model_name="replacedcomment",
            name="review",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.review"
            ),
        ),
        migrations.AddField(
            model_name="replacedscore",
            name="criterion",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.criterion"
            ),
        ),
        migrations.AddField(
            model_name="replacedscore",
            name="replaced_by",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.import"
            ),
        ),
        migrations.AddField(
            model_name="replacedscore",
            name="review",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.review"
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="student_grades",
                to="peer_review.assignment",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="chosen",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="override",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="peer_review.override",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="grades", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="released_override",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="peer_review.override",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="released_result",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="peer_review.result",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="released_submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="released_grades",
                to="peer_review.submission",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="result",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="peer_review.result",
            ),
        ),
        migrations.AddField(
            model_name="studentgrade",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="pending_grades",
                to="peer_review.submission",
            ),
        ),
        migrations.AddField(
            model_name="studentgradeversion",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="student_versions",
                to="peer_review.auditentry",
            ),
        ),
        migrations.AddField(
            model_name="studentgradeversion",
            name="grade",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="peer_review.studentgrade",
            ),
        ),
        migrations.AddField(
            model_name="talk",
            name="submission",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="talk", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="teamnote",
            name="student",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="teamnote",
            name="submission",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="team_notes",
                to="peer_review.submission",
            ),
        ),
        migrations.AddField(
            model_name="teamrating",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="team_ratings", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="teamrating",
            name="submission",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="team_ratings",
                to="peer_review.submission",
            ),
        ),
        migrations.AddField(
            model_name="teamrating",
            name="teammate",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
            ),
        ),
        migrations.AddField(
            model_name="teamrule",
            name="assignment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="team_rule", to="peer_review.assignment"
            ),
        ),
        migrations.RunPython(
            code=peer_review.migrations._carrying_over.carry_over,
        ),
        migrations.RemoveField(
            model_name="flag",
            name="state",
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
            model_name="gradingrun",
            index=models.Index(fields=["leader"], name="peer_review_leader_3b8277_idx"),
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
        migrations.AddConstraint(
            model_name="handout",
            constraint=models.UniqueConstraint(fields=("assignment", "name"), name="peer_review_handout_once"),
        ),
        migrations.AddConstraint(
            model_name="laterule",
            constraint=models.CheckConstraint(
                condition=models.Q(("max_percent__range", (0, 100)), ("percent_per_day__range", (0, 100))),
                name="peer_review_late_rule",
            ),
        ),
        migrations.AddIndex(
            model_name="queuedwork",
            index=models.Index(fields=["assignment", "priority", "id"], name="peer_review_assignm_2af733_idx"),
        ),
        migrations.AddIndex(
            model_name="queuedwork",
            index=models.Index(
                condition=models.Q(("recount_at__isnull", False)), fields=["recount_at"], name="peer_review_to_recount"
            ),
        ),
        migrations.AddConstraint(
            model_name="studentgrade",
            constraint=models.UniqueConstraint(fields=("assignment", "rater"), name="peer_review_student_grade_once"),
        ),
        migrations.AddConstraint(
            model_name="studentgrade",
            constraint=models.CheckConstraint(
                condition=models.Q(("released_state", "none"), ("version__gte", 1), _connector="OR"),
                name="peer_review_shown_grade_has_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="studentgradeversion",
            constraint=models.UniqueConstraint(
                fields=("grade", "merged_from", "version"), name="peer_review_student_grade_version_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="talk",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["waiting", "open", "closed"])), name="peer_review_talk_state"
            ),
        ),
        migrations.AddConstraint(
            model_name="teamnote",
            constraint=models.UniqueConstraint(fields=("submission", "student"), name="peer_review_team_note_once"),
        ),
        migrations.AddConstraint(
            model_name="teamrating",
            constraint=models.UniqueConstraint(
                fields=("submission", "rater", "teammate"), name="peer_review_team_rating_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="teamrating",
            constraint=models.CheckConstraint(
                condition=models.Q(("score__range", (1, 5))), name="peer_review_team_rating_score"
            ),
        ),
        migrations.AddConstraint(
            model_name="teamrule",
            constraint=models.CheckConstraint(
                condition=models.Q(("max_gain__lte", 50), ("max_loss__lte", 100), ("strength__lte", 100)),
                name="peer_review_team_rule",
            ),
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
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
                    name="description",
                    field=models.TextField(
                        blank=True,
                        validators=[django.core.validators.MaxLengthValidator(100000)],
                        verbose_name="description",
                    ),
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
                            ("work.stuck", "A self-paced learner is stuck"),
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
            ],
        ),
    ]
