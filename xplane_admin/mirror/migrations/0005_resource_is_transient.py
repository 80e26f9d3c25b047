from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("mirror", "0004_scrub_secrets"),
    ]

    operations = [
        migrations.RenameField("resource", "passing", "is_transient"),
    ]
