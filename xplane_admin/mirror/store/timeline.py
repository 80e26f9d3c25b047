"""Events and condition changes. Both outlive their object, and a rebuild of the mirror."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from xplane_admin.analysis import fields
from xplane_admin.analysis.events import Report
from xplane_admin.analysis.summary import Summary
from xplane_admin.mirror.store import db

_LATEST = """
    SELECT DISTINCT ON (resource_id, resource_uid, type)
        resource_id, resource_uid, type, status, reason, message
    FROM mirror_conditionchange WHERE resource_id = ANY(%s)
    ORDER BY resource_id, resource_uid, type, id DESC
"""
_SAVE_EVENTS = """
    INSERT INTO mirror_event AS old (id, cluster, resource_id, resource_uid, owner_namespace, type,
        reason, message, source, count, first_seen, last_seen)
    SELECT id, %s, resource_id, resource_uid,
        coalesce((
            SELECT owner_namespace FROM mirror_resource
            WHERE id = new.resource_id AND new.resource_uid IN ('', uid)
        ), namespace),
        type, reason, message, source, repeats, first_seen, last_seen
    FROM json_to_recordset(%s) new (id uuid, resource_id uuid, resource_uid text, namespace text,
        type text, reason text, message text, source text, repeats int, first_seen timestamptz,
        last_seen timestamptz)
    ON CONFLICT (id) DO UPDATE
    SET (message, count, last_seen) = (excluded.message, excluded.count, excluded.last_seen)
    WHERE (old.message, old.count, old.last_seen)
        <> (excluded.message, excluded.count, excluded.last_seen)
"""


def record_conditions(cursor: db.Cursor, cluster: str, versions: Sequence[Summary]) -> None:
    """Compares with the history itself and not with the mirror's rows, which a rebuild drops."""
    ids = list({version.id for version in versions if version.conditions})
    if not ids:
        return
    latest = {row[:3]: row[3:] for row in cursor.execute(_LATEST, [ids]).fetchall()}
    cursor.execute("SELECT id, uid, owner_namespace FROM mirror_resource WHERE id = ANY(%s)", [ids])
    owners = {(id, uid): owner for id, uid, owner in cursor.fetchall()}
    now = datetime.now(UTC)
    changes = []
    for version in versions:
        subject = version.id, fields.text(version.object, "metadata.uid")
        owner = owners.get(subject, fields.text(version.object, "metadata.namespace"))
        for condition in version.conditions:
            key = *subject, condition.type
            state = condition.status, condition.reason, condition.message
            if latest.get(key) != state:
                latest[key] = state
                changes.append((cluster, owner, *key, *state, condition.since or now))
    if changes:
        columns = (
            "cluster, owner_namespace, resource_id, resource_uid, type, status, reason, message, at"
        )
        db.copy(cursor, "mirror_conditionchange", columns, changes)


def record_events(cursor: db.Cursor, cluster: str, reports: Collection[Report]) -> None:
    if rows := {report.id: report._asdict() for report in reports}:
        cursor.execute(_SAVE_EVENTS, [cluster, db.as_json(list(rows.values()))])


def adopt(cursor: db.Cursor, owners: Mapping[uuid.UUID, tuple[str, str]]) -> None:
    """Given each object's uid and new owner, hands over the entries that had no owner yet.
    An entry that has one keeps it: one team's past is not shown to the next."""
    if not owners:
        return
    by_id = db.as_json({str(id): owner for id, owner in owners.items()})
    for table in ("mirror_event", "mirror_conditionchange"):
        cursor.execute(
            f"""UPDATE {table}
            SET owner_namespace = %(by_id)s::jsonb #>> ARRAY[resource_id::text, '1']
            WHERE resource_id = ANY(%(ids)s) AND owner_namespace = ''
                AND resource_uid IN ('', %(by_id)s::jsonb #>> ARRAY[resource_id::text, '0'])""",
            {"by_id": by_id, "ids": list(owners)},
        )


def prune_events(cursor: db.Cursor, retention: timedelta) -> None:
    """Of every cluster, since one that is no longer configured has no writer of its own."""
    cursor.execute(
        """DELETE FROM mirror_event WHERE id IN (
            SELECT id FROM mirror_event WHERE last_seen < now() - %s
            LIMIT 50000 FOR UPDATE SKIP LOCKED
        )""",
        [retention],
    )
