import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Record",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("user_id", models.BigIntegerField(null=True)),
                ("username", models.TextField(db_index=True)),
                ("via", models.TextField(help_text="`browser`, `token` or `command`.")),
                ("token_id", models.UUIDField(null=True)),
                ("token_name", models.TextField(blank=True)),
                ("address", models.TextField(blank=True)),
                ("verb", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("action_id", models.UUIDField(db_index=True, null=True)),
                ("cluster", models.TextField(blank=True)),
                ("group", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True)),
                ("namespace", models.TextField(blank=True)),
                ("name", models.TextField(blank=True)),
                ("uid", models.TextField(blank=True)),
                ("resource_id", models.UUIDField(db_index=True, null=True)),
                ("owner_namespace", models.TextField(blank=True, db_index=True)),
                ("diff", models.TextField(blank=True, help_text="Redacted.")),
                (
                    "outcome",
                    models.TextField(
                        default="pending", help_text="`refused`, or one of an action's."
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                (
                    "recovery",
                    models.TextField(blank=True, help_text="For an action: whether it got better."),
                ),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["-at", "-id"],
            },
        ),
    ]
