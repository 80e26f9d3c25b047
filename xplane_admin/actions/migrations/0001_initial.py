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
                (
                    "verb",
                    models.TextField(
                        choices=[
                            ("reconcile", "Reconcile"),
                            ("pause", "Pause"),
                            ("resume", "Resume"),
                        ]
                    ),
                ),
                ("username", models.TextField()),
                ("reason", models.TextField(blank=True)),
                (
                    "resource_id",
                    models.UUIDField(db_index=True, help_text="What it was asked of.", null=True),
                ),
                ("tree", models.BooleanField(default=False)),
                (
                    "filter",
                    models.JSONField(
                        help_text="The list filters that chose its targets.", null=True
                    ),
                ),
                (
                    "problem_code",
                    models.TextField(blank=True, help_text="Of its problem group, which may end."),
                ),
                (
                    "choice",
                    models.TextField(
                        blank=True, help_text="A digest of how its targets were chosen."
                    ),
                ),
                ("rate", models.PositiveIntegerField(default=600, help_text="Targets a minute.")),
                (
                    "remaining",
                    models.PositiveIntegerField(default=0, help_text="What its limit left out."),
                ),
                ("idempotency_key", models.TextField(blank=True)),
                (
                    "fingerprint",
                    models.TextField(
                        blank=True, help_text="Of the request that came with the key."
                    ),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[("pending", "Pending"), ("running", "Running"), ("done", "Done")],
                        default="pending",
                    ),
                ),
                (
                    "stage",
                    models.PositiveIntegerField(
                        default=0, help_text="Targets of later stages wait."
                    ),
                ),
                (
                    "next_turn_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        help_text="When its rate allows more.",
                    ),
                ),
                ("cancelled_at", models.DateTimeField(null=True)),
                ("cancelled_by", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "after",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sequels",
                        to="actions.action",
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undos",
                        to="actions.action",
                    ),
                ),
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
                ("record_id", models.BigIntegerField(help_text="Its audit record.", null=True)),
                ("position", models.PositiveIntegerField()),
                ("stage", models.PositiveIntegerField(default=0)),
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
                    "health_before",
                    models.TextField(blank=True, help_text="Its tree's. Empty if that was stale."),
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
                    "recovery",
                    models.TextField(
                        choices=[
                            ("none", "None"),
                            ("pending", "Pending"),
                            ("recovered", "Recovered"),
                            ("healthy", "Healthy"),
                            ("paused_below", "Paused Below"),
                            ("not_recovered", "Not Recovered"),
                            ("unknown", "Unknown"),
                        ],
                        default="none",
                    ),
                ),
                (
                    "seen_version",
                    models.TextField(
                        blank=True, help_text="The last resourceVersion that was read."
                    ),
                ),
                (
                    "attempts",
                    models.PositiveIntegerField(default=0, help_text="Steps begun that may write."),
                ),
                (
                    "turn_at",
                    models.DateTimeField(
                        help_text="When it got a turn that is still unused.", null=True
                    ),
                ),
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
                (
                    "failing_since",
                    models.DateTimeField(help_text="When its retries began.", null=True),
                ),
                ("sent_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "action",
                    models.ForeignKey(
                        db_index=False,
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
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("user", "idempotency_key"),
                name="action_once",
            ),
        ),
        migrations.AddIndex(
            model_name="actiontarget",
            index=models.Index(
                condition=models.Q(("outcome", "pending")), fields=["due_at"], name="target_due"
            ),
        ),
        migrations.AddIndex(
            model_name="actiontarget",
            index=models.Index(
                condition=models.Q(("outcome", "pending")),
                fields=["action", "stage"],
                name="target_open",
            ),
        ),
        migrations.AddIndex(
            model_name="actiontarget",
            index=models.Index(
                condition=models.Q(("recovery", "pending")),
                fields=["finished_at"],
                name="target_watched",
            ),
        ),
        migrations.AddIndex(
            model_name="actiontarget",
            index=models.Index(
                fields=["action", "cluster", "owner_namespace", "outcome", "recovery"],
                name="target_counts",
            ),
        ),
    ]
