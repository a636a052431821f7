import django.db.models.deletion
import django.db.models.functions.math
import django.utils.timezone
import peer_review.models.flags
import peer_review.models.reviewing
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiPlatform",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=255, verbose_name="id")),
                ("title", models.CharField(max_length=255, verbose_name="title")),
                ("instructions", models.TextField(blank=True, verbose_name="instructions")),
                ("low", models.FloatField(editable=False)),
                ("high", models.FloatField(editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("grading", "Being graded"),
                            ("graded", "Graded"),
                            ("failed", "Grading failed"),
                        ],
                        default="open",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("closes_at", models.DateTimeField(blank=True, null=True, verbose_name="grading closes")),
                ("method", models.CharField(default="consensus", max_length=40, verbose_name="grading method")),
                ("min_ratings", models.PositiveSmallIntegerField(default=2, verbose_name="fewest reviews for a grade")),
                (
                    "longest_wait_days",
                    models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="longest wait, in days"),
                ),
                ("auto_release", models.BooleanField(default=False, verbose_name="release grades automatically")),
                (
                    "rolling_minutes",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="minutes between gradings while open"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("ratings_changed_at", models.DateTimeField(editable=False, null=True)),
                ("closed_at", models.DateTimeField(editable=False, null=True)),
                ("released_at", models.DateTimeField(editable=False, null=True)),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                ("edition", models.UUIDField(default=uuid.uuid4, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=80, unique=True, verbose_name="short name")),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("time_zone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                (
                    "language",
                    models.CharField(default="en", max_length=12, verbose_name="language that students write in"),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("edition", models.UUIDField(default=uuid.uuid4, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="LtiInvitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="LtiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("private_pem", models.TextField()),
                ("public_pem", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LtiNonce",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.CharField(max_length=64, unique=True)),
                ("used_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("methods", models.JSONField(default=list)),
                ("ratings", models.PositiveIntegerField(default=0)),
                ("checks", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comparison",
                        to="peer_review.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=40)),
                ("actor_kind", models.CharField(max_length=10)),
                ("actor_key", models.BigIntegerField(null=True)),
                ("reason", models.TextField(blank=True)),
                ("details", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="peer_review.course",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit entries",
            },
        ),
        migrations.AddField(
            model_name="assignment",
            name="course",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="peer_review.course",
            ),
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(max_length=4)),
                ("read_only", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "platform",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to="peer_review.apiplatform",
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to="peer_review.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Criterion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("title", models.CharField(max_length=255, verbose_name="criterion")),
                ("description", models.TextField(blank=True, verbose_name="description")),
                ("low", models.FloatField(verbose_name="lowest score")),
                ("high", models.FloatField(verbose_name="highest score")),
                ("weight", models.FloatField(default=1, verbose_name="weight")),
                ("levels", models.JSONField(blank=True, default=list)),
                ("comment_required", models.BooleanField(default=False, verbose_name="require a comment")),
                ("position", models.PositiveSmallIntegerField(default=0)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="criteria",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "criteria",
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("for_author", models.BooleanField(default=False)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("pending", "Not screened yet"),
                            ("shown", "Shown"),
                            ("held", "Hidden until staff look"),
                            ("hidden", "Hidden by staff"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "criterion",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.criterion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GradingRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for a worker"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("superseded", "Replaced by a newer run"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Waiting to start"),
                            (1, "Reading the ratings"),
                            (2, "Comparing the reviewers"),
                            (3, "Saving the grades"),
                            (4, "Finished"),
                        ],
                        default=0,
                    ),
                ),
                ("method", models.CharField(blank=True, max_length=40)),
                ("method_version", models.CharField(blank=True, max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("inputs", models.JSONField(default=dict)),
                ("summary", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "get_latest_by": "number",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("arguments", models.JSONField(default=dict)),
                ("key", models.CharField(max_length=64)),
                ("priority", models.IntegerField(default=0)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JoinLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=40, unique=True)),
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="join_link", to="peer_review.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiContext",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(db_index=True, max_length=255)),
                ("columns_url", models.CharField(blank=True, max_length=1000)),
                ("scopes", models.JSONField(default=list)),
                ("roster_url", models.CharField(blank=True, max_length=1000)),
                ("roster_asked_at", models.DateTimeField(null=True)),
                ("roster_synced_at", models.DateTimeField(null=True)),
                (
                    "roster_problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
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
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lti_contexts",
                        to="peer_review.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiColumn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=1000)),
                ("failures_in_a_row", models.PositiveSmallIntegerField(default=0)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lti_columns",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "context",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="columns",
                        to="peer_review.lticontext",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=255)),
                ("title", models.CharField(blank=True, max_length=255)),
                ("column_url", models.CharField(blank=True, max_length=1000)),
                ("named_key", models.BigIntegerField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="lti_links",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "context",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="peer_review.lticontext",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiPassback",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("paused", models.BooleanField(default=False)),
                (
                    "problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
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
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.assignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiPlatform",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("issuer", models.CharField(max_length=200)),
                ("client_id", models.CharField(max_length=255)),
                ("deployment_ids", models.JSONField(default=list)),
                ("login_url", models.CharField(max_length=1000)),
                ("token_url", models.CharField(max_length=1000)),
                ("token_audience", models.CharField(blank=True, max_length=1000)),
                ("keys_url", models.CharField(max_length=1000)),
                ("extra_origins", models.JSONField(default=list)),
                ("locked_id_numbers", models.BooleanField(default=False)),
                ("active", models.BooleanField(default=True)),
                ("family", models.CharField(blank=True, max_length=40)),
                ("key_set", models.JSONField(default=list)),
                ("keys_fetched_at", models.DateTimeField(null=True)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "client_id"), name="peer_review_lti_platform")
                ],
            },
        ),
        migrations.AddField(
            model_name="lticontext",
            name="platform",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="contexts",
                to="peer_review.ltiplatform",
            ),
        ),
        migrations.CreateModel(
            name="Override",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.FloatField()),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.auditentry"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.FloatField(null=True)),
                ("held", models.BooleanField(default=False)),
                ("mean", models.FloatField(null=True)),
                ("median", models.FloatField(null=True)),
                ("ratings", models.PositiveIntegerField(default=0)),
                ("adjustment", models.FloatField(null=True)),
                ("check_priority", models.FloatField(null=True)),
                ("released_value", models.FloatField(null=True)),
                ("released_at", models.DateTimeField(null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grades",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "override",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="peer_review.override",
                    ),
                ),
                (
                    "released_override",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="peer_review.override",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overview",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("counts", models.JSONField()),
                ("made_at", models.DateTimeField()),
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("opens_at", models.DateTimeField(blank=True, null=True)),
                ("submit_by", models.DateTimeField()),
                ("review_by", models.DateTimeField()),
                ("reviews_each", models.PositiveSmallIntegerField(default=4)),
                ("accepts_text", models.BooleanField(default=True)),
                ("accepts_link", models.BooleanField(default=False)),
                ("accepts_files", models.BooleanField(default=True)),
                ("accepts_late_work", models.BooleanField(default=True)),
                ("comment_required", models.BooleanField(default=True)),
                ("self_assessment", models.BooleanField(default=False)),
                ("within_sections", models.BooleanField(default=False)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="plan", to="peer_review.assignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlatformCourse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=255)),
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="api_place", to="peer_review.course"
                    ),
                ),
                (
                    "platform",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="places",
                        to="peer_review.apiplatform",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("appeal_days", models.PositiveSmallIntegerField(default=7)),
                ("appeal_can_lower", models.BooleanField(default=False)),
                ("reviewing_weight", models.PositiveSmallIntegerField(default=0)),
                ("expected_reviews", models.PositiveSmallIntegerField(default=0)),
                ("sends_mail", models.BooleanField(default=True)),
                ("scored_run", models.PositiveIntegerField(null=True)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="policy", to="peer_review.assignment"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "policies",
            },
        ),
        migrations.CreateModel(
            name="Pull",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("address", models.URLField(max_length=2000)),
                ("token", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("outcome", models.TextField(blank=True)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="pulls", to="peer_review.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("instructor", "Instructor"), ("assistant", "Assistant"), ("student", "Student")],
                        default="student",
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                ("external_id", models.CharField(max_length=255, verbose_name="id")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email")),
                ("section", models.CharField(blank=True, max_length=100, verbose_name="section")),
                ("enrolled", models.BooleanField(default=False)),
                ("active", models.BooleanField(default=True)),
                ("pass_version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="raters",
                        to="peer_review.course",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="peer_review_raters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutsideId",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(blank=True, max_length=255)),
                ("value", models.CharField(max_length=255)),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.course",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outside_ids", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("invitation", "Invitation"),
                            ("confirmation", "Confirmation"),
                            ("work_due", "Work Due"),
                            ("reviews_due", "Reviews Due"),
                            ("released", "Released"),
                            ("changed", "Changed"),
                            ("appeal_answered", "Appeal Answered"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=80)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("taken", "Taken"),
                            ("failed", "Failed"),
                            ("needless", "Needless"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("send_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.course",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiListing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "context",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="peer_review.lticontext",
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
            name="LtiDelivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.FloatField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sent", "Sent"),
                            ("failed", "Not delivered"),
                            ("withdrawn", "No longer their grade"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("stamp", models.DateTimeField(null=True)),
                (
                    "problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The LMS could not be reached."),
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
                ("detail", models.CharField(blank=True, max_length=200)),
                (
                    "column",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="peer_review.lticolumn",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lti_deliveries",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LanguageProfile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("argumentation", models.FloatField(null=True)),
                ("presupposition", models.FloatField(null=True)),
                ("modalization", models.FloatField(null=True)),
                ("sentiment", models.FloatField(null=True)),
                ("valuation", models.FloatField(null=True)),
                ("comments", models.PositiveIntegerField()),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="language_profiles",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptApart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "first",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.rater",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("submit_by", models.DateTimeField(blank=True, null=True)),
                ("review_by", models.DateTimeField(blank=True, null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="extensions",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="extensions", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Authorship",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="authorships", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RaterResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ratings", models.PositiveIntegerField()),
                ("bias", models.FloatField()),
                ("bias_low", models.FloatField()),
                ("bias_high", models.FloatField()),
                ("competence", models.FloatField()),
                ("label", models.CharField(blank=True, max_length=10)),
                ("details", models.JSONField(default=dict)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rater_results",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("argumentation", models.FloatField(null=True)),
                ("presupposition", models.FloatField(null=True)),
                ("modalization", models.FloatField(null=True)),
                ("sentiment", models.FloatField(null=True)),
                ("valuation", models.FloatField(null=True)),
                ("key", models.CharField(max_length=32)),
                ("skipped", models.CharField(max_length=20, null=True)),
                ("words", models.PositiveIntegerField()),
                ("praise", models.FloatField()),
                ("criticism", models.FloatField()),
                ("negations", models.FloatField()),
                ("contrasts", models.FloatField()),
                ("closing", models.FloatField()),
                ("insulting", models.BooleanField()),
                ("contentless", models.BooleanField()),
                ("fingerprint", models.BigIntegerField()),
                ("terms", peer_review.models.flags.BytesField()),
                (
                    "comment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reading", to="peer_review.comment"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("grade", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                ("mean", models.FloatField(null=True)),
                ("median", models.FloatField(null=True)),
                ("ratings", models.PositiveIntegerField()),
                ("reviewer_step", models.FloatField()),
                ("class_step", models.FloatField()),
                ("staff_step", models.FloatField()),
                ("checked", models.BooleanField()),
                ("criteria", models.JSONField()),
                ("reviews", models.JSONField()),
                ("fingerprint", models.BigIntegerField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="peer_review.gradingrun",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GradeVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("value", models.FloatField()),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="peer_review.auditentry",
                    ),
                ),
                (
                    "grade",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="peer_review.grade",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="peer_review.result",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="grade",
            name="released_result",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="peer_review.result"
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="result",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="peer_review.result"
            ),
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("peer", "Peer review"),
                            ("self", "Self-assessment"),
                            ("spot_check", "Staff grade"),
                            ("practice", "Practice"),
                        ],
                        default="peer",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("assigned", "Not started"),
                            ("draft", "Draft"),
                            ("submitted", "Submitted"),
                            ("excluded", "Excluded"),
                            ("void", "Void"),
                        ],
                        default="submitted",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("submitted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Waiting for staff"),
                            ("hidden", "Staff hid its comments"),
                            ("excluded", "Staff left the review out"),
                            ("dismissed", "Staff let the review stand"),
                        ],
                        db_index=True,
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="peer_review.rater"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="peer_review.review",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField()),
                ("low", models.FloatField(editable=False)),
                ("high", models.FloatField(editable=False)),
                (
                    "criterion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="ratings", to="peer_review.criterion"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="peer_review.review",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OptionalReview",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "review",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="optional", to="peer_review.review"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.CharField(max_length=20)),
                ("evidence", models.JSONField()),
                ("priority", models.FloatField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "To look at"),
                            ("dismissed", "Dismissed"),
                            ("hidden", "Comment hidden"),
                            ("excluded", "Review excluded"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "comment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flag",
                        to="peer_review.comment",
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="flags", to="peer_review.review"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tab", models.CharField(max_length=40)),
                ("values", models.JSONField()),
                ("saved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.assignment"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="drafts", to="peer_review.rater"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to="peer_review.review",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="comment",
            name="review",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="peer_review.review"
            ),
        ),
        migrations.CreateModel(
            name="ReviewingGrade",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("consistency", models.FloatField(null=True)),
                ("helpfulness", models.FloatField(null=True)),
                ("share", models.FloatField()),
                ("by_hand", models.FloatField(null=True)),
                ("released_asked", models.PositiveIntegerField(null=True)),
                ("released_done", models.PositiveIntegerField(null=True)),
                ("released_consistency", models.FloatField(null=True)),
                ("released_helpfulness", models.FloatField(null=True)),
                ("released_by_hand", models.FloatField(null=True)),
                ("released_share", models.FloatField(null=True)),
                ("released_weight", models.PositiveSmallIntegerField(default=0)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviewing_grades",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviewing_grades",
                        to="peer_review.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondOpinion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("useful", "Useful"),
                            ("too_little", "Too Little"),
                            ("failed", "Failed"),
                        ],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("percent_done", models.PositiveSmallIntegerField(default=0)),
                ("read_at", models.DateTimeField(null=True)),
                ("essays", models.PositiveIntegerField(default=0)),
                ("kappa", models.FloatField(null=True)),
                ("typical_gap", models.FloatField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_opinion",
                        to="peer_review.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=255, verbose_name="id")),
                ("attempt", models.PositiveSmallIntegerField(default=1)),
                ("text", models.TextField(blank=True)),
                ("link", models.URLField(blank=True, max_length=2000)),
                ("is_sample", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "authors",
                    models.ManyToManyField(
                        related_name="submissions", through="peer_review.Authorship", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="review",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="results", to="peer_review.submission"
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="overrides", to="peer_review.submission"
            ),
        ),
        migrations.CreateModel(
            name="HandIn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("locked", models.BooleanField(default=False)),
                ("returned", models.BooleanField(default=False)),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hand_in", to="peer_review.submission"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="grade",
            name="submission",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="grade", to="peer_review.submission"
            ),
        ),
        migrations.CreateModel(
            name="EssayPrediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField()),
                ("predicted", models.FloatField()),
                ("gap", models.FloatField()),
                ("disagrees", models.BooleanField()),
                ("deviation", models.FloatField(null=True)),
                (
                    "opinion",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="peer_review.secondopinion",
                    ),
                ),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="essay_prediction",
                        to="peer_review.submission",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="authorship",
            name="submission",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="authorships",
                to="peer_review.submission",
            ),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="audit_entries",
                to="peer_review.submission",
            ),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(upload_to=peer_review.models.reviewing._storage_name)),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="peer_review.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Appeal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("can_lower", models.BooleanField()),
                ("grade_before", models.FloatField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("regrade", models.FloatField(null=True)),
                ("answer", models.TextField(blank=True)),
                ("grade_after", models.FloatField(null=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="appeals", to="peer_review.rater"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="appeals", to="peer_review.submission"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TeamMember",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("team", models.PositiveIntegerField()),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_members",
                        to="peer_review.assignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="team_places", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UnreadableReport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("note", models.TextField()),
                ("settled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "review",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="unreadable", to="peer_review.review"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ratings", "Ratings"),
                            ("staff", "Staff"),
                            ("roster", "Roster"),
                            ("gradebook", "Gradebook"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("content", models.BinaryField()),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="peer_review.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "value",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Not helpful"), (1, "Somewhat helpful"), (2, "Very helpful")]
                    ),
                ),
                ("strict", models.BooleanField()),
                (
                    "review",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="peer_review.review",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="votes", to="peer_review.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=2000)),
                ("events", models.JSONField()),
                ("encrypted_secret", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "course",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="peer_review.course",
                    ),
                ),
                (
                    "platform",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="peer_review.apiplatform",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.apitoken",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message_id", models.UUIDField(default=uuid.uuid4)),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("assignment.closed", "Grading closed"),
                            ("assignment.graded", "Grades computed"),
                            ("assignment.failed", "Grading failed"),
                            ("grades.released", "Grades released"),
                            ("grades.changed", "Released grades changed"),
                            ("comments.flagged", "Comments flagged"),
                        ],
                        max_length=30,
                    ),
                ),
                ("first_flag", models.BigIntegerField(null=True)),
                ("last_flag", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("attempted_at", models.DateTimeField(null=True)),
                ("status_code", models.PositiveSmallIntegerField(null=True)),
                (
                    "problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("status", "The receiver answered with an error or a redirect."),
                            ("timeout", "The receiver took too long to answer."),
                            ("unreachable", "The receiver could not be reached."),
                            ("certificate", "The receiver's certificate is not trusted."),
                            ("private", "The address is on a private network. A site operator can allow it."),
                            ("paused", "The token that set up this webhook was revoked."),
                            ("secret", "The site's secret key has changed. Remove this webhook and add it again."),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="peer_review.assignment"
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.auditentry",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="peer_review.gradingrun",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="peer_review.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "group_by",
                    models.CharField(
                        choices=[
                            ("score", "Comments with the same score"),
                            ("misalignment", "Comments whose score is as far from the grade"),
                        ],
                        default="score",
                        max_length=12,
                    ),
                ),
                ("alpha", models.FloatField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="done",
                        max_length=10,
                    ),
                ),
                ("number", models.PositiveIntegerField(default=0)),
                ("chunks", models.PositiveIntegerField(default=0)),
                ("waiting", models.JSONField(default=list)),
                ("again", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
                ("summary", models.JSONField(default=dict)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comment_analysis",
                        to="peer_review.assignment",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "analyses",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("state__in", ["running", "done", "failed"])),
                        name="peer_review_analysis_state",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["state", "closes_at"], name="peer_review_state_7b9156_idx"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("course", "external_id"), name="peer_review_assignment_id"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("low__lt", models.F("high"))), name="peer_review_assignment_scale"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("min_ratings__gte", 1)), name="peer_review_assignment_min_ratings"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("closed_at__isnull", True), ("state", "open")),
                    models.Q(models.Q(("state", "open"), _negated=True), ("closed_at__isnull", False)),
                    _connector="OR",
                ),
                name="peer_review_assignment_closed",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["open", "grading", "graded", "failed"])),
                name="peer_review_assignment_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="apitoken",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("course__isnull", True), ("platform__isnull", False)),
                    models.Q(("course__isnull", False), ("platform__isnull", True)),
                    _connector="OR",
                ),
                name="peer_review_token_has_one_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="criterion",
            constraint=models.UniqueConstraint(fields=("assignment", "key"), name="peer_review_criterion_key"),
        ),
        migrations.AddConstraint(
            model_name="criterion",
            constraint=models.CheckConstraint(
                condition=models.Q(("low__lt", models.F("high")), ("weight__gt", 0)), name="peer_review_criterion_scale"
            ),
        ),
        migrations.AddConstraint(
            model_name="gradingrun",
            constraint=models.UniqueConstraint(fields=("assignment", "number"), name="peer_review_run_number"),
        ),
        migrations.AddConstraint(
            model_name="gradingrun",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "queued")), fields=("assignment",), name="peer_review_one_queued_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="gradingrun",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "failed"), _negated=True),
                    models.Q(("error", ""), _negated=True),
                    _connector="OR",
                ),
                name="peer_review_failed_run_has_cause",
            ),
        ),
        migrations.AddConstraint(
            model_name="gradingrun",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["queued", "running", "done", "failed", "superseded"])),
                name="peer_review_run_state",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["priority", "run_after"], name="peer_review_priorit_6bacec_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["run_after"], name="peer_review_run_aft_f771a0_idx"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("attempts", 0)), fields=("key",), name="peer_review_job_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="lticolumn",
            constraint=models.UniqueConstraint(fields=("context", "url"), name="peer_review_lti_column"),
        ),
        migrations.AddConstraint(
            model_name="ltilink",
            constraint=models.UniqueConstraint(fields=("context", "external_id"), name="peer_review_lti_link"),
        ),
        migrations.AddConstraint(
            model_name="lticontext",
            constraint=models.UniqueConstraint(fields=("platform", "external_id"), name="peer_review_lti_context"),
        ),
        migrations.AddConstraint(
            model_name="plan",
            constraint=models.CheckConstraint(
                condition=models.Q(("submit_by__lt", models.F("review_by"))), name="peer_review_plan_dates"
            ),
        ),
        migrations.AddConstraint(
            model_name="plan",
            constraint=models.CheckConstraint(
                condition=models.Q(("reviews_each__gte", 1)), name="peer_review_plan_reviews"
            ),
        ),
        migrations.AddConstraint(
            model_name="plan",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("accepts_text", True), ("accepts_link", True), ("accepts_files", True), _connector="OR"
                ),
                name="peer_review_plan_accepts_work",
            ),
        ),
        migrations.AddConstraint(
            model_name="platformcourse",
            constraint=models.UniqueConstraint(
                fields=("platform", "external_id"), name="peer_review_platform_course_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.CheckConstraint(
                condition=models.Q(("reviewing_weight__lte", 50)), name="peer_review_reviewing_weight"
            ),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "email"], name="peer_review_course__0a25ef_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "role", "name", "id"], name="peer_review_course__217468_idx"),
        ),
        migrations.AddIndex(
            model_name="rater",
            index=models.Index(fields=["course", "name", "external_id"], name="peer_review_course__1a84e3_idx"),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("course", "external_id"), name="peer_review_rater_id"),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                condition=models.Q(("user__isnull", False)), fields=("course", "user"), name="peer_review_rater_account"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.CheckConstraint(
                condition=models.Q(("external_id", ""), _negated=True), name="peer_review_rater_has_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["instructor", "assistant", "student"])), name="peer_review_rater_role"
            ),
        ),
        migrations.AddConstraint(
            model_name="outsideid",
            constraint=models.UniqueConstraint(fields=("course", "source", "value"), name="peer_review_outside_id"),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["course", "state", "send_after"], name="peer_review_course__dcf47f_idx"),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(fields=("rater", "key"), name="peer_review_notice_once"),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["waiting", "taken", "failed", "needless"])),
                name="peer_review_notice_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="ltilisting",
            constraint=models.UniqueConstraint(fields=("context", "rater"), name="peer_review_lti_listing"),
        ),
        migrations.AddIndex(
            model_name="ltidelivery",
            index=models.Index(fields=["column", "state", "attempts", "id"], name="peer_review_column__b94947_idx"),
        ),
        migrations.AddConstraint(
            model_name="ltidelivery",
            constraint=models.UniqueConstraint(fields=("column", "rater"), name="peer_review_lti_delivery"),
        ),
        migrations.AddConstraint(
            model_name="ltidelivery",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["waiting", "sent", "failed", "withdrawn"])),
                name="peer_review_lti_delivery_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="languageprofile",
            constraint=models.UniqueConstraint(
                fields=("assignment", "rater"), name="peer_review_language_profile_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="keptapart",
            constraint=models.UniqueConstraint(fields=("first", "second"), name="peer_review_kept_apart_once"),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(fields=("assignment", "student"), name="peer_review_extension_once"),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(fields=["assignment", "bias", "id"], name="peer_review_assignm_a12667_idx"),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(fields=["assignment", "competence", "id"], name="peer_review_assignm_28d957_idx"),
        ),
        migrations.AddIndex(
            model_name="raterresult",
            index=models.Index(fields=["assignment", "ratings", "id"], name="peer_review_assignm_cc73b8_idx"),
        ),
        migrations.AddConstraint(
            model_name="raterresult",
            constraint=models.UniqueConstraint(fields=("assignment", "rater"), name="peer_review_rater_result_once"),
        ),
        migrations.AddConstraint(
            model_name="gradeversion",
            constraint=models.UniqueConstraint(fields=("grade", "version"), name="peer_review_grade_version_once"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(fields=("review", "student"), name="peer_review_report_once"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["open", "hidden", "excluded", "dismissed"])),
                name="peer_review_report_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(fields=("review", "criterion"), name="peer_review_rating_once"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.CheckConstraint(
                condition=models.Q(("score__gte", models.F("low")), ("score__lte", models.F("high"))),
                name="peer_review_rating_on_scale",
            ),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(
                fields=["assignment", "state", "-priority", "id"], name="peer_review_assignm_c5fe08_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("comment__isnull", True)), fields=("review",), name="peer_review_review_flag_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "hidden"), _negated=True), ("comment__isnull", False), _connector="OR"
                ),
                name="peer_review_hidden_flag_has_comment",
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["open", "dismissed", "hidden", "excluded"])),
                name="peer_review_flag_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("criterion__isnull", False)),
                fields=("review", "criterion"),
                name="peer_review_comment_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("criterion__isnull", True)),
                fields=("review",),
                name="peer_review_overall_comment_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.CheckConstraint(
                condition=models.Q(("visibility__in", ["pending", "shown", "held", "hidden"])),
                name="peer_review_comment_visibility",
            ),
        ),
        migrations.AddIndex(
            model_name="reviewinggrade",
            index=models.Index(fields=["assignment", "share", "id"], name="peer_review_assignm_2cafb9_idx"),
        ),
        migrations.AddConstraint(
            model_name="reviewinggrade",
            constraint=models.UniqueConstraint(fields=("assignment", "rater"), name="peer_review_reviewing_grade_once"),
        ),
        migrations.AddConstraint(
            model_name="reviewinggrade",
            constraint=models.CheckConstraint(
                condition=models.Q(("share__gte", 0), ("share__lte", 1)), name="peer_review_reviewing_share"
            ),
        ),
        migrations.AddConstraint(
            model_name="reviewinggrade",
            constraint=models.CheckConstraint(
                condition=models.Q(("released_weight", 0), ("released_share__isnull", False), _connector="OR"),
                name="peer_review_weighted_share",
            ),
        ),
        migrations.AddConstraint(
            model_name="secondopinion",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["working", "useful", "too_little", "failed"])),
                name="peer_review_opinion_state",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("is_sample", True)), fields=["assignment"], name="peer_review_samples"
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("text", ""), _negated=True), fields=["assignment"], name="peer_review_texts"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("assignment", "external_id"), name="peer_review_submission_id"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.CheckConstraint(
                condition=models.Q(("attempt__gte", 1)), name="peer_review_submission_attempt"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["assignment", "kind", "state", "id"], name="peer_review_assignm_ac2ff3_idx"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("state", "void"), _negated=True), models.Q(("kind", "spot_check"), _negated=True)
                ),
                fields=("submission", "rater"),
                name="peer_review_review_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(models.Q(("state", "void"), _negated=True), ("kind", "spot_check")),
                fields=("submission",),
                name="peer_review_spot_check_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.CheckConstraint(
                condition=models.Q(("rater__isnull", False), ("kind", "spot_check"), _connector="OR"),
                name="peer_review_review_has_rater",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["peer", "self", "spot_check", "practice"])),
                name="peer_review_review_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["assigned", "draft", "submitted", "excluded", "void"])),
                name="peer_review_review_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("run", "submission"), name="peer_review_result_once"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("ratings__gte", 1), ("checked", True), _connector="OR"),
                name="peer_review_result_has_basis",
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "value", "id"], name="peer_review_assignm_a86250_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "mean", "id"], name="peer_review_assignm_87fff3_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "median", "id"], name="peer_review_assignm_e21256_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "ratings", "id"], name="peer_review_assignm_8bd17b_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "adjustment", "id"], name="peer_review_assignm_ede851_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "changed_at", "id"], name="peer_review_assignm_ff6d6f_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["assignment", "check_priority", "id"], name="peer_review_assignm_076caf_idx"),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(
                condition=models.Q(("held", True)), fields=["assignment"], name="peer_review_held_grades"
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("value__isnull", True), ("result__isnull", False), ("override__isnull", False), _connector="OR"
                ),
                name="peer_review_grade_has_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(("value__isnull", False), ("held", True), _connector="OR"),
                name="peer_review_no_grade_is_held",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("released_value__isnull", True), ("version", 0)),
                    models.Q(("released_value__isnull", False), ("version__gte", 1)),
                    _connector="OR",
                ),
                name="peer_review_released_grade_has_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("released_value__isnull", True),
                    ("released_result__isnull", False),
                    ("released_override__isnull", False),
                    _connector="OR",
                ),
                name="peer_review_released_grade_has_source",
            ),
        ),
        migrations.AddIndex(
            model_name="essayprediction",
            index=models.Index(
                models.F("opinion"),
                models.F("disagrees"),
                models.OrderBy(django.db.models.functions.math.Abs("gap"), descending=True),
                models.F("id"),
                name="peer_review_essay_gaps",
            ),
        ),
        migrations.AddConstraint(
            model_name="authorship",
            constraint=models.UniqueConstraint(fields=("submission", "rater"), name="peer_review_authorship_once"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["actor_key"], name="peer_review_actor_k_c146e7_idx"),
        ),
        migrations.AddConstraint(
            model_name="appeal",
            constraint=models.UniqueConstraint(
                condition=models.Q(("answered_at__isnull", True)),
                fields=("submission",),
                name="peer_review_one_open_appeal",
            ),
        ),
        migrations.AddConstraint(
            model_name="appeal",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("answered_at__isnull", True),
                    models.Q(
                        ("grade_after__isnull", False),
                        ("regrade__isnull", False),
                        models.Q(("answer", ""), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="peer_review_appeal_answered",
            ),
        ),
        migrations.AddIndex(
            model_name="teammember",
            index=models.Index(fields=["assignment", "team"], name="peer_review_assignm_1ad4b8_idx"),
        ),
        migrations.AddConstraint(
            model_name="teammember",
            constraint=models.UniqueConstraint(fields=("assignment", "student"), name="peer_review_one_team"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(fields=("review", "student"), name="peer_review_vote_once"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.CheckConstraint(condition=models.Q(("value__lte", 2)), name="peer_review_vote_value"),
        ),
        migrations.AddConstraint(
            model_name="webhook",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("course__isnull", True), ("platform__isnull", False)),
                    models.Q(("course__isnull", False), ("platform__isnull", True)),
                    _connector="OR",
                ),
                name="peer_review_webhook_has_one_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "id"], name="peer_review_webhook_6f4bce_idx"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "created_at"], name="peer_review_webhook_bf3e2a_idx"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["pending", "delivered", "failed"])), name="peer_review_delivery_state"
            ),
        ),
    ]
