"""A cluster's own row: who it is, and whether we are in touch with it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from xplane_admin.mirror.store import db


class ClusterIdentity(NamedTuple):
    server: str
    uid: str
    is_untried: bool = False
    """Nothing was ever mirrored from it, so a mistyped address can simply be corrected."""


def take_over(cursor: db.Cursor, name: str, server: str) -> ClusterIdentity:
    """Returns whom the name has meant so far. Nothing is fresh until it is listed again."""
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
    """`delay` is how many seconds ago the cluster gave the answer that we have now reached."""
    cursor.execute(
        """UPDATE mirror_cluster SET heartbeat_at = statement_timestamp() - %s, error = '',
            version = %s, not_checked = %s
        WHERE name = %s""",
        [timedelta(seconds=delay), version, db.as_json(not_checked), name],
    )


def fail(cursor: db.Cursor, name: str, error: str) -> None:
    """Everything in the cluster reads as stale until the next heartbeat."""
    cursor.execute("UPDATE mirror_cluster SET error = %s WHERE name = %s", [error, name])
