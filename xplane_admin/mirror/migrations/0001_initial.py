import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.fields.json
import django.db.models.functions.datetime
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name="Cluster",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("server", models.TextField()),
                (
                    "uid",
                    models.TextField(blank=True, help_text="Of kube-system, if we may read it."),
                ),
                ("version", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                (
                    "not_checked",
                    models.JSONField(default=dict, help_text="Why not, by what: `secrets`, say."),
                ),
                (
                    "namespaces",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        db_default=[],
                        help_text="What it is limited to. Empty for no limit.",
                        size=None,
                    ),
                ),
                ("heartbeat_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Resource",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("api_version", models.TextField()),
                ("group", models.TextField(blank=True)),
                ("kind", models.TextField()),
                ("namespace", models.TextField(blank=True)),
                ("name", models.TextField()),
                ("uid", models.TextField()),
                ("resource_version", models.TextField()),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("claim", "claim"),
                            ("class", "class"),
                            ("managed", "managed"),
                            ("composite", "composite"),
                            ("provider_config", "provider_config"),
                            ("composition", "composition"),
                            ("definition", "definition"),
                            ("package", "package"),
                            ("usage", "usage"),
                            ("secret", "secret"),
                            ("other", "other"),
                        ]
                    ),
                ),
                ("external_name", models.TextField(blank=True)),
                ("labels", models.JSONField(default=dict)),
                ("conditions", models.JSONField(default=list)),
                (
                    "health",
                    models.TextField(
                        choices=[
                            ("failing", "failing"),
                            ("deleting", "deleting"),
                            ("paused", "paused"),
                            ("unknown", "unknown"),
                            ("progressing", "progressing"),
                            ("healthy", "healthy"),
                            ("none", "none"),
                        ]
                    ),
                ),
                (
                    "tree_health",
                    models.TextField(
                        choices=[
                            ("failing", "failing"),
                            ("deleting", "deleting"),
                            ("paused", "paused"),
                            ("unknown", "unknown"),
                            ("progressing", "progressing"),
                            ("healthy", "healthy"),
                            ("none", "none"),
                        ]
                    ),
                ),
                (
                    "binding",
                    models.JSONField(help_text="{phase, claim, resource, class}", null=True),
                ),
                (
                    "cause",
                    models.JSONField(
                        help_text="{resource, code, message, remedy, since}", null=True
                    ),
                ),
                (
                    "cause_text",
                    models.TextField(
                        blank=True, db_default="", help_text="Lower case, for search."
                    ),
                ),
                ("since", models.DateTimeField(help_text="When its own trouble began.", null=True)),
                (
                    "problem",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="The group of its own fault, or of one it waits for.",
                    ),
                ),
                ("problem_since", models.DateTimeField(null=True)),
                (
                    "passing",
                    models.BooleanField(db_default=False, help_text="A problem only if it lasts."),
                ),
                (
                    "fault",
                    models.JSONField(
                        help_text="{code, health, message, pattern, remedy}, if it is at fault itself.",
                        null=True,
                    ),
                ),
                (
                    "top_id",
                    models.UUIDField(
                        help_text="The claim or composite at its tree's top.", null=True
                    ),
                ),
                (
                    "external_key",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="Equal for one external name of one kind.",
                    ),
                ),
                (
                    "external_place",
                    models.JSONField(help_text="What tells such namesakes apart.", null=True),
                ),
                ("owner_namespace", models.TextField(blank=True)),
                (
                    "parent_id",
                    models.UUIDField(
                        help_text="What binds or composes it, as both confirm.", null=True
                    ),
                ),
                (
                    "facts",
                    models.JSONField(
                        default=dict, help_text="What roll-ups need to know of the object."
                    ),
                ),
                (
                    "analysis",
                    models.TextField(
                        blank=True, help_text="A digest of the code and CRD it was read by."
                    ),
                ),
                (
                    "search_text",
                    models.TextField(blank=True, help_text="Lower case, for `contains`."),
                ),
                ("object", models.JSONField()),
                ("created_at", models.DateTimeField(null=True)),
                (
                    "mirrored_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="resources",
                        to="mirror.cluster",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="The resource's.", primary_key=True, serialize=False
                    ),
                ),
                ("cluster", models.TextField()),
                ("group", models.TextField(blank=True)),
                ("kind", models.TextField()),
                ("namespace", models.TextField(blank=True)),
                ("name", models.TextField()),
                ("uid", models.TextField()),
                ("state", models.JSONField()),
                (
                    "on_demand",
                    models.BooleanField(
                        db_default=False, help_text="Mirrored only while referred to."
                    ),
                ),
                (
                    "released_at",
                    models.DateTimeField(
                        db_index=True,
                        help_text="When it stopped being mirrored, though not deleted.",
                        null=True,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["cluster", "group", "kind"], name="mirror_base_cluster_5b0593_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cluster", models.TextField()),
                ("resource_id", models.UUIDField()),
                ("resource_uid", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True, db_default="")),
                ("namespace", models.TextField(blank=True, db_default="")),
                ("name", models.TextField(blank=True, db_default="")),
                ("owner_namespace", models.TextField(blank=True)),
                ("type", models.TextField()),
                ("message", models.TextField(blank=True)),
                ("at", models.DateTimeField(db_index=True)),
                (
                    "recorded_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["resource_id", "-at"], name="mirror_chan_resourc_5d18ae_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ConditionChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cluster", models.TextField()),
                ("resource_id", models.UUIDField()),
                ("resource_uid", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True, db_default="")),
                ("namespace", models.TextField(blank=True, db_default="")),
                ("name", models.TextField(blank=True, db_default="")),
                ("owner_namespace", models.TextField(blank=True)),
                ("type", models.TextField()),
                ("status", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("message", models.TextField(blank=True)),
                ("at", models.DateTimeField(db_index=True)),
                (
                    "recorded_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["resource_id", "-at"], name="mirror_cond_resourc_19eb1c_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("cluster", models.TextField()),
                ("resource_id", models.UUIDField()),
                ("resource_uid", models.TextField(blank=True)),
                ("kind", models.TextField(blank=True, db_default="")),
                ("namespace", models.TextField(blank=True, db_default="")),
                ("name", models.TextField(blank=True, db_default="")),
                ("owner_namespace", models.TextField(blank=True)),
                (
                    "id",
                    models.UUIDField(
                        help_text="Derived from the cluster and its uid.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("type", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("message", models.TextField(blank=True)),
                ("source", models.TextField(blank=True)),
                ("count", models.PositiveIntegerField(default=1)),
                ("first_seen", models.DateTimeField()),
                ("last_seen", models.DateTimeField(db_index=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["resource_id", "-last_seen"], name="mirror_even_resourc_2a260b_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="InactiveKind",
            fields=[
                (
                    "definition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="mirror.resource",
                    ),
                ),
                ("cluster", models.TextField()),
                ("group", models.TextField()),
                ("kind", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("mirror.resource",),
        ),
        migrations.CreateModel(
            name="Composite",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("mirror.resource",),
        ),
        migrations.CreateModel(
            name="ManagedResource",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("mirror.resource",),
        ),
        migrations.CreateModel(
            name="ResourceClass",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("mirror.resource",),
        ),
        migrations.CreateModel(
            name="Lookup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cluster", models.TextField()),
                (
                    "kinds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        help_text="As `Kind.group`. Empty for any of `role`.",
                        size=None,
                    ),
                ),
                ("role", models.TextField(blank=True, db_default="")),
                (
                    "family",
                    models.TextField(blank=True, help_text="How the groups of one provider end."),
                ),
                ("namespace", models.TextField(help_text="Null for any.", null=True)),
                ("name", models.TextField(blank=True, db_index=True)),
                ("labels", models.JSONField()),
                ("controller", models.TextField(help_text="A uid. Null for any.", null=True)),
                ("contains", models.JSONField(help_text="A part of the target.")),
                (
                    "reference",
                    models.JSONField(help_text="What is needed to choose among the matches."),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="mirror.resource",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ResourceKind",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("group", models.TextField(blank=True)),
                ("kind", models.TextField()),
                ("version", models.TextField()),
                ("plural", models.TextField()),
                ("namespaced", models.BooleanField()),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("claim", "claim"),
                            ("class", "class"),
                            ("managed", "managed"),
                            ("composite", "composite"),
                            ("provider_config", "provider_config"),
                            ("composition", "composition"),
                            ("definition", "definition"),
                            ("package", "package"),
                            ("usage", "usage"),
                            ("secret", "secret"),
                            ("other", "other"),
                        ]
                    ),
                ),
                ("ours", models.BooleanField(default=False, help_text="We installed its CRD.")),
                (
                    "facts",
                    models.JSONField(
                        default=dict, help_text="What the analysis learned from the CRD."
                    ),
                ),
                (
                    "synced",
                    models.BooleanField(
                        default=False, help_text="Listed in full, and being watched."
                    ),
                ),
                (
                    "synced_at",
                    models.DateTimeField(
                        help_text="When it was last known to be whole.", null=True
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "forbidden",
                    models.BooleanField(
                        default=False, help_text="The error is a lack of permission."
                    ),
                ),
                (
                    "namespaces",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        db_default=[],
                        help_text="Where it is listed. Empty for everywhere.",
                        size=None,
                    ),
                ),
                (
                    "skipped",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="Why it is not mirrored, where that is no fault.",
                    ),
                ),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kinds",
                        to="mirror.cluster",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="resource",
            name="resource_kind",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="resources",
                to="mirror.resourcekind",
            ),
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "type",
                    models.TextField(
                        choices=[
                            ("binds", "binds"),
                            ("composes", "composes"),
                            ("class", "class"),
                            ("provider_config", "provider_config"),
                            ("credentials", "credentials"),
                            ("connection_secret", "connection_secret"),
                            ("reference", "reference"),
                            ("selects", "selects"),
                            ("secret", "secret"),
                            ("provider", "provider"),
                            ("definition", "definition"),
                            ("composition", "composition"),
                            ("revision", "revision"),
                            ("revision_of", "revision_of"),
                            ("function", "function"),
                            ("requires", "requires"),
                            ("environment", "environment"),
                            ("usage_of", "usage_of"),
                            ("usage_by", "usage_by"),
                            ("uses", "uses"),
                            ("held_by", "held_by"),
                            ("installs", "installs"),
                            ("depends_on", "depends_on"),
                            ("runtime_config", "runtime_config"),
                            ("applies", "applies"),
                            ("created_by", "created_by"),
                            ("wraps", "wraps"),
                        ]
                    ),
                ),
                ("target_id", models.UUIDField()),
                ("target_group", models.TextField(blank=True)),
                ("target_kind", models.TextField()),
                ("target_namespace", models.TextField(blank=True)),
                ("target_name", models.TextField()),
                (
                    "target_uid",
                    models.TextField(blank=True, help_text="If the reference states one."),
                ),
                (
                    "field",
                    models.TextField(blank=True, db_default="", help_text="Where it is written."),
                ),
                (
                    "inferred",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="How the target's kind was inferred, unless stated.",
                    ),
                ),
                (
                    "ambiguous",
                    models.BooleanField(db_default=False, help_text="Another target is as likely."),
                ),
                (
                    "searched",
                    models.BooleanField(
                        db_default=False,
                        help_text="The target was looked up, so the source may not name it.",
                    ),
                ),
                (
                    "hint",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="Why the target is absent, if its kind is not watched.",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges",
                        to="mirror.resource",
                    ),
                ),
                (
                    "stated_by",
                    models.ForeignKey(
                        help_text="The Usage or Lock that it is written in. Null if that is the source.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="mirror.resource",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["target_id", "source", "type"], name="edge_target"),
                    models.Index(
                        fields=["target_kind", "target_group"],
                        name="mirror_edge_target__336959_idx",
                    ),
                    models.Index(
                        condition=models.Q(("searched", True)),
                        fields=["target_id"],
                        name="edge_searched",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="KindSchema",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("group", models.TextField()),
                ("kind", models.TextField()),
                ("packed", models.BinaryField(help_text="JSON, compressed with zlib.")),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="mirror.cluster",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("cluster", "group", "kind"), name="schema_identity"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="resourcekind",
            constraint=models.UniqueConstraint(
                fields=("cluster", "group", "kind"), name="kind_identity"
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                fields=["name", "namespace", "kind", "id"],
                include=("role", "created_at"),
                name="resource_name",
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                models.Func(
                    "tree_health",
                    output_field=models.IntegerField(),
                    template="array_position(ARRAY['failing', 'deleting', 'paused', 'unknown', 'progressing', 'healthy', 'none'], %(expressions)s)",
                ),
                models.F("name"),
                models.F("namespace"),
                models.F("kind"),
                models.F("id"),
                include=("role", "tree_health"),
                name="resource_worst_first",
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                fields=["role", "tree_health", "health", "kind", "resource_kind", "cluster"],
                name="resource_census",
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["uid"], name="mirror_reso_uid_956303_idx"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["kind"], name="mirror_reso_kind_83e565_idx"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["namespace", "role"], name="resource_namespace"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["owner_namespace", "parent_id"], name="resource_owner"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                fields=["top_id", "owner_namespace", "cluster"], name="resource_top"
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["parent_id"], name="mirror_reso_parent__68c750_idx"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                condition=models.Q(("problem", ""), _negated=True),
                fields=["problem"],
                name="resource_problem",
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["external_key"], name="mirror_reso_externa_5f6c87_idx"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                django.db.models.fields.json.KeyTextTransform("controller", "facts"),
                name="resource_controller",
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=django.contrib.postgres.indexes.GinIndex(
                fields=["cause_text"], name="resource_cause", opclasses=["gin_trgm_ops"]
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=django.contrib.postgres.indexes.GinIndex(
                fields=["labels"], name="resource_labels"
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=django.contrib.postgres.indexes.GinIndex(
                fields=["search_text"], name="resource_search", opclasses=["gin_trgm_ops"]
            ),
        ),
    ]
