from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('peer_review', '0008_exports'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name='rater',
            index=models.Index(condition=models.Q(('team', ''), _negated=True), fields=['course', 'role'], name='peer_review_in_teams'),
        ),
    ]
