"""The schemas that forms are made from."""

from collections.abc import Collection, Sequence

from xplane_admin.analysis.kinds.kind_info import GroupKind
from xplane_admin.mirror.store import db
from xplane_admin.mirror.watch.messages import SchemaChanged


def save(cursor: db.Cursor, cluster: str, schemas: Sequence[SchemaChanged]) -> None:
    if not schemas:
        return
    cursor.executemany(
        """INSERT INTO mirror_kindschema (cluster_id, "group", kind, packed)
        VALUES (%s, %s, %s, %s)
        ON CONFLICT (cluster_id, "group", kind) DO UPDATE SET packed = excluded.packed
        WHERE mirror_kindschema.packed <> excluded.packed""",
        [(cluster, *schema.key, schema.packed) for schema in schemas],
    )


def keep_only(
    cursor: db.Cursor, cluster: str, keys: Collection[GroupKind], groups: Collection[str]
) -> None:
    """Deletes every schema but those of these kinds and of these API groups."""
    cursor.execute(
        """DELETE FROM mirror_kindschema WHERE cluster_id = %s AND "group" <> ALL(%s)
        AND ("group", kind) NOT IN (SELECT * FROM unnest(%s::text[], %s::text[]))""",
        [cluster, list(groups), *db.unzip(keys)],
    )
