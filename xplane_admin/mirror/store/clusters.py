"""Writes a cluster's own row: its identity, heartbeat and error."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from xplane_admin.mirror.store import db


class ClusterIdentity(NamedTuple):
    server: str
    uid: str
    is_untried: bool = False
    """The cluster never had a heartbeat, so a mistyped address can be corrected without
    confirming."""


def take_over(cursor: db.Cursor, name: str, server: str) -> ClusterIdentity:
    """Starts a writer's session, and returns the identity stored under this name. Every kind reads
    as stale until it is listed again."""
    cursor.execute(
        """INSERT INTO mirror_cluster (name, server, uid, version, error, not_checked)
        VALUES (%s, %s, '', '', '', '{}') ON CONFLICT DO NOTHING""",
        [name, server],
    )
    cursor.execute(
        """UPDATE mirror_resourcekind
        SET synced = false, synced_at = greatest(synced_at, heartbeat_at)
        FROM mirror_cluster WHERE name = %s AND cluster_id = name AND synced""",
        [name],
    )
    [row] = cursor.execute(
        "SELECT server, uid, heartbeat_at IS NULL FROM mirror_cluster WHERE name = %s", [name]
    )
    return ClusterIdentity(*row)


def identify(cursor: db.Cursor, name: str, identity: ClusterIdentity) -> None:
    cursor.execute(
        "UPDATE mirror_cluster SET server = %s, uid = %s WHERE name = %s",
        [identity.server, identity.uid, name],
    )


def limit(cursor: db.Cursor, name: str, namespaces: Sequence[str]) -> None:
    query = "UPDATE mirror_cluster SET namespaces = %s WHERE name = %s"
    cursor.execute(query, [list(namespaces), name])


def beat(
    cursor: db.Cursor, name: str, *, version: str, not_checked: dict[str, str], delay: float = 0
) -> None:
    """Records a heartbeat, dated `delay` seconds ago: the time when the cluster gave its answer."""
    cursor.execute(
        """UPDATE mirror_cluster SET heartbeat_at = statement_timestamp() - %s, error = '',
            version = %s, not_checked = %s
        WHERE name = %s""",
        [timedelta(seconds=delay), version, db.as_json(not_checked), name],
    )


def fail(cursor: db.Cursor, name: str, error: str) -> None:
    """Records an error. Everything in the cluster reads as stale until the next heartbeat."""
    cursor.execute("UPDATE mirror_cluster SET error = %s WHERE name = %s", [error, name])
