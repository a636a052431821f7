from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0002_stable_job_names")]

    operations = [
        migrations.RenameField("reviewinggrade", "consistency", "order_agreement"),
        migrations.RenameField("reviewinggrade", "released_consistency", "released_order_agreement"),
    ]
