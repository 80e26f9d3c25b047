import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("verb", models.TextField(choices=[("reconcile", "Reconcile")])),
                ("username", models.TextField()),
                ("reason", models.TextField(blank=True)),
                (
                    "resource_id",
                    models.UUIDField(db_index=True, help_text="What it was asked of.", null=True),
                ),
                ("tree", models.BooleanField(default=False)),
                (
                    "state",
                    models.TextField(
                        choices=[("pending", "Pending"), ("running", "Running"), ("done", "Done")],
                        default="pending",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="ActionTarget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("resource_id", models.UUIDField(db_index=True)),
                ("cluster", models.TextField()),
                (
                    "server",
                    models.TextField(
                        help_text="Where the cluster was when the action was planned."
                    ),
                ),
                ("group", models.TextField(blank=True)),
                ("version", models.TextField()),
                ("kind", models.TextField()),
                ("plural", models.TextField()),
                ("namespace", models.TextField(blank=True)),
                ("name", models.TextField()),
                ("uid", models.TextField()),
                ("owner_namespace", models.TextField(blank=True)),
                (
                    "ours",
                    models.BooleanField(
                        help_text="We installed its CRD, so its controller will answer."
                    ),
                ),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("acknowledged", "Acknowledged"),
                            ("activity_seen", "Activity Seen"),
                            ("unconfirmed", "Unconfirmed"),
                            ("applied", "Applied"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                (
                    "before",
                    models.JSONField(help_text="What later looks are compared with.", null=True),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        help_text="Its next step, or its lease's end.",
                    ),
                ),
                ("started_at", models.DateTimeField(null=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "action",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="targets",
                        to="actions.action",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(
                condition=models.Q(("state", "done"), _negated=True),
                fields=["state"],
                name="action_open",
            ),
        ),
        migrations.AddIndex(
            model_name="actiontarget",
            index=models.Index(
                condition=models.Q(("outcome", "pending")), fields=["due_at"], name="target_due"
            ),
        ),
    ]
