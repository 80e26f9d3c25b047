from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models.expressions import RawSQL

from reconcilers.resource import meta
from xplane_admin.core.large_migrations import InBatches, LargeMigration


def mark(apps: Apps, batch: str) -> None:
    # An interrupted create is never healthy, so the healthy objects stay packed.
    rows = apps.get_model("mirror", "Resource").objects
    managed = rows.filter(RawSQL(batch, [], models.BooleanField()), role="managed")
    found = managed.exclude(health="healthy").values_list("id", "object__metadata")
    ids = [id for id, metadata in found if meta.is_create_unfinished({"metadata": metadata or {}})]
    rows.filter(id__in=ids).update(facts=RawSQL("facts || '{\"creating\": true}'", []))


class Migration(LargeMigration):
    dependencies = [
        ("mirror", "0018_external_names_by_role"),
    ]

    operations = [
        InBatches("Finding unfinished creates", "mirror_resource", mark),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                condition=models.Q(("facts__has_key", "creating")),
                fields=["role"],
                name="resource_creating",
            ),
        ),
    ]
