"""Brings the derived fields up to date around the rows that changed."""

import uuid
from collections.abc import Collection, Mapping

import orjson

from xplane_admin.analysis.absence import Coverage
from xplane_admin.analysis.edges import Target
from xplane_admin.analysis.kinds import GroupKind
from xplane_admin.analysis.nodes import Need, Neighbourhood, Node
from xplane_admin.analysis.rollup import Derived, roll_up
from xplane_admin.analysis.terms import Health
from xplane_admin.mirror.store import db, timeline

# UNION ends cycles. OFFSET 0 keeps each step an index lookup: the planner's statistics are at
# their worst during a first load, and would have it scan the table once per batch.
_AFFECTED = """
    WITH RECURSIVE affected (id) AS (
        SELECT unnest(%(changed)s::uuid[])
        UNION SELECT id FROM mirror_resource WHERE parent_id = ANY(%(changed)s)
        UNION SELECT source_id FROM affected,
            LATERAL (SELECT source_id FROM mirror_edge WHERE target_id = affected.id OFFSET 0) edge
    )
    SELECT id FROM affected
"""
_NEEDED = """
    WITH RECURSIVE needed (id) AS (
        SELECT unnest(%s::uuid[])
        UNION SELECT target_id FROM needed,
            LATERAL (SELECT target_id FROM mirror_edge WHERE source_id = needed.id OFFSET 0) edge
    )
    SELECT node.* FROM needed, LATERAL (
        SELECT id, uid, namespace, role, health, parent_id,
            json_build_array(facts, tree_health, cause, binding, owner_namespace)::text
        FROM mirror_resource WHERE id = needed.id OFFSET 0
    ) node
"""
_EDGES = """
    SELECT source_id, type, target_id, target_group, target_kind, target_namespace, target_name
    FROM mirror_edge WHERE source_id = ANY(%s)
"""
# A lookup by id in one JSON object, because a join on such statistics turns quadratic.
_WRITE = """
    UPDATE mirror_resource SET (tree_health, cause, binding, owner_namespace, parent_id) = (
        SELECT * FROM jsonb_to_record(%s::jsonb -> id::text) AS new (
            tree_health text, cause jsonb, binding jsonb, owner_namespace text, parent_id uuid
        )
    )
    WHERE id = ANY(%s)
"""


def refresh(
    cursor: db.Cursor, changed: Collection[uuid.UUID], coverage: Mapping[GroupKind, Coverage]
) -> None:
    """`changed` may name rows that were just deleted."""
    if not changed:
        return
    affected = [id for (id,) in cursor.execute(_AFFECTED, {"changed": list(changed)})]
    nodes, stored = _load(cursor, affected)
    derived = roll_up(Neighbourhood(nodes, coverage), affected)
    different = {id: new for id, new in derived.items() if new != stored[id]}
    if not different:
        return
    rows = {str(id): new._asdict() for id, new in different.items()}
    cursor.execute(_WRITE, [db.as_json(rows), list(different)])
    owners = {
        id: (nodes[id].uid, new.owner_namespace)
        for id, new in different.items()
        if new.owner_namespace not in ("", stored[id].owner_namespace)
    }
    timeline.adopt(cursor, owners)


def _load(
    cursor: db.Cursor, ids: list[uuid.UUID]
) -> tuple[dict[uuid.UUID, Node], dict[uuid.UUID, Derived]]:
    nodes, stored = {}, {}
    for id, uid, namespace, role, health, parent, rest in cursor.execute(_NEEDED, [ids]).fetchall():
        facts, tree_health, cause, binding, owner = orjson.loads(rest)
        nodes[id] = Node(id, uid, namespace, role, Health(health), facts)
        stored[id] = Derived(tree_health, cause, binding, owner, parent)
    for source, type, target_id, *names in cursor.execute(_EDGES, [list(nodes)]).fetchall():
        nodes[source].needs.append(Need(type, target_id, Target(*names)))
    for node in nodes.values():
        node.needs.sort()
    return nodes, stored
