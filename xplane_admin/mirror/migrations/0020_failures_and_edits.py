from django.db import migrations, models

from xplane_admin.core.large_migrations import LargeMigration


class Migration(LargeMigration):
    dependencies = [
        ("mirror", "0019_unfinished_creates"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("type__in", ["spec", "revision", "secret"])),
                fields=["at"],
                name="change_edit",
            ),
        ),
        migrations.AddIndex(
            model_name="conditionchange",
            index=models.Index(
                condition=models.Q(
                    ("status", "False"),
                    models.Q(
                        (
                            "reason__in",
                            ["Creating", "Deleting", "Ongoing", "ReconcilePaused", "Waiting"],
                        ),
                        _negated=True,
                    ),
                ),
                fields=["at"],
                include=("first_at", "count", "cluster", "owner_namespace"),
                name="condition_failure",
            ),
        ),
    ]
