"""Lets the evaluator compare a problem's members shard by shard."""

from django.db import migrations, models

from xplane_admin.core.large_migrations import LargeMigration

# The first comparison is of whole clusters, and corrects the provider configs, which have shard 64.
_FILL = """UPDATE problems_problemmember
    SET shard = get_byte(uuid_send(coalesce(top_id, resource_id)), 0) / 4 WHERE left_at IS NULL"""


class Migration(LargeMigration):
    dependencies = [("problems", "0003_memberships")]

    operations = [
        migrations.AddField(
            "evaluation",
            "shards",
            models.JSONField(
                help_text="{problem: {cluster: {shard: version}}}, where a cluster has many rows.",
                null=True,
            ),
        ),
        migrations.AddField(
            "problemmember",
            "shard",
            models.SmallIntegerField(db_default=64, help_text="The `shard()` of its row."),
        ),
        migrations.RemoveIndex("problemmember", "member_present"),
        migrations.AddIndex(
            "problemmember",
            models.Index(
                fields=["problem", "cluster", "shard"],
                condition=models.Q(left_at=None),
                name="member_present",
            ),
        ),
        migrations.RunSQL(_FILL, migrations.RunSQL.noop),
    ]
