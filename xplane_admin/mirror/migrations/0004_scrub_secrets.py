from django.db import migrations

from xplane_admin.mirror.scrub import scrub


class Migration(migrations.Migration):
    dependencies = [
        ("actions", "0001_initial"),
        ("audit", "0001_initial"),
        ("mirror", "0003_event_is_withheld"),
    ]

    operations = [
        migrations.RunPython(lambda apps, _: scrub(apps), migrations.RunPython.noop, elidable=True),
    ]
