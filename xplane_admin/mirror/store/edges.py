"""Edges."""

import uuid
from collections.abc import Collection

from xplane_admin.analysis.ids import resource_id
from xplane_admin.analysis.summary import Summary
from xplane_admin.mirror.store import db

_COLUMNS = (
    "source_id, type, target_id, target_group, target_kind, target_namespace, target_name, "
    "target_uid"
)


def replace(
    cursor: db.Cursor, cluster: str, summaries: Collection[Summary], gone: Collection[uuid.UUID]
) -> list[tuple[uuid.UUID, uuid.UUID]]:
    """Writes only the differences, and returns the source and target of each."""
    sources = [*(summary.id for summary in summaries), *gone]
    if not sources:
        return []
    wanted = {
        (summary.id, type.value, resource_id(cluster, *target[:4]), *target)
        for summary in summaries
        for type, target in summary.references
    }
    cursor.execute(f"SELECT id, {_COLUMNS} FROM mirror_edge WHERE source_id = ANY(%s)", [sources])
    stored = {row[1:]: row[0] for row in cursor}
    if removed := stored.keys() - wanted:
        cursor.execute("DELETE FROM mirror_edge WHERE id = ANY(%s)", [[stored[e] for e in removed]])
    if added := wanted - stored.keys():
        db.copy(cursor, "mirror_edge", _COLUMNS, added)
    return [(edge[0], edge[2]) for edge in removed | added]


def resolve(
    cursor: db.Cursor, cluster: str, written: Collection[Summary], gone: Collection[uuid.UUID]
) -> set[uuid.UUID]:
    """Once the rows are written, updates the edges that depend on them. Returns their sources."""
    return set()


def referred_to(cursor: db.Cursor, ids: Collection[uuid.UUID]) -> set[uuid.UUID]:
    if not ids:
        return set()
    cursor.execute(
        "SELECT given FROM unnest(%s::uuid[]) given,"
        " LATERAL (SELECT FROM mirror_edge WHERE target_id = given LIMIT 1) edge",
        [list(ids)],
    )
    return {id for (id,) in cursor}
