from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from peer_review.db.names import sort_key, store_people_keys, store_work_keys


def store_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    courses, people, assignments, works, members = (
        apps.get_model("peer_review", name).objects.using(schema_editor.connection.alias)
        for name in ("Course", "Rater", "Assignment", "Submission", "TeamMember")
    )
    for course in courses.values_list("pk", flat=True):
        store_people_keys(people.filter(course=course))
    for assignment in assignments.values_list("pk", flat=True):
        store_work_keys(works.filter(assignment=assignment))
    for assignment, team, name in set(members.exclude(team_name="").values_list("assignment", "team", "team_name")):
        members.filter(assignment=assignment, team=team).update(sort_name=sort_key(name))


class Migration(migrations.Migration):

    dependencies = [
        ('peer_review', '0002_version_0_2'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='rater',
            name='peer_review_course__217468_idx',
        ),
        migrations.RemoveIndex(
            model_name='rater',
            name='peer_review_course__1a84e3_idx',
        ),
        migrations.AddField(
            model_name='rater',
            name='search_text',
            field=models.TextField(default='', editable=False),
        ),
        migrations.AddField(
            model_name='rater',
            name='sort_name',
            field=models.CharField(default='', editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name='submission',
            name='byline',
            field=models.CharField(default='', editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name='submission',
            name='search_text',
            field=models.TextField(default='', editable=False),
        ),
        migrations.AddField(
            model_name='submission',
            name='sort_name',
            field=models.CharField(default='', editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name='teammember',
            name='sort_name',
            field=models.CharField(default='', editable=False, max_length=255),
        ),
        migrations.AddIndex(
            model_name='comment',
            index=models.Index(condition=models.Q(('visibility', 'hidden')), fields=['review'], name='peer_review_hidden'),
        ),
        migrations.AddIndex(
            model_name='rater',
            index=models.Index(fields=['course', 'role', 'sort_name', 'id'], name='peer_review_course__c1129b_idx'),
        ),
        migrations.AddIndex(
            model_name='rater',
            index=models.Index(fields=['course', 'sort_name', 'id'], name='peer_review_course__ab678a_idx'),
        ),
        migrations.AddIndex(
            model_name='rater',
            index=models.Index(fields=['course', 'section', 'sort_name', 'id'], name='peer_review_course__2f2fd2_idx'),
        ),
        migrations.AddIndex(
            model_name='rater',
            index=models.Index(fields=['course', 'search_text', 'id'], name='peer_review_course__f16270_idx'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('state', 'excluded')), fields=['assignment'], name='peer_review_left_out'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['assignment', 'sort_name', 'id'], name='peer_review_assignm_ee986b_idx'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['assignment', 'search_text', 'id'], name='peer_review_assignm_4dc343_idx'),
        ),
        migrations.AddIndex(
            model_name='teammember',
            index=models.Index(fields=['assignment', 'sort_name', 'team', 'id'], name='peer_review_assignm_e55a79_idx'),
        ),
        migrations.RunPython(store_names, migrations.RunPython.noop),
    ]
