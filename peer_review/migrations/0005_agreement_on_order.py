from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("peer_review", "0004_paused_webhooks")]

    operations = [
        migrations.RenameField("reviewinggrade", "consistency", "order_agreement"),
        migrations.RenameField("reviewinggrade", "released_consistency", "released_order_agreement"),
    ]
